//! Compares an installed skill with its source, file by file, with the record as their common ancestor.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use skilldock_base::sha256_hex;
use skilldock_protocol::UpdateStatus;

use super::address::Address;
use super::contents::{Contents, Entry, mode, read_file};
use super::error::{Refusal, unreadable, unwritable};
use super::installed::{Edit, Fingerprint, Installed, folders_above};
use super::record::{Origin, RECORD_FILE, Record};
use super::source::{Source, SourceOptions};
use super::write;
use crate::layout;

/// One side of a change.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Version {
    File { bytes: Vec<u8>, mode: u32 },
    Link(String),
}

/// A file that the update writes or deletes.
#[derive(Debug)]
pub struct Change {
    pub name: String,
    pub before: Option<Version>,
    pub after: Option<Version>,
    /// It was edited, added or deleted here too, and that would be lost.
    pub overwrites_edit: bool,
    seen: Option<Fingerprint>,
}

/// It holds all that it would write, so later changes to the source cannot reach it.
#[derive(Debug)]
pub struct Update {
    pub installed: Installed,
    pub status: UpdateStatus,
    pub changes: Vec<Change>,
    /// The local edits that applying leaves as they are.
    pub kept: Vec<Edit>,
    /// What the record becomes.
    pub record: Record,
}

/// Fetches each source once, when a skill first needs it.
pub struct Updater {
    time_limit: Duration,
    sources: HashMap<(String, Option<String>), Result<Source, String>>,
}

impl Updater {
    pub fn new(time_limit: Duration) -> Self {
        Self { time_limit, sources: HashMap::new() }
    }

    pub fn check(&mut self, installed: Installed) -> Result<Update, Refusal> {
        let (kept, record) = (installed.edits()?, installed.record.clone());
        let mut update = Update { installed, status: UpdateStatus::Gone, changes: Vec::new(), kept, record };
        match self.source(&update.record.origin) {
            Err(cause) => update.status = UpdateStatus::Unreachable(cause.clone()),
            Ok(source) => {
                if let Some(contents) = skill_at(source, &update.record.path)? {
                    update.record = Record::new(&source.origin, &update.record.path, &contents);
                    update.compare(&contents)?;
                }
            }
        }
        Ok(update)
    }

    fn source(&mut self, origin: &Origin) -> &Result<Source, String> {
        // A skill that was installed by a commit's hash stays at that commit.
        let branch = origin.branch.clone().or_else(|| origin.commit.clone());
        let options = SourceOptions { branch: branch.clone(), path: None, time_limit: self.time_limit };
        self.sources.entry((origin.source.clone(), branch)).or_insert_with(|| {
            let address = Address::parse(&origin.source).map_err(|error| error.to_string())?;
            if !address.is_remote() && !Path::new(&origin.source).is_absolute() {
                return Err(format!("The record's source, {address}, is neither a git URL nor an absolute folder."));
            }
            Source::open(&address, &options).map_err(|error| error.to_string())
        })
    }
}

fn skill_at(source: &Source, path: &str) -> Result<Option<Contents>, Refusal> {
    let folder = source.root.join(path);
    let real = match folder.canonicalize() {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        found => found.map_err(unreadable(&folder))?,
    };
    if !real.starts_with(&source.root) {
        return Err(Refusal::OutsideSource(real));
    }
    let is_skill_file = |entry: fs::DirEntry| entry.file_name().eq_ignore_ascii_case(layout::SKILL_FILE);
    if !real.is_dir() || !fs::read_dir(&real).map_err(unreadable(&real))?.flatten().any(is_skill_file) {
        return Ok(None);
    }
    Contents::read(&real).map(Some)
}

impl Update {
    pub fn overwrites_edits(&self) -> bool {
        self.changes.iter().any(|change| change.overwrites_edit)
    }

    fn compare(&mut self, contents: &Contents) -> Result<(), Refusal> {
        let (installed, recorded) = (&self.installed, self.installed.recorded());
        let offered: BTreeMap<String, (&String, &Entry)> =
            contents.entries.iter().map(|(name, entry)| (installed.local_name(name), (name, entry))).collect();
        let mut moved_on = BTreeSet::new();
        for name in recorded.keys().chain(offered.keys()).collect::<BTreeSet<_>>() {
            let wanted = offered.get(name).map(|(_, entry)| Fingerprint::from(*entry));
            if wanted.as_ref() == recorded.get(name) {
                continue;
            }
            moved_on.insert(name);
            let seen = installed.mark_at(name)?;
            if seen == wanted {
                continue;
            }
            let before = seen.as_ref().map(|mark| version(&installed.folder, name, mark)).transpose()?;
            let after =
                offered.get(name).map(|(name, entry)| version(&contents.folder, name, &Fingerprint::from(*entry)));
            let overwrites_edit = seen.as_ref() != recorded.get(name);
            self.changes.push(Change { name: name.clone(), before, after: after.transpose()?, overwrites_edit, seen });
        }
        self.kept.retain(|edit| !moved_on.contains(&edit.name));
        self.status = match (self.changes.is_empty(), self.kept.is_empty() && !self.overwrites_edits()) {
            (true, true) => UpdateStatus::UpToDate,
            (true, false) => UpdateStatus::EditedLocally,
            (false, true) => UpdateStatus::Available,
            (false, false) => UpdateStatus::BothChanged,
        };
        self.check_the_way()
    }

