//! A skill's tests: its cases, and the evals that run them.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use skilldock_applets::preview::download;
use skilldock_base::permissions::Permissions;
use skilldock_evals::{CASES_FILE, Runner, TestedSkill, load_suite};
use skilldock_protocol::limits::MAX_ATTACHMENT_BYTES;
use skilldock_protocol::{
    ApiError, Assertion, ErrorCode, Eval, EvalAction, EvalCase, EvalPlan, EvalRequest, InputItem, SessionId,
    SkillLocation, SkillRef, SkillTests, Turn,
};
use skilldock_sessions::{Resources, Sessions, copy_files};
use tokio::io::AsyncReadExt;
use tokio::sync::Mutex;

use crate::library::{Located, lasting_key};
use crate::{LibraryService, Result, blocking};

/// The use cases of testing a skill.
pub struct EvalService {
    resources: Resources,
    sessions: Sessions,
    library: Arc<LibraryService>,
    runner: Runner,
    /// Held while a file of cases is read and written back.
    editing: Mutex<()>,
}

impl EvalService {
    pub(crate) fn new(resources: Resources, sessions: Sessions, library: Arc<LibraryService>) -> Self {
        Self {
            runner: Runner::new(resources.clone(), sessions.clone()),
            resources,
            sessions,
            library,
            editing: Mutex::default(),
        }
    }

    /// Gives all that the Tests section shows of a skill.
    pub async fn tests(&self, reference: &SkillRef) -> Result<SkillTests> {
        let located = self.library.locate(reference).await?;
        let (library, tested) = (located.library.clone(), self.tested(located).await?);
        let (store, key) = (&self.resources.store, lasting_key(&tested.skill.key));
        let history = store.evals_of(key).await?;
        let versions = store.versions(key).await?;
        let stand_in = self.stand_in(&tested.skill.key);
        blocking(move || {
            let folder = if is_read_only(&tested) { &stand_in } else { &tested.suite_folder };
            let rivals = library.rivals(&[&tested.skill]).concat();
            SkillTests {
                suite: load_suite(&tested.suite_folder),
                file: folder.join(CASES_FILE).display().to_string(),
                rivals: rivals.into_iter().map(|it| (it.key.clone(), it.id.clone())).collect(),
                digest: tested.digest,
                history,
                versions,
            }
        })
        .await
    }

    /// Adds or changes a case. A new one takes the attachments of `turn`.
    pub async fn save_case(
        &self,
        reference: &SkillRef,
        version: String,
        case: EvalCase,
        turn: Option<(SessionId, u64)>,
    ) -> Result<()> {
        let attachments = match turn.filter(|_| case.index.is_none()) {
            Some((session_id, turn_seq)) => self.attachments(&session_id, turn_seq).await?,
            None => Vec::new(),
        };
        self.edit(reference, move |folder, name| {
            skilldock_evals::save_case(folder, name, &version, &case, &attachments)
        })
        .await
    }

    pub async fn delete_case(&self, reference: &SkillRef, version: String, index: usize) -> Result<()> {
        self.edit(reference, move |folder, _| skilldock_evals::delete_case(folder, &version, index)).await
    }

    /// Has a turn's model write assertions for it.
    pub async fn draft_assertions(&self, session_id: &SessionId, turn_seq: u64) -> Result<Vec<Assertion>> {
        skilldock_evals::draft_assertions(&self.sessions, &self.turn(session_id, turn_seq).await?).await
    }

    /// Says what an eval would run and cost.
    pub async fn plan(&self, reference: &SkillRef, request: EvalRequest) -> Result<EvalPlan> {
        Ok(self.planned(reference, request).await?.1)
    }

    /// Starts an eval, and gives its id.
    pub async fn start(&self, reference: &SkillRef, request: EvalRequest) -> Result<i64> {
        let (tested, plan) = self.planned(reference, request).await?;
        // A name may come to mean another copy.
        let skill = if Path::new(&reference.skill).is_absolute() { &reference.skill } else { &tested.skill.key };
        let (lasting, max_cost) = (SkillRef { skill: skill.clone(), ..reference.clone() }, plan.request.max_cost_usd);
        let id = self.runner.create(lasting_key(&tested.skill.key), lasting, plan).await?;
        self.go_on(id, max_cost).await.map(|()| id)
    }

    /// Gives the id of the skill's last eval, if that has runs left to make and would make the same ones.
    pub async fn unfinished(&self, reference: &SkillRef, request: EvalRequest) -> Result<Option<i64>> {
        let (tested, mut plan) = self.planned(reference, request).await?;
        let history = self.resources.store.evals_of(lasting_key(&tested.skill.key)).await?;
        let Some(last) = history.first() else { return Ok(None) };
        let record = self.runner.record(last.id).await?;
        (plan.request.max_cost_usd, plan.estimated_cost_usd) =
            (record.plan.request.max_cost_usd, record.plan.estimated_cost_usd);
        let is_unfinished = record.runs.len() < plan.total_runs || record.runs.iter().any(|run| run.has_error());
        Ok((record.plan == plan && is_unfinished).then_some(last.id))
    }

    pub async fn load(&self, id: i64) -> Result<Eval> {
        self.runner.load(id).await
    }

    pub async fn act(&self, id: i64, action: EvalAction) -> Result<()> {
        match action {
            EvalAction::Stop => self.runner.stop(id).await,
            EvalAction::Resume(max_cost) => self.go_on(id, max_cost).await?,
            EvalAction::Delete => self.runner.delete(id).await?,
            EvalAction::Overrule { run, assertion, passed } => self.runner.overrule(id, run, assertion, passed).await?,
        }
        Ok(())
    }

    pub(crate) async fn stop_all(&self) {
        self.runner.stop_all().await;
    }

