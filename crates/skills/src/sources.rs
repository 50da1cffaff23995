//! Where skills are looked for.

use std::collections::HashSet;
use std::env;
use std::path::{Path, PathBuf};

use skilldock_protocol::SkillLocation;

const PROJECT_ROOTS: [(&str, &str); 7] = [
    ("agents", ".agents"),
    ("agents", ".agent"),
    ("claude", ".claude"),
    ("codex", ".codex"),
    ("gemini", ".gemini"),
    ("opencode", ".opencode"),
    ("copilot", ".github"),
];

/// What decides where the user's own skills are.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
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
        Self { home: Some(home.into()), claude_config_dir: None, codex_home: None }
    }

    fn user_roots(&self) -> impl Iterator<Item = Root> {
        let in_home = |folder: &str| self.home.as_ref().map(|home| home.join(folder));
        [
            ("agents", in_home(".agents")),
            ("claude", self.claude_config_dir.clone().or(in_home(".claude"))),
            ("codex", self.codex_home.clone().or(in_home(".codex"))),
            ("gemini", in_home(".gemini")),
            ("opencode", in_home(".config").map(|config| config.join("opencode"))),
            ("copilot", in_home(".copilot")),
        ]
        .into_iter()
        .filter_map(|(provider, folder)| Some(Root::new(&folder?.join("skills"), provider, SkillLocation::User)))
    }
}

/// The folders that make up one library.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Sources {
    folders: Vec<PathBuf>,
    standard: Option<(Environment, PathBuf)>,
    starters: Option<PathBuf>,
}

impl Sources {
    /// These folders and no others.
    pub fn folders(paths: Vec<PathBuf>) -> Self {
        Self { folders: paths, standard: None, starters: None }
    }

    /// Wherever the usual tools keep a project's and a user's skills.
    pub fn standard(environment: Environment, working_dir: PathBuf) -> Self {
        Self { folders: Vec::new(), standard: Some((environment, working_dir)), starters: None }
    }

    /// Adds the folder that [`unpack_starter_skills`](crate::unpack_starter_skills) filled, as the weakest root.
    pub fn with_starters(self, folder: PathBuf) -> Self {
        Self { starters: Some(folder), ..self }
    }

    /// Each root once, the strongest first.
    pub(crate) fn roots(&self) -> Vec<Root> {
        let custom = |path: &PathBuf| Root::new(path, "custom", SkillLocation::Custom);
        let mut roots: Vec<Root> = self.folders.iter().map(custom).collect();
        if let Some((environment, working_dir)) = &self.standard {
            // The user's come first, so that a root that is both stays the user's.
            roots.extend(environment.user_roots());
            roots.extend(project_roots(environment, working_dir));
        }
        roots.extend(self.starters.iter().map(|folder| Root::new(folder, "starter", SkillLocation::Starter)));
        let mut seen = HashSet::new();
        roots.retain(|root| seen.insert(root.path.clone()));
        roots.sort_by_key(|root| root.location);
        roots
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Root {
    pub path: PathBuf,
    pub provider: &'static str,
    pub location: SkillLocation,
}

impl Root {
    fn new(path: &Path, provider: &'static str, location: SkillLocation) -> Self {
        Self { path: tidy(path), provider, location }
    }
}

/// Drops `.` and trailing slashes, which would otherwise give one file several keys.
fn tidy(path: &Path) -> PathBuf {
    std::path::absolute(path).as_deref().unwrap_or(path).components().collect()
}

fn project_roots(environment: &Environment, working_dir: &Path) -> Vec<Root> {
    let real = |path: &Path| path.canonicalize().ok();
    let mut working_dir = tidy(working_dir);
    if working_dir.iter().any(|part| part == "..") {
        working_dir = real(&working_dir).unwrap_or(working_dir);
    }
    let levels_to_repository = working_dir.ancestors().position(|folder| folder.join(".git").exists());
    let home = environment.home.as_deref();
    let real_home = home.and_then(real);
    let mut roots = Vec::new();
    for folder in working_dir.ancestors().take(levels_to_repository.unwrap_or(0) + 1) {
        let (folder, location) = match home {
            Some(home) if real_home.is_some() && real(folder) == real_home => (home, SkillLocation::User),
            _ => (folder, SkillLocation::Project),
        };
        roots.extend(
            PROJECT_ROOTS.map(|(provider, name)| Root::new(&folder.join(name).join("skills"), provider, location)),
        );
    }
    roots
}
