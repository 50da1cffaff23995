//! Disk access to a path that has passed the permission check.

use std::ffi::OsStr;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::fs::{Dir, File, Metadata, OpenOptions};
use cap_tempfile::TempFile;

/// A path that has passed the permission check, and the only way to its file.
///
/// The check has resolved every link, so none is followed here: one swapped in later leads nowhere.
#[derive(Debug)]
pub struct CheckedPath {
    pub real: PathBuf,
    /// The path for messages: from the project folder, if it is in there.
    pub shown: String,
    /// Whether a write here is to settings that can run programs, such as `.git` or `.claude`.
    pub is_protected: bool,
    /// Whether the file usually holds secrets.
    pub is_secret: bool,
    root: Dir,
    relative: PathBuf,
}

impl CheckedPath {
    /// Checks only that `real` is beneath `root`, for a caller that has resolved every link in both.
    pub fn within(root: &Path, shown: String, real: PathBuf) -> io::Result<Self> {
        let relative = real.strip_prefix(root).map_err(io::Error::other)?.to_path_buf();
        let root = Dir::open_ambient_dir(root, cap_std::ambient_authority())?;
        Ok(Self { real, shown, is_protected: false, is_secret: false, root, relative })
    }

    pub fn open_file(&self) -> io::Result<File> {
        let (folder, name) = self.parent(false)?;
        open_regular(&folder, name)
    }

    pub fn open_folder(&self) -> io::Result<Dir> {
        self.descend(&self.relative, false)
    }

    /// Writes the whole file or nothing, and makes its folders. It takes the mode and owner of `like`.
    pub fn replace(&self, bytes: &[u8], like: Option<&Metadata>) -> io::Result<()> {
        let (folder, name) = self.parent(true)?;
        let mut file = TempFile::new(&folder)?;
        if let Some(old) = like {
            #[cfg(unix)]
            {
                use cap_std::fs::MetadataExt;
                // Only root may give a file away, and for others it is nearly always their own already.
                let _ = std::os::unix::fs::fchown(file.as_file(), Some(old.uid()), Some(old.gid()));
            }
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.replace(name)
    }

    /// Like [`Self::replace`], for content that need not fit in memory.
    pub fn replace_from(&self, source: &mut dyn io::Read) -> io::Result<()> {
        let (folder, name) = self.parent(true)?;
        let mut file = TempFile::new(&folder)?;
        io::copy(source, &mut file)?;
        file.replace(name)
    }

    /// An error at this path, as a sentence.
    pub fn explain(&self, error: &io::Error) -> String {
        let shown = &self.shown;
        match error.kind() {
            ErrorKind::NotFound => format!("`{shown}` does not exist."),
            ErrorKind::IsADirectory => format!("`{shown}` is a folder, not a file."),
            _ => format!("`{shown}` cannot be used: {error}."),
        }
    }

    fn parent(&self, create: bool) -> io::Result<(Dir, &OsStr)> {
        let (parent, name) = self.relative.parent().zip(self.relative.file_name()).ok_or(ErrorKind::IsADirectory)?;
        Ok((self.descend(parent, create)?, name))
    }

    fn descend(&self, path: &Path, create: bool) -> io::Result<Dir> {
        path.iter().try_fold(self.root.try_clone()?, |folder, name| match folder.open_dir_nofollow(name) {
            Err(error) if create && error.kind() == ErrorKind::NotFound => {
                folder.create_dir(name)?;
                folder.open_dir_nofollow(name)
            }
            opened => opened,
        })
    }
}

/// Opens a file for reading. It refuses links, pipes and devices, and does not wait for a pipe's writer.
pub fn open_regular(folder: &Dir, name: &OsStr) -> io::Result<File> {
    let file = folder.open_with(name, OpenOptions::new().read(true).follow(FollowSymlinks::No).nonblock(true))?;
    match file.metadata()?.file_type() {
        kind if kind.is_file() => Ok(file),
        kind if kind.is_dir() => Err(ErrorKind::IsADirectory.into()),
        _ => Err(io::Error::other("it is not a regular file")),
    }
}
