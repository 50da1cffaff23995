//! Where skills are looked for.

use std::collections::HashSet;
use std::env;
use std::path::{Path, PathBuf};

use skilldock_protocol::SkillLocation;

use crate::filter::Filter;
use crate::finding::{Finding, FindingKind, Problem};
use crate::plugins::{Plugin, PluginFiles};
use crate::switches::Switches;

pub(crate) const PROVIDERS: [&str; 8] =
    ["agents", "claude", "codex", "gemini", "opencode", "copilot", "custom", "starter"];

const PROJECT_ROOTS: [(&str, &str); 7] = [
    ("agents", ".agents"),
    ("agents", ".agent"),
    ("claude", ".claude"),
    ("codex", ".codex"),
    ("gemini", ".gemini"),
    ("opencode", ".opencode"),
    ("copilot", ".github"),
];

/// The folders in which the usual tools keep a project's skills.
pub fn project_skill_folders(project: &Path) -> Vec<PathBuf> {
    PROJECT_ROOTS.iter().map(|(_, name)| project.join(name).join("skills")).collect()
}

/// What decides where the user's own skills are.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Environment {
    pub home: Option<PathBuf>,
    pub claude_config_dir: Option<PathBuf>,
    pub codex_home: Option<PathBuf>,
}

impl Environment {
    pub fn from_process() -> Self {
        // An empty variable has no absolute form, and so counts as unset.
        let folder = |name| std::path::absolute(env::var_os(name)?).ok();
        Self { home: env::home_dir(), claude_config_dir: folder("CLAUDE_CONFIG_DIR"), codex_home: folder("CODEX_HOME") }
    }

    pub fn with_home(home: impl Into<PathBuf>) -> Self {
        Self { home: Some(home.into()), ..Self::default() }
    }

    pub fn claude_folder(&self) -> Option<PathBuf> {
        self.claude_config_dir.clone().or_else(|| Some(self.home.as_ref()?.join(".claude")))
    }

    pub fn codex_folder(&self) -> Option<PathBuf> {
        self.codex_home.clone().or_else(|| Some(self.home.as_ref()?.join(".codex")))
    }

    fn user_roots(&self) -> impl Iterator<Item = Root> {
        let in_home = |folder: &str| self.home.as_ref().map(|home| home.join(folder));
        [
            ("agents", in_home(".agents")),
            ("claude", self.claude_folder()),
            ("codex", self.codex_folder()),
            ("gemini", in_home(".gemini")),
            ("opencode", in_home(".config").map(|config| config.join("opencode"))),
            ("copilot", in_home(".copilot")),
            ("agents", in_home(".config").map(|config| config.join("agents"))),
            ("agents", in_home(".cursor")),
        ]
        .into_iter()
        .filter_map(|(provider, folder)| Some(Root::new(&folder?.join("skills"), provider, SkillLocation::User)))
    }
}

/// The folders that make up one library.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Sources {
    folders: Vec<PathBuf>,
    standard: Option<(Environment, PathBuf)>,
    starters: Option<PathBuf>,
    plugins_file: Option<PathBuf>,
    plugins_root: Option<PathBuf>,
    pub(crate) filter: Filter,
    distrusts_project: bool,
    has_commands: bool,
}

impl Sources {
    /// These folders and no others.
    pub fn folders(paths: Vec<PathBuf>) -> Self {
        Self { folders: paths, ..Self::default() }
    }

    /// Wherever the usual tools keep a project's and a user's skills.
    pub fn standard(environment: Environment, working_dir: PathBuf) -> Self {
        Self { standard: Some((environment, working_dir)), ..Self::default() }
    }

    /// Adds folders whose skills win over any other with the same id.
    pub fn with_folders(mut self, paths: Vec<PathBuf>) -> Self {
        self.folders.extend(paths);
        self
    }

    /// Adds those of `paths` that are not searched already, so that a tool's folder stays that tool's.
    pub fn with_other_folders(self, mut paths: Vec<PathBuf>) -> Self {
        let roots = self.search().roots;
        paths.retain(|path| !roots.iter().any(|root| tidy(path).starts_with(&root.path)));
        self.with_folders(paths)
    }

    /// Takes Claude's `installed_plugins.json`, or its `plugins` folder, from somewhere else.
    pub fn with_claude_plugins(self, file: Option<PathBuf>, root: Option<PathBuf>) -> Self {
        Self { plugins_file: file.as_deref().map(tidy), plugins_root: root.as_deref().map(tidy), ..self }
    }

    /// The library then offers only what `filter` selects.
    pub fn with_filter(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }

    /// A project that is not trusted has no say over plugins, and its skills give way to any other with their id.
    pub fn with_trust(self, trusts_project: bool) -> Self {
        Self { distrusts_project: !trusts_project, ..self }
    }

    /// Adds Claude Code's commands. They have no folder to copy, check or serve, so only chats take them.
    pub fn with_commands(self) -> Self {
        Self { has_commands: true, ..self }
    }

    /// Adds the folder that [`unpack_starter_skills`](crate::unpack_starter_skills) filled, as the weakest root.
    pub fn with_starters(self, folder: PathBuf) -> Self {
        Self { starters: Some(folder), ..self }
    }

