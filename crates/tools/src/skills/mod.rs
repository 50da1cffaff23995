//! The skills that a turn can reach, and the tools that find and read them.

pub(crate) mod find;
pub(crate) mod read;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use skilldock_agent::{ListedSkill, PLUGIN_VARIABLE, SKILL_VARIABLE, TurnSkill};
use skilldock_base::permissions::real_path;
use skilldock_base::project::is_broad;
use skilldock_protocol::{Skill, skill_label};
use skilldock_skills::install::PLUGIN_FILES;
use skilldock_skills::{Library, Missing, ReadError, Subagent, read_skill, split_frontmatter};

/// A skill lies at most this far beneath the folder of its plugin.
const PLUGIN_DEPTH: usize = 4;
const NAMED_SKILLS: usize = 50;

/// Those that the turn began with, those that one of them names and, in Auto, all that are open to the model.
/// Its methods touch the disk.
pub struct ReachableSkills {
    library: Arc<Library>,
    is_auto: bool,
    /// The one that was used last comes last.
    held: Mutex<Vec<Arc<TurnSkill>>>,
}

/// Reads a skill's file as it is now.
pub fn load_skill(library: &Library, skill: &Skill) -> Result<TurnSkill, ReadError> {
    let path = PathBuf::from(&skill.skill_path);
    let file = read_skill(&path)?;
    let marked = || path.ancestors().take(PLUGIN_DEPTH + 1).find(|it| it.join(".claude-plugin/plugin.json").is_file());
    let plugin_folder = library
        .plugin_folder(&path)
        .or_else(|| marked().filter(|it| !skill.untrusted && !is_broad(it)))
        .map(Path::to_owned);
    let plugin_folder =
        Some(path.with_file_name(PLUGIN_FILES)).filter(|it| it.is_dir() && !it.is_symlink()).or(plugin_folder);
    let (id, description) = (skill.id.clone(), file.description);
    Ok(TurnSkill { id, description, path, plugin_folder, text: file.text, digest: file.digest, inline: false })
}

pub fn listed(skill: &Skill) -> ListedSkill {
    ListedSkill { id: skill.id.clone(), description: skill.description.clone(), path: skill.skill_path.clone().into() }
}

impl ReachableSkills {
    pub fn new(library: Arc<Library>, is_auto: bool, held: Vec<TurnSkill>) -> Self {
        Self { library, is_auto, held: Mutex::new(held.into_iter().map(Arc::new).collect()) }
    }

    /// Whether the model may search for more.
    pub(crate) fn can_search(&self) -> bool {
        self.is_auto && self.library.open_to_model().next().is_some()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.held.lock().is_empty() && !self.can_search()
    }

    /// The skill that the model calls `name`, or why it cannot have it.
    pub(crate) fn named(&self, name: &str) -> Result<Arc<TurnSkill>, String> {
        let name = name.trim().trim_start_matches(['$', '/']);
        if let Some(held) = self.held.lock().iter().rfind(|skill| skill.id == name) {
            return Ok(held.clone());
        }
        // A plugin's skill means its own sibling.
        let in_use =
            self.held.lock().last().and_then(|skill| self.library.holding(&real_path(&skill.path)?)?.plugin.clone());
        let sibling = in_use.and_then(|plugin| self.library.find(&format!("{plugin}:{name}")));
        let found = sibling.or_else(|| self.library.resolve_reference(name));
        match found {
            Some(skill) => self.take_up(skill),
            None => Err(match self.library.why_missing(name) {
                Missing::Gone => self.not_reachable(name),
                reason => format!("The skill `{}` is {}.", skill_label(name), reason.state()),
            }),
        }
    }

    /// The key of the skill that the model calls `name`, for a subagent's selection.
    pub fn key_of(&self, name: &str) -> Result<String, String> {
        let path = self.named(name)?.path.clone();
        let mut copies = self.library.copies().map(|(copy, _)| &copy.skill);
        copies
            .find(|it| path == Path::new(&it.skill_path))
            .map(|it| it.key.clone())
            .ok_or_else(|| self.not_reachable(name))
    }

    /// The kinds of subagent, also those of the plugins that the held skills belong to.
    pub fn subagents(&self) -> Vec<Subagent> {
        let held = self.held.lock().clone();
        let mut plugins: Vec<&Path> = held.iter().filter_map(|skill| skill.plugin_folder.as_deref()).collect();
        plugins.sort_unstable();
        plugins.dedup();
        self.library.subagents(&plugins)
    }

    /// The skill whose folder holds a file, if it is within reach.
    pub fn holding(&self, path: &Path) -> Option<Arc<TurnSkill>> {
        let real = real_path(path)?;
        let own = self.library.holding(&real).and_then(|skill| self.take_up(skill).ok());
        // A skill file may be a link, with the skill's other files beside the link.
        let holds = |skill: &&Arc<TurnSkill>| real_path(own_files(skill)).is_some_and(|it| real.starts_with(it));
        own.or_else(|| self.held.lock().iter().filter(holds).max_by_key(|skill| skill.folder()).cloned())
    }

