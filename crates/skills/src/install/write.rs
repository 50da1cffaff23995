//! Puts one skill in place, whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use skilldock_base::sha256_hex;

use super::contents::{Contents, Entry, mode, read_file};
use super::error::{Refusal, unreadable, unwritable};
use super::record::{RECORD_FILE, Record};
use super::stage::Stage;

/// With `replace`, whatever is at `target` goes once the new copy is complete. A link goes, and its target stays.
pub(super) fn put(contents: &Contents, record: &Record, target: &Path, replace: bool) -> Result<(), Refusal> {
    put_finished(contents, target, replace, |new| write_record(record, new).map_err(unwritable(target)))
}

/// `finish` gets the complete copy just before it is put in place, and may refuse.
pub(super) fn put_finished(
    contents: &Contents,
    target: &Path,
    replace: bool,
    finish: impl FnOnce(&Path) -> Result<(), Refusal>,
) -> Result<(), Refusal> {
    let parent = target.parent().unwrap_or(target);
    fs::create_dir_all(parent).map_err(unwritable(parent))?;
    let stage = Stage::beside(target)?;
    let new = stage.path().join("new");
    copy(contents, &new, target)?;
    finish(&new)?;
    match if replace { stage.replace(target) } else { fs::rename(&new, target) } {
        Err(cause) if stage.path().join("old").exists() => {
            Err(Refusal::OldCopyMoved(stage.keep().join("old"), cause.kind()))
        }
        placed => placed.map_err(unwritable(target)),
    }
}

/// Errors name `target`, since `stage` is gone by the time that they are read.
fn copy(contents: &Contents, stage: &Path, target: &Path) -> Result<(), Refusal> {
    fs::create_dir(stage).map_err(unwritable(target))?;
    for name in &contents.subfolders {
        fs::create_dir(stage.join(name)).map_err(unwritable(&target.join(name)))?;
    }
    for (name, entry) in &contents.entries {
        let (from, to) = (contents.path_of(name), stage.join(name));
        let written = match entry {
            Entry::Link { target } => link(target, &to),
            Entry::File { digest: expected, .. } => {
                let bytes = read_file(&from).map_err(unreadable(&from))?;
                if sha256_hex(&bytes) != *expected {
                    return Err(Refusal::Changed(name.clone()));
                }
                fs::metadata(&from)
                    .and_then(|original| create(&to, mode(&original)))
                    .and_then(|mut file| file.write_all(&bytes))
            }
        };
        written.map_err(unwritable(&target.join(name)))?;
    }
    Ok(())
}

pub(super) fn write_record(record: &Record, folder: &Path) -> io::Result<()> {
    let text = serde_json::to_string_pretty(record)? + "\n";
    File::create_new(folder.join(RECORD_FILE))?.write_all(text.as_bytes())
}

/// Keeps the permissions in `mode`, less setuid and the like, and lets the owner edit the file.
#[cfg(unix)]
pub(super) fn create(path: &Path, mode: u32) -> io::Result<File> {
    use std::os::unix::fs::OpenOptionsExt;
    let mode = (mode & 0o775) | 0o600;
    File::options().write(true).create_new(true).mode(mode).open(path)
}

#[cfg(not(unix))]
pub(super) fn create(path: &Path, _: u32) -> io::Result<File> {
    File::create_new(path)
}

#[cfg(unix)]
pub(super) fn link(target: &str, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

#[cfg(not(unix))]
pub(super) fn link(_: &str, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