    /// No change may write through a link, or take the place of something that is to be kept.
    fn check_the_way(&self) -> Result<(), Refusal> {
        let deleted = self.changes.iter().filter(|change| change.after.is_none());
        let deleted: BTreeSet<&str> = deleted.map(|change| change.name.as_str()).collect();
        for Change { name, .. } in self.changes.iter().filter(|change| change.after.is_some()) {
            let obstacle = match self.installed.obstacle_above(name) {
                Some(above) => (!deleted.contains(above)).then(|| above.to_owned()),
                None if self.installed.folder.join(name).is_dir() => {
                    self.installed.files_beneath(name).find(|file| !deleted.contains(file.as_str()))
                }
                None => None,
            };
            if let Some(obstacle) = obstacle {
                return Err(Refusal::InTheWay { obstacle, name: name.clone() });
            }
        }
        Ok(())
    }

    /// Makes the changes and touches no other file. The record goes last, so an interrupted update can be run again.
    pub fn apply(&self, overwrite_edits: bool) -> Result<(), Refusal> {
        let Installed { folder, .. } = &self.installed;
        if let Some(change) = self.changes.iter().find(|change| change.overwrites_edit && !overwrite_edits) {
            return Err(Refusal::Edited(change.name.clone()));
        }
        let stage = self.installed.stage()?;
        let staged = |index: usize| stage.path().join(index.to_string());
        for (index, change) in self.changes.iter().enumerate() {
            let written = match &change.after {
                Some(Version::File { bytes, mode }) => {
                    write::create(&staged(index), *mode).and_then(|mut file| file.write_all(bytes))
                }
                Some(Version::Link(target)) => write::link(target, &staged(index)),
                None => Ok(()),
            };
            written.map_err(unwritable(&folder.join(&change.name)))?;
        }
        write::write_record(&self.record, stage.path()).map_err(unwritable(folder))?;

        if Installed::read(folder)?.as_ref() != Some(&self.installed) {
            return Err(Refusal::Stale("The skill".to_owned()));
        }
        for change in &self.changes {
            if self.installed.mark_at(&change.name)? != change.seen {
                return Err(Refusal::Stale(change.name.clone()));
            }
        }
        self.check_the_way()?;

        for Change { name, .. } in self.changes.iter().filter(|change| change.after.is_none()) {
            fs::remove_file(folder.join(name)).map_err(unwritable(&folder.join(name)))?;
            // This stops at the first folder that still holds something.
            _ = folders_above(name).rev().try_for_each(|above| fs::remove_dir(folder.join(above)));
        }
        for (index, change) in self.changes.iter().enumerate().filter(|(_, change)| change.after.is_some()) {
            // Where case is ignored, a link that was just written can turn out to be a later name's folder.
            if let Some(obstacle) = self.installed.obstacle_above(&change.name) {
                return Err(Refusal::InTheWay { obstacle: obstacle.to_owned(), name: change.name.clone() });
            }
            let path = folder.join(&change.name);
            let moved = fs::create_dir_all(path.parent().unwrap_or(folder));
            moved.and_then(|()| fs::rename(staged(index), &path)).map_err(unwritable(&path))?;
        }
        fs::rename(stage.path().join(RECORD_FILE), folder.join(RECORD_FILE)).map_err(unwritable(folder))
    }
}

pub(super) fn version(folder: &Path, name: &str, mark: &Fingerprint) -> Result<Version, Refusal> {
    let path = folder.join(name);
    match mark {
        Fingerprint::Link(target) => Ok(Version::Link(target.clone())),
        Fingerprint::Other => Err(Refusal::InTheWay { obstacle: name.to_owned(), name: name.to_owned() }),
        Fingerprint::File(expected) => {
            let bytes = read_file(&path).map_err(unreadable(&path))?;
            if sha256_hex(&bytes) != *expected {
                return Err(Refusal::Stale(name.to_owned()));
            }
            Ok(Version::File { bytes, mode: mode(&fs::metadata(&path).map_err(unreadable(&path))?) })
        }
    }
}

impl Version {
    pub fn is_executable(&self) -> bool {
        matches!(self, Self::File { mode, .. } if mode & 0o100 != 0)
    }

    /// None for a binary file.
    pub fn text(&self) -> Option<String> {
        match self {
            Self::Link(target) => Some(format!("A link to {target}\n")),
            Self::File { bytes, .. } => skilldock_base::text::decode(bytes).into_text(),
        }
    }
}

impl Change {
    /// The text before and after, unless either is binary.
    pub fn texts(&self) -> Option<(String, String)> {
        let text = |side: &Option<Version>| side.as_ref().map_or(Some(String::new()), Version::text);
        text(&self.before).zip(text(&self.after))
    }
}
