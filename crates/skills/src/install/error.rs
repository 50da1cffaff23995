use std::io;
use std::path::{Path, PathBuf};

use super::contents::{MAX_SKILL_BYTES, MAX_SKILL_FILES};

/// Why nothing can be installed.
#[derive(Debug, thiserror::Error)]
pub enum InstallError {
    /// The request is wrong, whatever the source holds.
    #[error("{0}")]
    Usage(String),
    /// The source cannot be fetched or read, or lacks what was asked for.
    #[error("{0}")]
    Source(String),
    /// Different skills would land in one folder.
    #[error("{0}")]
    Clash(String),
}

/// Why one skill cannot be installed, updated or removed. Paths within the skill are relative to it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("Its folder is a link that leads out of the source, to {}. Install it from there.", .0.display())]
    OutsideSource(PathBuf),
    #[error("Its folder's name is hidden or has control characters. Rename the folder.")]
    UnusableName,
    #[error("{link} is a link to {}, which is not part of the skill.", target.display())]
    LinkLeadsOut { link: String, target: PathBuf },
    #[error("{link} is a link to {}, which leads nowhere.", target.display())]
    DanglingLink { link: String, target: PathBuf },
    #[error("{0} is a pipe, socket or device.")]
    SpecialFile(String),
    #[error("The name {} is not valid UTF-8.", .0.display())]
    NameNotText(PathBuf),
    #[error("It holds over {MAX_SKILL_FILES} files and folders.")]
    TooManyFiles,
    #[error("It holds over {} MB.", MAX_SKILL_BYTES / 1024 / 1024)]
    TooLarge,
    #[error("The destination is inside the skill. Choose one outside {}.", .0.display())]
    HoldsDestination(PathBuf),
    #[error("It would replace the folder that it is copied from.")]
    ReplacesSource,
    #[error("The source has moved it, and has different skills of its name at {0}. Install one of them in its place.")]
    Moved(String),
    #[error("{0}")]
    NotAsLocked(String),
    #[error("{0} changed while it was being installed.")]
    Changed(String),
    #[error("{0} has changed since it was shown. Look at it again.")]
    Stale(String),
    #[error("{0} was changed after the skill was installed, and that would be lost.")]
    Edited(String),
    #[error("{obstacle} is in the way of the source's {name}. Move it out of the skill first.")]
    InTheWay { obstacle: String, name: String },
    #[error("Its .skilldock-install.json cannot be used: {0}.")]
    BadRecord(String),
    #[error("Its folder is a link to {}. Update or remove the skill there.", .0.display())]
    Linked(PathBuf),
    #[error("{} has two skill files. Remove one of them first.", .0.display())]
    TwoSkillFiles(PathBuf),
    #[error("{} is too large or partly unreadable, so what would be lost cannot be shown.", .0.display())]
    NotFullyRead(PathBuf),
    #[error("The git repository {} would be lost. Bring the changes in with git.", .0.display())]
    HoldsRepository(PathBuf),
    #[error("{} cannot be read: {}.", .0.display(), .1)]
    Unreadable(PathBuf, io::ErrorKind),
    #[error("{} cannot be written: {}.", .0.display(), .1)]
    Unwritable(PathBuf, io::ErrorKind),
    #[error("The new copy could not be put in place ({}). The old one is kept in {}.", .1, .0.display())]
    OldCopyMoved(PathBuf, io::ErrorKind),
}

pub(super) fn unreadable(path: &Path) -> impl Fn(io::Error) -> Refusal {
    move |error| Refusal::Unreadable(path.to_owned(), error.kind())
}

pub(super) fn unwritable(path: &Path) -> impl Fn(io::Error) -> Refusal {
    move |error| Refusal::Unwritable(path.to_owned(), error.kind())
}
