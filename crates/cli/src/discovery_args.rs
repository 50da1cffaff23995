//! The options that say where to look and what to keep. Each command takes the groups that it uses.

use std::path::PathBuf;

use anyhow::Result;
use skilldock_skills::{Environment, Filter, Sources, State};

use crate::UsageError;
use crate::path_args::current_folder;

#[derive(clap::Args)]
#[command(next_help_heading = "Where to look")]
pub struct SourceArgs {
    /// Also look beneath this folder; its skills win over others with the same id [repeatable]
    #[arg(long, value_name = "DIR")]
    skill_dir: Vec<PathBuf>,
    /// Claude's list of installed plugins [default: ~/.claude/plugins/installed_plugins.json]
    #[arg(long, value_name = "FILE")]
    claude_plugins_file: Option<PathBuf>,
    /// The folder of Claude's plugins [default: ~/.claude/plugins]
    #[arg(long, value_name = "DIR")]
    claude_plugins_root: Option<PathBuf>,
}

impl SourceArgs {
    pub fn add_folders(&mut self, folders: impl Iterator<Item = PathBuf>) {
        self.skill_dir.extend(folders);
    }

    pub fn sources(&self) -> Result<Sources> {
        let working_dir = current_folder()?;
        Ok(Sources::standard(Environment::from_process(), working_dir)
            .with_folders(self.skill_dir.clone())
            .with_claude_plugins(self.claude_plugins_file.clone(), self.claude_plugins_root.clone()))
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct FilterArgs {
    /// Keep these: auto (the default), all, TOOL, [TOOL:]NAME or @plugins[:PLUGIN[:NAME]], with * and ? in
    /// names [repeatable, comma-separated]
    #[arg(long, value_name = "TOKENS")]
    pub include: Vec<String>,
    /// Then drop these; it takes the same tokens [repeatable, comma-separated]
    #[arg(long, value_name = "TOKENS")]
    pub exclude: Vec<String>,
}

impl FilterArgs {
    pub fn filter(&self, state: State) -> Result<Filter> {
        Filter::parse(&self.include, &self.exclude, state).map_err(|error| UsageError(error.to_string()).into())
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
struct StateArgs {
    /// Disabled skills as well
    #[arg(long, conflicts_with = "disabled")]
    all: bool,
    /// Disabled skills alone
    #[arg(long)]
    disabled: bool,
}

#[derive(clap::Args)]
pub struct LibraryArgs {
    #[command(flatten)]
    filters: FilterArgs,
    #[command(flatten)]
    state: StateArgs,
    #[command(flatten)]
    sources: SourceArgs,
}

impl LibraryArgs {
    pub fn state(&self) -> State {
        match (self.state.all, self.state.disabled) {
            (true, _) => State::All,
            (_, true) => State::Disabled,
            _ => State::Enabled,
        }
    }

    pub fn filter(&self) -> Result<Filter> {
        self.filters.filter(self.state())
    }

    pub fn is_unfiltered(&self) -> bool {
        self.state() == State::Enabled && self.filters.include.is_empty() && self.filters.exclude.is_empty()
    }

    pub fn sources(&self) -> Result<Sources> {
        self.sources.sources()
    }
}
