//! Fetching an installed skill's source, finding the skill in it, and merging.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use skilldock_protocol::UpdateStatus;

use super::address::Address;
use super::candidates::SourceSkills;
use super::contents::{Contents, read_file};
use super::error::{Refusal, unreadable};
use super::installed::{Edit, EditKind, Fingerprint, Installed};
use super::merge::{Merged, merge};
use super::record::{Origin, Record};
use super::source::{Source, SourceOptions};
use super::update::{Update, Version, version};
use crate::{layout, parse_skill};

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
        let mut update =
            Update { installed, status: UpdateStatus::Gone, changes: Vec::new(), kept, record, breaks: None };
        let source = match self.source(&update.record.origin) {
            Ok(source) => source,
            Err(cause) => return Ok(Update { status: UpdateStatus::Unreachable(cause.clone()), ..update }),
        };
        let id = update.installed.folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let Some((path, contents)) = find_skill(source, &update.record.path, &id)? else { return Ok(update) };
        if path != update.record.path && !is_like(&update.installed, &contents, &id) {
            return Ok(update);
        }
        update.record = Record::new(&source.origin, &path, &contents);
        update.compare(&contents)?;
        self.merge(&mut update);
        update.sum_up(&id).map(|()| update)
    }

    fn merge(&mut self, update: &mut Update) {
        for change in update.changes.iter_mut().filter(|change| change.overwrites_edit) {
            let (Some(Version::File { bytes: mine, .. }), Some(Version::File { bytes: theirs, mode })) =
                (&change.before, &change.after)
            else {
                continue;
            };
            let base = self.installed_text(&update.installed, &change.name);
            let Some(Merged { bytes, has_conflicts }) = base.and_then(|base| merge(&base, mine, theirs)) else {
                continue;
            };
            let merged = Some(Version::File { bytes, mode: *mode });
            if has_conflicts {
                change.marked = merged;
            } else {
                (change.after, change.overwrites_edit) = (merged, false);
                update.kept.push(Edit { name: change.name.clone(), kind: EditKind::Edited });
            }
        }
        // The person may have typed the source's change in themselves.
        update.changes.retain(|change| {
            change.overwrites_edit
                || change.texts().is_none_or(|(old, new)| old != new)
                || !update.kept.iter().any(|it| it.name == change.name)
        });
    }

    /// A file as it was installed: from the record, or from the source at the recorded commit.
    fn installed_text(&mut self, installed: &Installed, local_name: &str) -> Option<String> {
        let Record { origin, path, files, texts, .. } = &installed.record;
        let (name, digest) = files.iter().find(|(name, _)| installed.local_name(name) == local_name)?;
        texts.get(name).cloned().or_else(|| {
            let pinned = Origin { branch: None, commit: Some(origin.commit.clone()?), ..origin.clone() };
            let file = skill_at(self.source(&pinned).as_ref().ok()?, path).ok()??.path_of(name);
            version(&file, name, &Fingerprint::File(digest.clone())).ok()?.text()
        })
    }

    pub(super) fn source(&mut self, origin: &Origin) -> &Result<Source, String> {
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

/// The skill at `path` or, if its author has moved it, the one that is now called `id`. Gives its path too.
pub(super) fn find_skill(source: &Source, path: &str, id: &str) -> Result<Option<(String, Contents)>, Refusal> {
    if let Some(contents) = skill_at(source, path)? {
        return Ok(Some((path.to_owned(), contents)));
    }
    let (mut found, mut offered) = (None::<(String, Contents)>, SourceSkills::own(source));
    offered.retain(|it| it.skill.id.eq_ignore_ascii_case(id) || it.skill.name.eq_ignore_ascii_case(id));
    for candidate in offered {
        match (&found, skill_at(source, &candidate.path)?) {
            (Some((first, known)), Some(other)) if !known.is_same_as(&other) => {
                return Err(Refusal::Moved(format!("{first} and {}", candidate.path)));
            }
            (None, Some(contents)) => found = Some((candidate.path, contents)),
            _ => {}
        }
    }
    Ok(found)
}

/// A skill of the same name elsewhere in the source is the same one only if it has its description or half its words.
fn is_like(installed: &Installed, contents: &Contents, id: &str) -> bool {
    let read = |path: &Path| {
        let bytes = read_file(path).unwrap_or_default();
        let text = skilldock_base::text::decode(&bytes).text.to_lowercase();
        let words = text
            .split(|it: char| !it.is_alphanumeric())
            .filter(|word| !["", "name", "description"].contains(word) && !id.contains(word));
        (parse_skill(&bytes, id).frontmatter.map(|it| it.description), words.map(str::to_owned).collect::<HashSet<_>>())
    };
    let old = read(&installed.folder.join(installed.local_name(layout::SKILL_FILE)));
    let new = read(&contents.path_of(layout::SKILL_FILE));
    old.0 == new.0 || 4 * old.1.intersection(&new.1).count() >= old.1.len() + new.1.len()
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
    Contents::read_in(&source.root, &real).map(Some)
}
