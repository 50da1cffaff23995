//! A skill that has a record: how it differs from what was installed, and taking it away again.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use skilldock_base::sha256_hex;
use walkdir::WalkDir;

use super::contents::{Entry, MAX_SKILL_BYTES, is_left_out_name, is_litter, read_file};
use super::error::{Refusal, unreadable, unwritable};
use super::lock::adopted_record;
use super::record::{MAX_RECORD_MB, RECORD_FILE, Record, VERSION};
use super::stage::Stage;
use crate::layout;

/// What stands at a name. Permissions do not count, as the record does not keep them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Fingerprint {
    File(String),
    Link(String),
    /// A pipe, a device, or a file too large to have been installed.
    Other,
}

impl From<&Entry> for Fingerprint {
    fn from(entry: &Entry) -> Self {
        match entry {
            Entry::File { digest, .. } => Self::File(digest.clone()),
            Entry::Link { target } => Self::Link(target.clone()),
        }
    }
}

/// How a file differs from what was installed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EditKind {
    Edited,
    Deleted,
    Added,
}

impl EditKind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Edited => "edited",
            Self::Deleted => "deleted",
            Self::Added => "added",
        }
    }
}

/// Something that was done to a skill after it was installed. An added folder is one edit, whose name ends in `/`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    pub name: String,
    pub kind: EditKind,
}

impl Edit {
    /// Removing the skill would destroy something that its source does not have.
    pub fn is_work(&self) -> bool {
        self.kind != EditKind::Deleted
    }
}

/// A skill's folder, with the record of its install.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Installed {
    pub folder: PathBuf,
    /// Anyone may have written it. Its names have been checked to stay inside the folder.
    pub record: Record,
    is_disabled: bool,
}

