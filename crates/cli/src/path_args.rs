use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use skilldock_config::Paths;

#[derive(clap::Args)]
pub struct PathArgs {
    /// The config file [default: skilldock/config.json in the platform's config folder]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Where chats, keys and the token are kept [default: skilldock in the platform's data folder]
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
}

impl PathArgs {
    /// A config file that does not exist yet is no fault, since Settings makes it.
    pub fn resolve(self) -> Result<Paths> {
        if let Some(file) = &self.config {
            ensure!(!file.is_dir(), "--config takes a file, and {} is a folder", file.display());
        }
        Ok(Paths::resolve(self.config, self.data_dir)?)
    }

    pub fn names_config(&self) -> bool {
        self.config.is_some()
    }

    /// The config file, if one was named and is not there.
    pub fn missing_config(&self) -> Option<PathBuf> {
        self.config.clone().filter(|file| !file.exists())
    }
}

/// The folder in which the command was run.
pub fn current_folder() -> Result<PathBuf> {
    std::env::current_dir().context("the current folder cannot be read")
}