    pub(crate) fn search(&self) -> Search {
        let custom = |path: &PathBuf| Root::new(path, "custom", SkillLocation::Custom);
        let mut search = Search { roots: self.folders.iter().map(custom).collect(), ..Search::default() };
        let mut projects = Vec::new();
        if let Some((environment, working_dir)) = &self.standard {
            // The user's come first, so that a root that is both stays the user's.
            search.roots.extend(environment.user_roots());
            let commands = |folder: PathBuf, location| Root {
                holds_commands: true,
                ..Root::new(&folder.join("commands"), "claude", location)
            };
            search.roots.extend(environment.claude_folder().map(|folder| commands(folder, SkillLocation::User)));
            for (folder, location) in project_folders(environment, working_dir) {
                let untrusted = location == SkillLocation::Project && self.distrusts_project;
                let root = |(provider, name)| Root {
                    untrusted,
                    ..Root::new(&folder.join(name).join("skills"), provider, location)
                };
                search.roots.extend(PROJECT_ROOTS.map(root));
                search.roots.push(Root { untrusted, ..commands(folder.join(".claude"), location) });
                projects.extend((location == SkillLocation::Project && !untrusted).then_some(folder));
            }
        }
        search.roots.extend(self.starters.iter().map(|folder| Root::new(folder, "starter", SkillLocation::Starter)));
        let mut seen = HashSet::new();
        search.roots.retain(|root| seen.insert(root.path.clone()));

        for (given, what) in [(&self.plugins_file, "file"), (&self.plugins_root, "folder")] {
            let missing = Finding::error(FindingKind::Plugin, format!("This {what} does not exist."));
            search.problems.extend(given.as_ref().filter(|path| !path.exists()).map(|path| missing.about(path)));
        }
        let settings = self.claude_settings(&projects);
        let codex_config = self.standard.as_ref().and_then(|(environment, _)| environment.codex_folder());
        search.switches = Switches::read(&settings, codex_config.map(|it| it.join("config.toml")), &mut search);
        if let Some(registry) = self.plugin_registry(settings) {
            registry.add_to(&mut search);
        }
        search.roots.sort_by_key(|root| root.location);
        let beside_commands = search.roots.iter().filter(|root| root.holds_commands && !root.untrusted);
        search.subagent_folders = beside_commands.map(|root| root.path.with_file_name("agents")).collect();
        // Most people have no commands, so a folder that is not there is watched for but not listed.
        let unlisted =
            search.roots.extract_if(.., |root| root.holds_commands && !(self.has_commands && root.path.is_dir()));
        search.inputs.extend(unlisted.filter(|_| self.has_commands).map(|root| root.path));
        search
    }

    fn claude_folder(&self) -> Option<PathBuf> {
        self.standard.as_ref().and_then(|(environment, _)| environment.claude_folder())
    }

    /// The weakest first. `projects` has the nearest folder first.
    fn claude_settings(&self, projects: &[PathBuf]) -> Vec<PathBuf> {
        let mut settings = Vec::from_iter(self.claude_folder().map(|folder| folder.join("settings.json")));
        for name in ["settings.json", "settings.local.json"] {
            settings.extend(projects.iter().rev().map(|project| project.join(".claude").join(name)));
        }
        settings
    }

    fn plugin_registry(&self, settings: Vec<PathBuf>) -> Option<PluginFiles> {
        let root = self.plugins_root.clone().or_else(|| Some(self.claude_folder()?.join("plugins")));
        let root = root.or_else(|| Some(self.plugins_file.as_ref()?.parent()?.to_owned()))?;
        Some(PluginFiles {
            file: self.plugins_file.clone().unwrap_or_else(|| root.join("installed_plugins.json")),
            root,
            settings,
            working_dir: self.standard.as_ref().map(|(_, working_dir)| working_dir.clone()),
        })
    }
}

/// What sources come to on the disk as it is now.
#[derive(Default)]
pub(crate) struct Search {
    /// The strongest first.
    pub roots: Vec<Root>,
    pub problems: Vec<Problem>,
    /// Files and folders, there or not, whose change can change the roots.
    pub inputs: Vec<PathBuf>,
    pub switches: Switches,
    pub subagent_folders: Vec<PathBuf>,
    /// The plugins that are switched off, each with the settings that do it.
    pub plugins_off: Vec<(Plugin, PathBuf)>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Root {
    pub path: PathBuf,
    pub provider: &'static str,
    pub location: SkillLocation,
    pub plugin: Option<Plugin>,
    pub untrusted: bool,
    pub holds_commands: bool,
}

impl Root {
    pub fn new(path: &Path, provider: &'static str, location: SkillLocation) -> Self {
        Self { path: tidy(path), provider, location, plugin: None, untrusted: false, holds_commands: false }
    }
}

/// Drops `.` and trailing slashes, which would otherwise give one file several keys.
pub(crate) fn tidy(path: &Path) -> PathBuf {
    std::path::absolute(path).as_deref().unwrap_or(path).components().collect()
}

/// From the project folder up to its repository's root. The home folder is the user's, even among those.
fn project_folders(environment: &Environment, working_dir: &Path) -> Vec<(PathBuf, SkillLocation)> {
    let real = |path: &Path| path.canonicalize().ok();
    let mut working_dir = tidy(working_dir);
    if working_dir.iter().any(|part| part == "..") {
        working_dir = real(&working_dir).unwrap_or(working_dir);
    }
    let levels_to_repository = working_dir.ancestors().position(|folder| folder.join(".git").exists());
    let home = environment.home.as_deref();
    let real_home = home.and_then(real);
    let locate = |folder: &Path| match home {
        Some(home) if real_home.is_some() && real(folder) == real_home => (home.to_owned(), SkillLocation::User),
        _ => (folder.to_owned(), SkillLocation::Project),
    };
    working_dir.ancestors().take(levels_to_repository.unwrap_or(0) + 1).map(locate).collect()
}

/// The innermost root that holds `path`.
pub(crate) fn root_of<'a>(path: &Path, roots: &'a [Root]) -> Option<&'a Root> {
    roots.iter().filter(|root| path.starts_with(&root.path)).max_by_key(|root| root.path.as_os_str().len())
}
