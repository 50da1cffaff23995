//! The commands other than `serve`, one a file.

mod backend;
mod backup;
mod client;
mod data_folder;
mod discovery_args;
mod doctor;
mod eval;
mod exec;
mod holder;
mod import;
mod info;
mod install;
mod installed;
mod instance;
mod list;
mod listing;
mod lock;
mod mcp;
mod miss;
mod output;
mod path_args;
mod prompt;
mod remove;
mod search;
mod stop;
mod sync;
mod toggle;
mod update;
mod validate;

use std::process::ExitCode;

pub use data_folder::DataFolder;
pub use holder::Holder;
pub use instance::Instance;
pub use path_args::PathArgs;
pub use skilldock_base::process::TOKEN_VARIABLE;
pub use stop::StopSignals;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the skills of every tool
    List(list::Args),
    /// Find skills by name, description or path
    Search(search::Args),
    /// Show one skill
    Info(info::Args),
    /// Check skills against the open specification, and Codex's against its rules
    Validate(validate::Args),
    /// Switch disabled skills back on
    Enable(toggle::Args),
    /// Switch skills off for every tool, by renaming SKILL.md to .SKILL.md
    Disable(toggle::Args),
    /// Copy skills from a folder, a marketplace file or a git repository
    Install(install::Args),
    /// Compare installed skills with their sources, and apply what is new
    Update(update::Args),
    /// Delete skills that were installed
    Remove(remove::Args),
    /// Write skills-lock.json, which names this project's skills at their exact versions
    Lock(lock::Args),
    /// Install exactly what skills-lock.json names
    Sync(sync::Args),
    /// Bring over the MCP servers, instructions and rules of Claude Code, Codex and other tools
    Import(import::Args),
    /// Serve skills to other agents over MCP
    Mcp(mcp::Args),
    /// Run one turn in the current folder, with no browser
    Exec(exec::Args),
    /// Run a skill's test cases with it and without, and say whether it helps
    Eval(eval::Args),
    /// Copy chats, settings, keys and installed skills into a new folder; safe while the server runs
    Backup(backup::Args),
    /// Check the config, the data folder, the skill folders and the model connections
    Doctor(doctor::Args),
}

impl Command {
    /// Whether it may serve or run turns for minutes, rather than read the skills and end.
    pub fn runs_long(&self) -> bool {
        matches!(self, Self::Mcp(_) | Self::Exec(_) | Self::Eval(_))
    }

    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::List(args) => list::run(args),
            Self::Search(args) => search::run(args),
            Self::Info(args) => info::run(args),
            Self::Validate(args) => validate::run(args),
            Self::Enable(args) => toggle::run(args, true),
            Self::Disable(args) => toggle::run(args, false),
            Self::Install(args) => install::run(args),
            Self::Update(args) => update::run(args),
            Self::Remove(args) => remove::run(args),
            Self::Lock(args) => lock::run(args),
            Self::Sync(args) => sync::run(args),
            Self::Import(args) => import::run(args),
            Self::Mcp(args) => mcp::run(args),
            Self::Exec(args) => exec::run(args),
            Self::Eval(args) => eval::run(args),
            Self::Backup(args) => backup::run(args),
            Self::Doctor(args) => doctor::run(args),
        }
    }
}

/// A command was called wrongly, in a way that shows only once its arguments are read together. The exit status is 2.
#[derive(Debug)]
pub struct UsageError(pub String);

impl std::fmt::Display for UsageError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for UsageError {}
