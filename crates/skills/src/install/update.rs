//! Compares an installed skill with its source, file by file, with the record as their common ancestor.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::path::Path;

use skilldock_base::sha256_hex;
use skilldock_protocol::UpdateStatus;

use super::contents::{Contents, Entry, mode, read_file};
use super::error::{Refusal, unreadable, unwritable};
use super::facts::{facts_about, hosts_in, is_script, new_hosts};
use super::installed::{Edit, Fingerprint, Installed, folders_above};
use super::record::{RECORD_FILE, Record};
use super::stage::Stage;
use super::write;
use crate::{layout, parse_skill};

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
    /// For such a text, both versions in one, with markers where they conflict.
    pub marked: Option<Version>,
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
    /// Why the skill would no longer load.
    pub breaks: Option<String>,
}

/// What becomes of a file whose edits cannot be merged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Conflicts {
    Refuse,
    Overwrite,
    /// It gets both versions, between markers. A file that cannot have them refuses the update.
    Mark,
}

impl Update {
    pub fn overwrites_edits(&self) -> bool {
        self.changes.iter().any(|change| change.overwrites_edit)
    }

    /// Refuses an edit that `conflicts` does not settle, such as one in a binary file, which takes no markers.
    pub fn check_conflicts(&self, conflicts: Conflicts) -> Result<(), Refusal> {
        let is_settled =
            |it: &Change| conflicts == Conflicts::Overwrite || conflicts == Conflicts::Mark && it.marked.is_some();
        let unsettled = self.changes.iter().find(|change| change.overwrites_edit && !is_settled(change));
        unsettled.map_or(Ok(()), |change| Err(Refusal::Edited(change.name.clone())))
    }

    /// What a reader of the diff could easily miss, a sentence each.
    pub fn facts(&self) -> Vec<String> {
        let (old, new) = (&self.installed.record.path, &self.record.path);
        let mut facts = Vec::from_iter(
            (old != new && !old.is_empty()).then(|| format!("The source has moved it from {old} to {new}.")),
        );
        let mut hosts = BTreeSet::new();
        for change in &self.changes {
            if let (None, Some(after @ Version::File { bytes, .. })) = (&change.before, &change.after)
                && (after.is_executable() || is_script(&change.name, bytes))
            {
                facts.push(format!("It adds the script {}.", change.name));
            }
            let Some((before, after)) = change.texts() else { continue };
            facts.extend(facts_about(&change.name, &after, &before));
            hosts.extend(&hosts_in(&after) - &hosts_in(&before));
        }
        facts.into_iter().chain(new_hosts(&hosts)).collect()
    }

    pub(super) fn compare(&mut self, contents: &Contents) -> Result<(), Refusal> {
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
            let before = seen.as_ref().map(|mark| version(&installed.folder.join(name), name, mark)).transpose()?;
            let after = offered.get(name).map(|&(name, entry)| version(&contents.path_of(name), name, &entry.into()));
            let (after, overwrites_edit) = (after.transpose()?, seen.as_ref() != recorded.get(name));
            self.changes.push(Change { name: name.clone(), before, after, overwrites_edit, marked: None, seen });
        }
        self.kept.retain(|edit| !moved_on.contains(&edit.name));
        Ok(())
    }

    pub(super) fn sum_up(&mut self, id: &str) -> Result<(), Refusal> {
        let skill_file = self.changes.iter().find(|change| layout::is_skill_file(change.name.as_ref()));
        if let Some(Version::File { bytes, .. }) = skill_file.and_then(|change| change.after.as_ref()) {
            let mut parsed = parse_skill(bytes, id);
            self.breaks =
                parsed.frontmatter.is_none().then(|| parsed.findings.pop().map(|it| it.message).unwrap_or_default());
        }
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
    pub fn apply(&self, conflicts: Conflicts) -> Result<(), Refusal> {
        let Installed { folder, .. } = &self.installed;
        self.check_conflicts(conflicts)?;
        let stage = Stage::beside(folder)?;
        let staged = |index: usize| stage.path().join(index.to_string());
        for (index, change) in self.changes.iter().enumerate() {
            let written =
                match change.marked.as_ref().filter(|_| conflicts == Conflicts::Mark).or(change.after.as_ref()) {
                    Some(Version::File { bytes, mode }) => {
                        write::create(&staged(index), *mode).and_then(|mut file| file.write_all(bytes))
                    }
                    Some(Version::Link(target)) => write::link(target, &staged(index)),
                    None => Ok(()),
                };
            written.map_err(unwritable(&folder.join(&change.name)))?;
        }
        write::write_record(&self.record, stage.path()).map_err(unwritable(folder))?;

        if Installed::read_or_adopt(folder)?.as_ref() != Some(&self.installed) {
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

pub(super) fn version(path: &Path, name: &str, mark: &Fingerprint) -> Result<Version, Refusal> {
    match mark {
        Fingerprint::Link(target) => Ok(Version::Link(target.clone())),
        Fingerprint::Other => Err(Refusal::InTheWay { obstacle: name.to_owned(), name: name.to_owned() }),
        Fingerprint::File(expected) => {
            let bytes = read_file(path).map_err(unreadable(path))?;
            if sha256_hex(&bytes) != *expected {
                return Err(Refusal::Stale(name.to_owned()));
            }
            Ok(Version::File { bytes, mode: mode(&fs::metadata(path).map_err(unreadable(path))?) })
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
