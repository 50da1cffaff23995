//! The folder that holds the database and the token.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use skilldock_base::process::TOKEN_VARIABLE;

use crate::holder::{Announcement, Endpoint, Holder};
use crate::output::short_path;

pub(crate) const DATABASE_FILE: &str = "skilldock.db";
const LOOK_INTERVAL: Duration = Duration::from_millis(25);
/// Ample for an `exec` to get from taking the folder to saying so.
const HANDOVER: Duration = Duration::from_secs(2);
/// A command that a killed server was just starting holds the server's locks for a moment longer.
const LAST_CHILD: Duration = Duration::from_secs(1);

/// Held for as long as the server runs. The system lets go of the lock however the process ends.
pub struct DataFolder {
    path: PathBuf,
    _lock: File,
}

pub(crate) enum Claim {
    Ours(DataFolder),
    Served(Endpoint),
}

impl DataFolder {
    /// For a server, which waits for an `exec` but not for another server.
    pub async fn claim(path: &Path) -> Result<Self> {
        let started = Instant::now();
        loop {
            match Self::claim_or_find(path, HANDOVER).await? {
                Claim::Ours(folder) => return Ok(folder),
                Claim::Served(_) if started.elapsed() >= LAST_CHILD => return Err(in_use(path)),
                Claim::Served(_) => tokio::time::sleep(LOOK_INTERVAL).await,
            }
        }
    }

    /// Waits for an `exec` as long as it takes, and for `patience` on a holder that has not said what it is.
    pub(crate) async fn claim_or_find(path: &Path, patience: Duration) -> Result<Claim> {
        make_folder(path)?;
        let lock = private_file(&path.join(skilldock_config::LOCK_FILE)).with_context(|| unwritable(path))?;
        let (mut unknown_since, mut has_told) = (Instant::now(), false);
        let mut tell_once = |who: &str| {
            if !std::mem::replace(&mut has_told, true) {
                let _ = writeln!(std::io::stderr(), "waiting: {who} is using the data folder {}", short_path(path));
            }
        };
        loop {
            match lock.try_lock() {
                Ok(()) => return Ok(Claim::Ours(Self { path: path.to_path_buf(), _lock: lock })),
                Err(TryLockError::WouldBlock) => {}
                Err(TryLockError::Error(error)) => return Err(error).with_context(|| unwritable(path)),
            }
            match Holder::of(path) {
                Some(Holder::Serve(endpoint)) => return Ok(Claim::Served(endpoint)),
                Some(Holder::Exec) => {
                    unknown_since = Instant::now();
                    tell_once("a `skilldock exec`");
                }
                None if unknown_since.elapsed() >= patience => return Err(in_use(path)),
                None if unknown_since.elapsed() >= HANDOVER => tell_once("a Skilldock that gives no address yet"),
                None => {}
            }
            tokio::time::sleep(LOOK_INTERVAL).await;
        }
    }

    pub fn announce(&self, holder: &Holder) -> Result<Announcement> {
        holder.announce(&self.path).with_context(|| unwritable(&self.path))
    }

    pub fn database(&self) -> Result<PathBuf> {
        let path = self.path.join(DATABASE_FILE);
        if fs::metadata(&path).is_ok_and(|file| file.len() == 0) {
            eprintln!("warning: {} is empty, so there are no chats; if it held some, restore a backup", path.display());
        }
        // Made here so that it, and the log that SQLite models on it, are private.
        private_file(&path).with_context(|| format!("cannot open {}", path.display()))?;
        Ok(path)
    }

    pub fn token(&self) -> Result<String> {
        fixed_token().map_or_else(|| stored_token(&self.path, "token"), Ok)
    }
}

/// The token from the environment, which wins over the stored one.
pub fn fixed_token() -> Option<String> {
    present(&std::env::var(TOKEN_VARIABLE).ok()?)
}

/// The token in a file of the data folder, which is made the first time. This needs no claim on the folder.
pub fn stored_token(data_dir: &Path, file_name: &str) -> Result<String> {
    let path = data_dir.join(file_name);
    let stored = match fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        read => present(&read.with_context(|| format!("cannot read {}", path.display()))?),
    };
    if let Some(token) = stored {
        return Ok(token);
    }
    make_folder(data_dir)?;
    make_token(&path).with_context(|| format!("cannot write {}", path.display()))
}

/// Two processes may start at the same moment. The second to get the file's lock takes the first one's token.
fn make_token(path: &Path) -> std::io::Result<String> {
    let mut file = private_file(path)?;
    file.lock()?;
    let mut stored = String::new();
    file.read_to_string(&mut stored)?;
    if let Some(token) = present(&stored) {
        return Ok(token);
    }
    let token = skilldock_api::random_secret();
    file.write_all(format!("{token}\n").as_bytes())?;
    file.sync_all()?;
    Ok(token)
}

fn present(token: &str) -> Option<String> {
    Some(token.trim().to_owned()).filter(|token| !token.is_empty())
}

fn make_folder(path: &Path) -> Result<()> {
    private_folder(path).with_context(|| unwritable(path))
}

pub(crate) fn private_folder(path: &Path) -> std::io::Result<()> {
    let mut folder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(path)
}

/// Whether someone holds this file's lock.
pub(crate) fn is_locked(file: &Path) -> bool {
    File::open(file).is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

fn in_use(path: &Path) -> anyhow::Error {
    let folder = path.display();
    anyhow!("another Skilldock is using the data folder {folder}; stop it, or choose another folder with --data-dir")
}

fn unwritable(path: &Path) -> String {
    format!("cannot write to the data folder {} (choose another with --data-dir)", path.display())
}

pub(crate) fn private_file(path: &Path) -> std::io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create(true).truncate(false).open(path)
}
