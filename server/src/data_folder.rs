//! The folder that holds the database and the token.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

pub const TOKEN_VARIABLE: &str = "SKILLDOCK_TOKEN";

/// Held for as long as the server runs. The system lets go of the lock however the process ends.
pub struct DataFolder {
    path: PathBuf,
    _lock: File,
}

impl DataFolder {
    pub fn claim(path: &Path) -> Result<Self> {
        let unwritable =
            || format!("cannot write to the data folder {} (choose another with --data-dir)", path.display());
        let mut folder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(path).with_context(unwritable)?;
        let lock = private_file(&path.join(skilldock_config::LOCK_FILE)).with_context(unwritable)?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path: path.to_path_buf(), _lock: lock }),
            Err(TryLockError::WouldBlock) => bail!(
                "another Skilldock is using the data folder {}; stop it, or choose another folder with --data-dir",
                path.display()
            ),
            Err(TryLockError::Error(error)) => Err(error).with_context(unwritable),
        }
    }

    pub fn database(&self) -> Result<PathBuf> {
        let path = self.path.join("skilldock.db");
        // Made here so that it, and the log that SQLite models on it, are private.
        private_file(&path).with_context(|| format!("cannot open {}", path.display()))?;
        Ok(path)
    }

    /// The token from the environment, or else the stored one, which is made the first time.
    pub fn token(&self) -> Result<String> {
        let present = |token: String| Some(token.trim().to_owned()).filter(|token| !token.is_empty());
        if let Some(token) = std::env::var(TOKEN_VARIABLE).ok().and_then(present) {
            return Ok(token);
        }
        let path = self.path.join("token");
        let stored = match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            read => present(read.with_context(|| format!("cannot read {}", path.display()))?),
        };
        if let Some(token) = stored {
            return Ok(token);
        }
        let token = skilldock_api::random_secret();
        let written = private_file(&path).and_then(|mut file| writeln!(file, "{token}").and_then(|()| file.sync_all()));
        written.with_context(|| format!("cannot write {}", path.display()))?;
        Ok(token)
    }
}

fn private_file(path: &Path) -> std::io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(false).open(path)
}
