use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

/// In the data folder. A server holds a lock on it for as long as it runs.
pub const LOCK_FILE: &str = "lock";

/// Where the config and the data live.
#[derive(Debug, Clone)]
pub struct Paths {
    pub config_file: PathBuf,
    pub data_dir: PathBuf,
}

impl Paths {
    /// What the person wants every chat's model to know. It need not exist.
    pub fn instructions_file(&self) -> PathBuf {
        self.data_dir.join("instructions.md")
    }

    /// The text of that file, if it has any.
    pub fn instructions(&self) -> Result<Option<String>, crate::ConfigProblem> {
        let text = crate::load::read_text(&self.instructions_file())?.replace("\r\n", "\n");
        Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty()))
    }

    /// Fills in the platform's usual folders for whatever is not given.
    pub fn resolve(config_file: Option<PathBuf>, data_dir: Option<PathBuf>) -> std::io::Result<Self> {
        let usual = || {
            etcetera::base_strategy::choose_native_strategy()
                .map_err(|_| std::io::Error::other("there is no home folder; pass --config and --data-dir"))
        };
        let config_file = match config_file {
            Some(file) => file,
            None => usual()?.config_dir().join("skilldock").join("config.json"),
        };
        let data_dir = match data_dir {
            Some(folder) => folder,
            None => usual()?.data_dir().join("skilldock"),
        };
        Ok(Self { config_file: std::path::absolute(config_file)?, data_dir: std::path::absolute(data_dir)? })
    }
}

/// Makes absolute a path that may start with `~` or be relative to the program's project folder.
pub fn resolve_path(written: &str) -> PathBuf {
    let path = Path::new(written.trim());
    let expanded = match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_path_buf(),
    };
    std::path::absolute(&expanded).unwrap_or(expanded).components().collect()
}
