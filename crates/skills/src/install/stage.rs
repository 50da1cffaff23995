//! A folder in which work is prepared. What a killed process leaves of one is cleared by the next.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::error::{Refusal, unwritable};

/// Locked for as long as the stage is in use.
const LOCK_FILE: &str = "lock";
/// The name of the skill that `old` was, if that is to be put back.
const NAME_FILE: &str = "name";
/// Hidden, so that no scan finds half a skill.
const BESIDE_SKILLS: &str = ".skilldock-";

pub(super) struct Stage {
    folder: TempDir,
    _lock: File,
}

impl Stage {
    /// Beside a skill's folder, so that a rename reaches it.
    pub fn beside(skill: &Path) -> Result<Self, Refusal> {
        let parent = skill.parent().unwrap_or(skill);
        Self::new(parent, BESIDE_SKILLS).map_err(unwritable(parent))
    }

    /// For a source that is fetched or unpacked.
    pub fn temporary() -> io::Result<Self> {
        Self::new(&std::env::temp_dir().canonicalize()?, "skilldock-install-")
    }

    fn new(parent: &Path, prefix: &str) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(prefix).tempdir_in(parent)?;
        // It gets its name once it is held, so that no sweep takes a stage that is just being made.
        let lock = File::create(folder.path().join("new-lock"))?;
        lock.lock()?;
        fs::rename(folder.path().join("new-lock"), folder.path().join(LOCK_FILE))?;
        sweep(parent, prefix);
        Ok(Self { folder, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Puts the stage's `new` in the place of `target`, in one step where the file system can.
    pub fn replace(&self, target: &Path) -> io::Result<()> {
        let (new, old) = (self.path().join("new"), self.path().join("old"));
        #[cfg(any(target_os = "linux", target_os = "macos"))]
        {
            use rustix::fs::{CWD, RenameFlags, renameat_with};
            if renameat_with(CWD, &new, CWD, target, RenameFlags::EXCHANGE).is_ok() {
                return Ok(());
            }
        }
        fs::write(self.path().join(NAME_FILE), target.file_name().unwrap_or_default().as_encoded_bytes())?;
        fs::rename(target, &old)?;
        fs::rename(&new, target).or_else(|cause| fs::rename(&old, target).and(Err(cause)))
    }

    /// Leaves the folder for a later sweep.
    pub fn keep(self) -> PathBuf {
        self.folder.keep()
    }

    pub fn close(self) -> io::Result<()> {
        self.folder.close()
    }
}

fn sweep(parent: &Path, prefix: &str) {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    for entry in entries
        .filter(|it| it.file_name().to_string_lossy().starts_with(prefix) && it.file_type().is_ok_and(|it| it.is_dir()))
    {
        let (folder, lock) = (entry.path(), entry.path().join(LOCK_FILE));
        if !lock.is_file() || !File::open(lock).is_ok_and(|lock| lock.try_lock().is_ok()) {
            continue;
        }
        let name = (prefix == BESIDE_SKILLS).then(|| fs::read_to_string(folder.join(NAME_FILE)).ok()).flatten();
        let missing = name
            .and_then(|name| Some(parent.join(Path::new(&name).file_name()?)))
            .filter(|it| it.symlink_metadata().is_err());
        if missing.is_none_or(|target| fs::rename(folder.join("old"), target).is_ok()) {
            _ = fs::remove_dir_all(folder);
        }
    }
}