    /// The skill whose text a command printed, going by the files that it names.
    pub fn printed_by(&self, command: &str, working_dir: &Path, output: &str) -> Option<Arc<TurnSkill>> {
        let is_printed = |skill: &Arc<TurnSkill>| {
            let mut lines = split_frontmatter(&skill.text).1.lines().map(str::trim).filter(|line| !line.is_empty());
            lines.clone().next().is_some() && lines.by_ref().take(3).all(|line| output.contains(line))
        };
        let words = command.split(|c: char| c.is_whitespace() || "\"';|&<>()".contains(c));
        let quoted = shlex::split(command).unwrap_or_default();
        let files = words.chain(quoted.iter().map(String::as_str)).filter(|word| word.ends_with("SKILL.md"));
        let home = std::env::home_dir().unwrap_or_default();
        let paths: Vec<PathBuf> = files
            .map(|file| file.strip_prefix("~/").map_or_else(|| working_dir.join(file), |it| home.join(it)))
            .collect();
        let named = paths.iter().filter_map(|path| self.holding(path)).find(is_printed);
        named.or_else(|| self.held.lock().iter().filter(|_| !paths.is_empty()).rfind(|it| is_printed(it)).cloned())
    }

    /// What the file tools may read.
    pub fn folders(&self) -> Vec<PathBuf> {
        let held = self.held.lock();
        let plugins = held.iter().filter_map(|skill| skill.plugin_folder.as_deref());
        held.iter().map(|skill| skill.folder()).chain(plugins).map(Path::to_owned).collect()
    }

    pub(crate) fn note_use(&self, used: &Arc<TurnSkill>) {
        self.held.lock().sort_by_key(|skill| Arc::ptr_eq(skill, used));
    }

    /// The folders of the skill that was used last, for a command.
    pub(crate) fn variables(&self) -> Vec<(&'static str, PathBuf)> {
        let held = self.held.lock();
        let plugin = held.iter().rev().find_map(|skill| Some((PLUGIN_VARIABLE, skill.plugin_folder.clone()?)));
        held.last().map(|skill| (SKILL_VARIABLE, skill.folder().to_owned())).into_iter().chain(plugin).collect()
    }

    fn take_up(&self, skill: &Skill) -> Result<Arc<TurnSkill>, String> {
        let held = self.held.lock().clone();
        if let Some(known) = held.iter().rfind(|known| known.path == Path::new(&skill.skill_path)) {
            return Ok(known.clone());
        }
        let bare_id = skill.id.rsplit(':').next().unwrap_or_default();
        if !self.is_auto && !held.iter().any(|known| refers_to(&known.text, bare_id)) {
            return Err(self.not_reachable(&skill.id));
        }
        if !skill.is_open_to_model() {
            return Err(format!("Only the user can bring in the skill `{0}`, by typing ${0}.", skill.id));
        }
        let mut loaded = load_skill(&self.library, skill).map_err(|error| error.to_string())?;
        if held.iter().any(|known| known.id == loaded.id) {
            loaded.id.clone_from(&skill.key);
        }
        let loaded = Arc::new(loaded);
        // First, since looking at a skill's folder is not yet using it.
        self.held.lock().insert(0, loaded.clone());
        Ok(loaded)
    }

    fn not_reachable(&self, id: &str) -> String {
        if self.is_auto {
            return format!("There is no skill `{id}`. Search for one with find_skills.");
        }
        let held = self.held.lock();
        let mut ids: Vec<&str> = held.iter().map(|skill| skill.id.as_str()).collect();
        ids.sort_unstable();
        ids.dedup();
        ids.truncate(NAMED_SKILLS);
        match ids.is_empty() {
            true => format!("There is no skill `{id}`: no skills are selected in this chat."),
            false => format!("There is no selected skill `{id}`. The selected skills are: {}.", ids.join(", ")),
        }
    }
}

/// A command's neighbours are other commands.
fn own_files(skill: &TurnSkill) -> &Path {
    let is_skill_file = skill.path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("SKILL.md"));
    if is_skill_file { skill.folder() } else { &skill.path }
}

/// Whether a text names a skill, as `set:id`, `../id/`, `$id`, in quotes or as "the id skill". A mere word does not.
fn refers_to(text: &str, id: &str) -> bool {
    let is_inner = |letter: char| letter.is_alphanumeric() || matches!(letter, '-' | '_');
    text.match_indices(id).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + id.len()..]);
        let is_marked = before.ends_with([':', '/', '$', '`', '*', '"', '\'', '[']) || before.ends_with("skill ");
        !before.ends_with(is_inner) && !after.starts_with(is_inner) && (is_marked || after.starts_with(" skill"))
    })
}
