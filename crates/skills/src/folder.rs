//! A folder that is being listed.
//!
//! On Linux its files are opened from the folder itself, which spares a scan a lookup of each one's whole path.

pub(crate) use system::Folder;

/// What an entry is, without following a link.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    File,
    Folder,
    Link,
    Other,
}

impl From<std::fs::FileType> for Kind {
    fn from(kind: std::fs::FileType) -> Self {
        match kind {
            _ if kind.is_file() => Self::File,
            _ if kind.is_dir() => Self::Folder,
            _ if kind.is_symlink() => Self::Link,
            _ => Self::Other,
        }
    }
}

#[cfg(target_os = "linux")]
mod system {
    use std::ffi::OsStr;
    use std::fs::File;
    use std::io;
    use std::mem::MaybeUninit;
    use std::os::fd::OwnedFd;
    use std::os::unix::ffi::OsStrExt;
    use std::path::Path;

    use rustix::fs::{AtFlags, FileType, Mode, OFlags, RawDir, open, openat, statat};

    use super::Kind;

    const READ: OFlags = OFlags::RDONLY.union(OFlags::CLOEXEC);

    pub struct Folder(OwnedFd);

    impl Folder {
        pub fn open(path: &Path) -> io::Result<Self> {
            Ok(Self(open(path, READ | OFlags::DIRECTORY, Mode::empty())?))
        }

        /// Leaves out an entry that is removed meanwhile. Call it once.
        pub fn list(&self, mut take: impl FnMut(&OsStr, Kind)) -> io::Result<()> {
            let mut buffer = [MaybeUninit::uninit(); 16 * 1024];
            let mut entries = RawDir::new(&self.0, &mut buffer);
            while let Some(entry) = entries.next().transpose()? {
                let name = OsStr::from_bytes(entry.file_name().to_bytes());
                let kind = match entry.file_type() {
                    _ if name == "." || name == ".." => continue,
                    // Some file systems do not say.
                    FileType::Unknown => match statat(&self.0, name, AtFlags::SYMLINK_NOFOLLOW) {
                        Ok(status) => FileType::from_raw_mode(status.st_mode),
                        Err(_) => continue,
                    },
                    kind => kind,
                };
                match kind {
                    FileType::RegularFile => take(name, Kind::File),
                    FileType::Directory => take(name, Kind::Folder),
                    FileType::Symlink => take(name, Kind::Link),
                    _ => take(name, Kind::Other),
                }
            }
            Ok(())
        }

        pub fn open_file(&self, name: &OsStr) -> io::Result<File> {
            Ok(openat(&self.0, name, READ, Mode::empty())?.into())
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::ffi::OsStr;
    use std::fs::File;
    use std::io;
    use std::path::{Path, PathBuf};

    use super::Kind;

    pub struct Folder(PathBuf);

    impl Folder {
        pub fn open(path: &Path) -> io::Result<Self> {
            Ok(Self(path.to_owned()))
        }

        /// Leaves out an entry that is removed meanwhile.
        pub fn list(&self, mut take: impl FnMut(&OsStr, Kind)) -> io::Result<()> {
            for entry in self.0.read_dir()? {
                let entry = entry?;
                if let Ok(kind) = entry.file_type() {
                    take(&entry.file_name(), kind.into());
                }
            }
            Ok(())
        }

        pub fn open_file(&self, name: &OsStr) -> io::Result<File> {
            File::open(self.0.join(name))
        }
    }
}
