//! The folders that skills are installed into.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::error::InstallError;
use crate::Environment;

/// A tool's standard skill folder.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    ClaudeProject,
    ClaudeUser,
    CodexUser,
    AgentsProject,
    AgentsUser,
}

impl Scope {
    pub const ALL: [Self; 5] =
        [Self::ClaudeProject, Self::ClaudeUser, Self::CodexUser, Self::AgentsProject, Self::AgentsUser];

    pub fn provider(self) -> &'static str {
        match self {
            Self::ClaudeProject | Self::ClaudeUser => "claude",
            Self::CodexUser => "codex",
            Self::AgentsProject | Self::AgentsUser => "agents",
        }
    }

    fn is_project(self) -> bool {
        matches!(self, Self::ClaudeProject | Self::AgentsProject)
    }

    fn folder(self, environment: &Environment, working_dir: &Path) -> Option<PathBuf> {
        let tools_folder = match self {
            Self::ClaudeProject => working_dir.join(".claude"),
            Self::ClaudeUser => environment.claude_folder()?,
            Self::CodexUser => environment.codex_folder()?,
            Self::AgentsProject => working_dir.join(".agents"),
            Self::AgentsUser => environment.home.as_ref()?.join(".agents"),
        };
        Some(tools_folder.join("skills"))
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&format!("{}:@{}", self.provider(), if self.is_project() { "project" } else { "user" }))
    }
}

impl FromStr for Scope {
    type Err = InstallError;

    fn from_str(text: &str) -> Result<Self, InstallError> {
        let refused = |advice: &str| InstallError::Usage(advice.to_owned());
        match text.trim().to_lowercase().as_str() {
            "claude" => Ok(Self::ClaudeProject),
            "codex" => Ok(Self::CodexUser),
            "codex:@project" => {
                Err(refused("Codex reads a project's skills from .agents/skills. Use agents:@project."))
            }
            name => Self::ALL.into_iter().find(|scope| scope.to_string() == name).ok_or_else(|| {
                refused(
                    "Use claude, claude:@project, claude:@user, codex, codex:@user, agents:@project or agents:@user.",
                )
            }),
        }
    }
}

/// A folder that skills are installed into.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Destination {
    /// Absolute. It may not exist yet.
    pub path: PathBuf,
    pub scope: Option<Scope>,
}

impl Destination {
    /// The folders, then the scopes' folders, each once.
    pub fn resolve(
        folders: &[PathBuf],
        scopes: &[Scope],
        environment: &Environment,
        working_dir: &Path,
    ) -> Result<Vec<Self>, InstallError> {
        let standard = Self::standard(environment, working_dir);
        let mut destinations = Vec::new();
        for folder in folders {
            // A shell leaves the tilde in --out-dir=~/skills alone.
            let in_home =
                folder.strip_prefix("~").ok().zip(environment.home.as_ref()).map(|(rest, home)| home.join(rest));
            let path: PathBuf = in_home.unwrap_or_else(|| working_dir.join(folder)).components().collect();
            let scope = standard.iter().find(|known| known.path == path).and_then(|known| known.scope);
            destinations.push(Self { path, scope });
        }
        for &scope in scopes {
            let homeless = || InstallError::Usage(format!("{scope} needs a home folder. Set HOME, or use --out-dir."));
            let path = scope.folder(environment, working_dir).ok_or_else(homeless)?;
            destinations.push(Self { path, scope: Some(scope) });
        }
        Ok(each_once(destinations))
    }

    /// The folder of every scope, whether it exists or not. In the home folder, the project's are the user's.
    pub fn standard(environment: &Environment, working_dir: &Path) -> Vec<Self> {
        let is_home = environment.home.as_deref().is_some_and(|home| real_path(home) == real_path(working_dir));
        let scopes = Scope::ALL.into_iter().filter(|scope| !(is_home && scope.is_project()));
        let folders = scopes.filter_map(|scope| Some((scope.folder(environment, working_dir)?, scope)));
        each_once(folders.map(|(path, scope)| Self { path, scope: Some(scope) }).collect())
    }

    pub fn provider(&self) -> &'static str {
        self.scope.map_or("custom", Scope::provider)
    }

    pub fn exists(&self) -> bool {
        self.path.is_dir()
    }
}

fn each_once(mut destinations: Vec<Destination>) -> Vec<Destination> {
    let mut seen = HashSet::new();
    destinations.retain(|destination| seen.insert(real_path(&destination.path)));
    destinations
}

/// Resolves the links in as much of `path` as exists. A loop of links stays as written, and fails when it is used.
pub(super) fn real_path(path: &Path) -> PathBuf {
    skilldock_base::permissions::real_path(path).unwrap_or_else(|| path.to_owned())
}