    async fn planned(&self, reference: &SkillRef, mut request: EvalRequest) -> Result<(TestedSkill, EvalPlan)> {
        let tested = self.tested(self.library.locate(reference).await?).await?;
        if tested.skill.disabled {
            return Err(ApiError::invalid(format!("{} is disabled. Enable it to test it.", tested.skill.id)));
        }
        if let Some(start) = &mut request.earlier {
            let versions = self.resources.store.versions(lasting_key(&tested.skill.key)).await?;
            let known: Vec<&str> = versions.iter().map(|it| &it.digest[..8]).collect();
            let missing = || {
                ApiError::invalid(format!("No version starts with `{start}`. These are kept: {}.", known.join(", ")))
            };
            *start = versions.iter().find(|it| it.digest.starts_with(&*start)).ok_or_else(missing)?.digest.clone();
        }
        let plan = skilldock_evals::plan(&self.resources, &tested, request).await?;
        Ok((tested, plan))
    }

    async fn go_on(&self, id: i64, max_cost: Option<f64>) -> Result<()> {
        let record = self.runner.record(id).await?;
        let tested = self.tested(self.library.locate(&record.reference).await?).await?;
        let earlier_text = match &record.plan.request.earlier {
            Some(digest) => Some(self.library.version_text(&tested.skill, digest).await?),
            None => None,
        };
        self.runner.go_on(id, tested, earlier_text, max_cost).await
    }

    /// The folder that holds the cases of a skill that cannot be changed.
    fn stand_in(&self, key: &str) -> PathBuf {
        self.resources.agent_registry.paths().data_dir.join("cases").join(lasting_key(key).replace(':', "-"))
    }

    async fn tested(&self, Located { skill, library, project }: Located) -> Result<TestedSkill> {
        let ((digest, _), stand_in) = (self.library.keep_version(&skill).await?, self.stand_in(&skill.key));
        blocking(move || {
            let real = Path::new(&skill.skill_path).canonicalize().ok();
            let others = library
                .copies()
                .map(|(copy, _)| copy)
                .filter(|it| it.skill.name == skill.name && Some(&it.real_path) != real.as_ref());
            let copies = others.map(|copy| copy.skill.folder().to_owned()).collect();
            let suite_folder = if stand_in.is_dir() { stand_in } else { skill.folder().to_owned() };
            TestedSkill { skill, digest, suite_folder, copies, project }
        })
        .await
    }

    /// The first change to a read-only skill's cases copies them to the data folder.
    async fn edit(
        &self,
        reference: &SkillRef,
        change: impl FnOnce(&Path, &str) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let _turn = self.editing.lock().await;
        let tested = self.tested(self.library.locate(reference).await?).await?;
        let stand_in = self.stand_in(&tested.skill.key);
        let work = move || {
            if tested.suite_folder == stand_in || !is_read_only(&tested) {
                return change(&tested.suite_folder, &tested.skill.name);
            }
            let mut wanted: HashSet<String> =
                load_suite(tested.folder()).cases.into_iter().flat_map(|case| case.files).collect();
            wanted.retain(|name| tested.folder().join(name).exists() && !name.starts_with("evals/"));
            let copy = |name: &str| copy_files(&tested.folder().join(name), &stand_in.join(name));
            let copied = wanted.iter().map(String::as_str).chain(["evals"]).try_for_each(copy);
            copied
                .map_err(|error| ApiError::new(ErrorCode::Storage, format!("The cases cannot be copied: {error}.")))?;
            change(&stand_in, &tested.skill.name)
        };
        blocking(work).await?
    }

    async fn turn(&self, session_id: &SessionId, turn_seq: u64) -> Result<Turn> {
        let turn =
            self.sessions.open(session_id).transcript().await?.turns.into_iter().find(|turn| turn.seq == turn_seq);
        turn.ok_or_else(|| ApiError::new(ErrorCode::NotFound, "This chat has no such turn."))
    }

    /// Each with a name that is safe in a path.
    async fn attachments(&self, session_id: &SessionId, turn_seq: u64) -> Result<Vec<(String, Vec<u8>)>> {
        let (session, mut files) = (self.sessions.open(session_id), Vec::<(String, Vec<u8>)>::new());
        for item in self.turn(session_id, turn_seq).await?.message.input.items {
            let mut bytes = Vec::new();
            let unreadable =
                |error| ApiError::new(ErrorCode::Storage, format!("{} cannot be read: {error}.", item.name()));
            match (item.digest(), &item) {
                (Some(digest), _) => match session.upload(digest).await {
                    Some(mut file) => _ = file.read_to_end(&mut bytes).await.map_err(unreadable)?,
                    None => bytes = session.content(digest).await?.1,
                },
                (None, InputItem::File { path: Some(path), .. }) => {
                    let (workspace, path) = (session.workspace().await?, path.clone());
                    let opened = blocking(move || download(&Permissions::new(&workspace), &path)).await??;
                    let mut file = tokio::fs::File::from_std(opened.file).take(MAX_ATTACHMENT_BYTES);
                    file.read_to_end(&mut bytes).await.map_err(unreadable)?;
                }
                _ => continue,
            }
            let name = Path::new(item.name()).file_name().map_or("file".into(), |name| name.to_string_lossy());
            let is_taken = files.iter().any(|(known, _)| *known == name);
            files.push((if is_taken { format!("{}-{name}", files.len() + 1) } else { name.into_owned() }, bytes));
        }
        Ok(files)
    }
}

fn is_read_only(tested: &TestedSkill) -> bool {
    matches!(tested.skill.location, SkillLocation::Plugin | SkillLocation::Starter)
        || fs::metadata(tested.folder()).is_ok_and(|it| it.permissions().readonly())
}
