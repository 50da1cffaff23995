//! Unpacking a `.skill` or `.zip` file, within the limits of one skill.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path};

use zip::ZipArchive;

use super::contents::{MAX_SKILL_BYTES, MAX_SKILL_FILES};
use super::error::Refusal;
use super::write;

const MAX_LINK_BYTES: u64 = 4096;

/// By its name.
pub fn is_archive(path: &Path) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case("skill") || found.eq_ignore_ascii_case("zip"))
}

/// Fills the new folder `into`. The error is a sentence.
pub(super) fn unpack(file: &Path, into: &Path) -> Result<(), String> {
    let opened = File::open(file).map_err(Into::into).and_then(ZipArchive::new);
    let mut archive = opened.map_err(|error| format!("It cannot be read as a zip file: {error}."))?;
    if archive.len() > MAX_SKILL_FILES {
        return Err(Refusal::TooManyFiles.to_string());
    }
    let (mut room, mut links) = (MAX_SKILL_BYTES, Vec::new());
    fs::create_dir_all(into).map_err(|error| format!("It cannot be unpacked: {error}."))?;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(|error| format!("It cannot be unpacked: {error}."))?;
        // Windows' own tools write backslashes.
        let (name, mode, is_link) =
            (entry.name().replace('\\', "/"), entry.unix_mode().unwrap_or(0o644), entry.is_symlink());
        if !Path::new(&name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Err(format!("Its entry {name} leads out of the archive."));
        }
        if name.starts_with("__MACOSX/") || name.ends_with('/') {
            continue;
        }
        let (path, failed) = (into.join(&name), |error: io::Error| format!("{name} cannot be unpacked: {error}."));
        fs::create_dir_all(path.parent().unwrap_or(into)).map_err(failed)?;
        if is_link {
            links.push((io::read_to_string(entry.take(MAX_LINK_BYTES)).map_err(failed)?, path));
            continue;
        }
        // By what comes out, since the sizes that an archive states may be false.
        let copied =
            write::create(&path, mode | 0o644).and_then(|mut file| io::copy(&mut entry.take(room + 1), &mut file));
        room = room.checked_sub(copied.map_err(failed)?).ok_or_else(|| Refusal::TooLarge.to_string())?;
    }
    // Last, so that nothing is written through one.
    links
        .iter()
        .try_for_each(|(target, path)| write::link(target, path))
        .map_err(|error| format!("A link cannot be unpacked: {error}."))
}