impl Installed {
    /// None for a folder without a record. Nothing is fetched.
    pub fn read(folder: &Path) -> Result<Option<Self>, Refusal> {
        let file = folder.join(RECORD_FILE);
        match file.symlink_metadata() {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(None);
            }
            Err(error) => return Err(unreadable(&file)(error)),
            Ok(metadata) if !metadata.is_file() => return Err(Refusal::BadRecord("it is not a plain file".into())),
            Ok(metadata) if metadata.len() > MAX_RECORD_MB << 20 => {
                return Err(Refusal::BadRecord(format!("it is over {MAX_RECORD_MB} MB")));
            }
            Ok(_) => {}
        }
        if folder.is_symlink() {
            return Err(Refusal::Linked(folder.canonicalize().map_err(unreadable(folder))?));
        }
        let record = parse(&read_file(&file).map_err(unreadable(&file))?).map_err(Refusal::BadRecord)?;
        Self::new(folder, record).map(Some)
    }

    /// Like [`Self::read`], but a lock that `npx skills` wrote can stand in for the record.
    pub fn read_or_adopt(folder: &Path) -> Result<Option<Self>, Refusal> {
        let adopted = || adopted_record(folder).filter(|record| check(record).is_ok()).map(|it| Self::new(folder, it));
        Self::read(folder)?.map(Ok).or_else(adopted).transpose()
    }

    fn new(folder: &Path, record: Record) -> Result<Self, Refusal> {
        let names = fs::read_dir(folder).map_err(unreadable(folder))?.flatten().map(|entry| entry.file_name());
        let skill_files: Vec<_> = names.filter(|name| layout::is_skill_file(name)).collect();
        let is_disabled = !skill_files.is_empty() && skill_files.iter().all(|name| layout::is_hidden(name));
        Ok(Self { folder: folder.to_owned(), record, is_disabled })
    }

    /// Ordered by name. Disabling a skill is no edit, and neither is what running it leaves behind.
    pub fn edits(&self) -> Result<Vec<Edit>, Refusal> {
        let recorded = self.recorded();
        let mut edits = Vec::new();
        for (name, mark) in &recorded {
            match self.mark_at(name)? {
                None => edits.push(Edit { name: name.clone(), kind: EditKind::Deleted }),
                Some(now) if now != *mark => edits.push(Edit { name: name.clone(), kind: EditKind::Edited }),
                Some(_) => {}
            }
        }
        let known_folders: BTreeSet<&str> = recorded.keys().flat_map(|name| folders_above(name)).collect();
        let mut walk = WalkDir::new(&self.folder).min_depth(1).into_iter();
        while let Some(entry) = walk.next() {
            let entry = entry.map_err(|error| unreadable(&self.folder)(error.into()))?;
            let name = layout::name_within(&self.folder, entry.path());
            if !entry.file_type().is_dir() {
                if name != RECORD_FILE && !recorded.contains_key(&name) {
                    edits.push(Edit { name, kind: EditKind::Added });
                }
            } else if !known_folders.contains(name.as_str()) {
                walk.skip_current_dir();
                if self.files_beneath(&name).any(|file| !is_litter(&file)) {
                    edits.push(Edit { name: format!("{name}/"), kind: EditKind::Added });
                }
            }
        }
        edits.retain(|edit| !is_litter(&edit.name) || edit.kind != EditKind::Added && !edit.name.ends_with(".pyc"));
        edits.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(edits)
    }

    /// Deletes the folder, unless it holds work that is not among `given_up`. A link goes, and its target stays.
    pub fn remove(&self, given_up: &[Edit]) -> Result<(), Refusal> {
        if let Some(edit) = self.edits()?.into_iter().find(|edit| edit.is_work() && !given_up.contains(edit)) {
            return Err(Refusal::Edited(edit.name));
        }
        delete_folder(&self.folder)
    }

    /// Where the source's file `name` is kept here.
    pub(super) fn local_name(&self, name: &str) -> String {
        let is_hidden = self.is_disabled && name.eq_ignore_ascii_case(layout::SKILL_FILE);
        if is_hidden { format!(".{name}") } else { name.to_owned() }
    }

    /// What was installed, by local name.
    pub(super) fn recorded(&self) -> BTreeMap<String, Fingerprint> {
        let files = self.record.files.iter().map(|(name, digest)| (name, Fingerprint::File(digest.clone())));
        let links = self.record.links.iter().map(|(name, target)| (name, Fingerprint::Link(target.clone())));
        files.chain(links).map(|(name, mark)| (self.local_name(name), mark)).collect()
    }

    /// The link or file that stands where `name` needs a folder.
    pub(super) fn obstacle_above<'a>(&self, name: &'a str) -> Option<&'a str> {
        folders_above(name).find(|above| self.folder.join(above).symlink_metadata().is_ok_and(|found| !found.is_dir()))
    }

    /// None for nothing, for a folder, and for what lies beyond a link.
    pub(super) fn mark_at(&self, name: &str) -> Result<Option<Fingerprint>, Refusal> {
        if self.obstacle_above(name).is_some() {
            return Ok(None);
        }
        let path = self.folder.join(name);
        let mark = match path.symlink_metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(error) => Err(error),
            Ok(found) if found.is_dir() => return Ok(None),
            Ok(found) if found.is_symlink() => {
                fs::read_link(&path).map(|to| Fingerprint::Link(to.to_string_lossy().into()))
            }
            Ok(found) if found.is_file() && found.len() <= MAX_SKILL_BYTES => {
                read_file(&path).map(|bytes| Fingerprint::File(sha256_hex(&bytes)))
            }
            Ok(_) => Ok(Fingerprint::Other),
        };
        mark.map(Some).map_err(unreadable(&path))
    }

    /// All but folders. One that cannot be listed may hold anything, so it counts too.
    pub(super) fn files_beneath(&self, name: &str) -> impl Iterator<Item = String> {
        let walk = WalkDir::new(self.folder.join(name)).follow_root_links(false).min_depth(1);
        walk.into_iter().filter_map(|entry| match entry {
            Ok(entry) => (!entry.file_type().is_dir()).then(|| layout::name_within(&self.folder, entry.path())),
            Err(error) => Some(layout::name_within(&self.folder, error.path().unwrap_or(&self.folder))),
        })
    }
}

/// Moves it out of sight first, so that no scan finds half a skill. A link goes, and its target stays.
pub fn delete_folder(folder: &Path) -> Result<(), Refusal> {
    let stage = Stage::beside(folder)?;
    fs::rename(folder, stage.path().join("old")).map_err(unwritable(folder))?;
    let hidden = stage.path().to_owned();
    stage.close().map_err(unwritable(&hidden))
}

/// The outermost first.
pub(super) fn folders_above(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    name.match_indices('/').map(|(end, _)| &name[..end])
}

fn parse(bytes: &[u8]) -> Result<Record, String> {
    let text = skilldock_base::text::decode(bytes).text;
    let record: Record = serde_json::from_str(&text).map_err(|cause| cause.to_string())?;
    check(&record).map(|()| record)
}

fn check(record: &Record) -> Result<(), String> {
    if record.version > VERSION {
        return Err("a newer Skilldock wrote it".to_owned());
    }
    let is_plain = |part: &str| Path::new(part).components().eq([Component::Normal(part.as_ref())]);
    if record.path != "." && !record.path.split('/').all(is_plain) {
        return Err(format!("the path {} leads out of the source", record.path));
    }
    let is_installable = |name: &str| name.split('/').all(|part| is_plain(part) && !is_left_out_name(part.as_ref()));
    match record.files.keys().chain(record.links.keys()).find(|name| !is_installable(name)) {
        Some(name) => Err(format!("{name} cannot be one of a skill's files")),
        None => Ok(()),
    }
}
