//! One turn of an eval, in a hidden session with a throwaway folder.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io};

use skilldock_protocol::limits::MAX_INPUT_ITEMS;
use skilldock_protocol::{ApiError, Attributes, ErrorCode, ModelChoice, SessionId, TextInput, Turn};
use skilldock_skills::Sources;
use skilldock_store::{SessionKind, SessionRecord};

use crate::folders::copy_files;
use crate::manager::new_record;
use crate::session::{Confinement, file_item};
use crate::{Result, RunSpec, Sessions, blocking};

const TIME_LIMIT: Duration = Duration::from_secs(10 * 60);

/// What a trial runs: its model, prompt, files and skills.
#[derive(Clone)]
pub struct TrialSpec {
    pub model: ModelChoice,
    pub prompt: String,
    /// Each file or folder, and its path in the project folder.
    pub files: Vec<(PathBuf, String)>,
    pub skills: TrialSkills,
    /// What neither tools nor commands may read.
    pub hidden: Vec<PathBuf>,
}

/// The skills that a trial has.
#[derive(Clone)]
pub enum TrialSkills {
    None,
    /// The skill with this file. With `text`, it is a copy that has this text and no `evals`.
    One {
        file: PathBuf,
        inline: bool,
        text: Option<String>,
    },
    /// All of these, in Auto. The turn ends once the model has read one.
    Auto(Box<Sources>),
    /// No skills and no tools, and this system prompt.
    Prompt(String),
}

impl TrialSpec {
    /// A question to a model that has nothing else.
    pub fn question(model: ModelChoice, system_prompt: &str, prompt: String) -> Self {
        Self {
            model,
            prompt,
            files: Vec::new(),
            skills: TrialSkills::Prompt(system_prompt.to_owned()),
            hidden: Vec::new(),
        }
    }

    /// Puts the files in place. Gives the skill's file, if there is one.
    fn lay_out(&self, folder: &Path) -> io::Result<Option<PathBuf>> {
        for (source, name) in &self.files {
            copy_files(source, &folder.join(name))?;
        }
        let TrialSkills::One { file, text, .. } = &self.skills else { return Ok(None) };
        let (Some(text), Some(original)) = (text, file.parent()) else { return Ok(Some(file.clone())) };
        let copy = folder.with_file_name("skills").join(original.file_name().unwrap_or_default());
        copy_files(original, &copy)?;
        // Either may be missing, and the file may be a link to the present version.
        _ = (fs::remove_dir_all(copy.join("evals")), fs::remove_dir_all(copy.join(".git")));
        _ = fs::remove_file(copy.join(file.file_name().unwrap_or_default()));
        fs::write(copy.join("SKILL.md"), text).map(|()| Some(copy.join("SKILL.md")))
    }
}

/// A trial's session. It is deleted when this is dropped, unless it is kept.
pub struct Trial {
    sessions: Sessions,
    pub session_id: SessionId,
    is_kept: bool,
}

impl Trial {
    pub fn keep(mut self) {
        self.is_kept = true;
    }
}

impl Drop for Trial {
    fn drop(&mut self) {
        let (sessions, id) = (self.sessions.clone(), self.session_id.clone());
        if !self.is_kept && !sessions.stopping.is_cancelled() {
            self.sessions.runtime.spawn(async move { sessions.open(&id).delete().await });
        }
    }
}

impl Sessions {
    /// Runs the turn to its end. Dropping the future stops it.
    pub async fn run_trial(&self, spec: TrialSpec) -> Result<(Trial, Turn)> {
        let ModelChoice { agent_id, model } = spec.model.clone();
        let mut record = new_record(Attributes {
            agent_id: agent_id.into(),
            model: model.map(String::from),
            ..Attributes::default()
        })?;
        let folder = self.scratch_folder(&record.id).join("trial/work");
        record.attributes.working_dir = folder.to_string_lossy().into_owned();
        let id = record.id.clone();
        // Stored first, so that whatever is made from here on goes with the session.
        self.store.create_session(&SessionRecord { kind: SessionKind::Trial, ..record }).await?;
        let trial = Trial { sessions: self.clone(), session_id: id.clone(), is_kept: false };

        let (sessions, to_lay_out) = (self.clone(), spec.clone());
        let laid_out = blocking(move || to_lay_out.lay_out(&sessions.throwaway_folder(&id)?)).await?;
        let skill_file = laid_out
            .map_err(|error| ApiError::new(ErrorCode::Storage, format!("The run's folder cannot be made: {error}.")))?;
        let library = self.resources.libraries.get(match &spec.skills {
            TrialSkills::Auto(sources) => (**sources).clone(),
            _ => Sources::folders(skill_file.iter().filter_map(|file| Some(file.parent()?.to_owned())).collect()),
        });
        let scanned = library.current().await?;
        let skill = scanned.skills().find(|skill| Some(Path::new(&skill.skill_path)) == skill_file.as_deref());
        if skill_file.is_some() && skill.is_none() {
            return Err(ApiError::new(ErrorCode::UnknownSkill, "The skill does not load, or is disabled."));
        }
        let is_inline = matches!(spec.skills, TrialSkills::One { inline: true, .. });
        let selected = Vec::from_iter(skill.map(|skill| skill.key.clone()));
        // The model cannot take such a skill up by itself.
        let is_pinned = is_inline || skill.is_some_and(|skill| skill.disable_model_invocation);
        let is_auto = matches!(spec.skills, TrialSkills::Auto(_));
        let prompt = if let TrialSkills::Prompt(prompt) = spec.skills { Some(prompt) } else { None };
        let confinement = Confinement {
            hidden: spec.hidden,
            library: Some(library),
            ends_at_skill: is_auto,
            prompt,
            ..Confinement::default()
        };
        let session = self.open(&trial.session_id);
        session.in_task(move |task| Box::pin(task.prepare_trial(confinement, selected, is_pinned))).await?;

        let attached = spec.files.into_iter().filter(|(source, _)| source.is_file()).take(MAX_INPUT_ITEMS);
        let items = attached.map(|(_, path)| file_item(path)).collect();
        let input = TextInput { text: spec.prompt, items, ..TextInput::default() };
        let turn = session
            .run_once(RunSpec { input, deadline: Some(Instant::now() + TIME_LIMIT), ..RunSpec::default() })
            .await?;
        self.delegates.dismiss(&trial.session_id);
        self.background.lock().remove(&trial.session_id);
        Ok((trial, turn))
    }
}
