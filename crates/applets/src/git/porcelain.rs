//! Reads `git status --porcelain=v2 --branch -z`.

use std::path::PathBuf;

use skilldock_protocol::{GitChange, GitHead, GitSection};

use super::run::{fields, os_string};

const ABSENT: &str = "000000";

/// One side of a change.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Version {
    Absent,
    Stored {
        mode: String,
        id: String,
    },
    /// Git gives no mode for an untracked file.
    OnDisk {
        mode: Option<String>,
    },
}

/// One change in a status.
/// A file that is both staged and changed has two entries. Paths are from the repository's root.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub path: PathBuf,
    pub from: Option<PathBuf>,
    pub section: GitSection,
    pub change: GitChange,
    /// For a conflict, our side.
    pub old: Version,
    pub new: Version,
}

/// Reads the porcelain output of `git status`. None if the output is not in that format.
pub fn parse_status(output: &[u8]) -> Option<(GitHead, Vec<Entry>)> {
    let (mut head, mut entries) = (GitHead::default(), Vec::new());
    let mut records = fields(output);
    while let Some(record) = records.next() {
        let (kind, rest) = record.split_at_checked(2)?;
        match kind {
            b"# " => read_header(&mut head, &String::from_utf8_lossy(rest))?,
            b"1 " | b"2 " => {
                let is_rename = kind == b"2 ";
                let (words, path) = split(rest, if is_rename { 8 } else { 7 })?;
                let from = if is_rename { Some(PathBuf::from(os_string(records.next()?))) } else { None };
                let [letters, _, head_mode, index_mode, disk_mode, head_id, index_id, ..] = words[..] else {
                    return None;
                };
                let index = stored(index_mode, index_id);
                let sides = [
                    (GitSection::Staged, stored(head_mode, head_id), index.clone()),
                    (GitSection::Changed, index, on_disk(disk_mode)),
                ];
                for (letter, (section, old, new)) in letters.chars().zip(sides) {
                    let (change, old) = match letter {
                        '.' => continue,
                        'A' | 'C' => (GitChange::Added, Version::Absent),
                        'D' => (GitChange::Deleted, old),
                        'R' => (GitChange::Renamed, old),
                        'T' => (GitChange::TypeChanged, old),
                        _ => (GitChange::Modified, old),
                    };
                    let from = from.clone().filter(|_| change == GitChange::Renamed);
                    entries.push(Entry { path: path.clone(), from, section, change, old, new });
                }
            }
            b"u " => {
                let (words, path) = split(rest, 9)?;
                let [letters, _, _, our_mode, _, disk_mode, _, our_id, _] = words[..] else { return None };
                let (old, new) = (stored(our_mode, our_id), on_disk(disk_mode));
                let change = conflict(letters);
                entries.push(Entry { path, from: None, section: GitSection::Conflicted, change, old, new });
            }
            b"? " => entries.push(Entry {
                // A repository within this one is listed with a slash.
                path: os_string(rest.strip_suffix(b"/").unwrap_or(rest)).into(),
                from: None,
                section: GitSection::Untracked,
                change: GitChange::Added,
                old: Version::Absent,
                new: Version::OnDisk { mode: None },
            }),
            b"! " => {}
            _ => return None,
        }
    }
    Some((head, entries))
}

fn read_header(head: &mut GitHead, header: &str) -> Option<()> {
    let (name, value) = header.split_once(' ')?;
    let unless = |placeholder: &str| (value != placeholder).then(|| value.to_owned());
    match name {
        "branch.oid" => head.commit = unless("(initial)"),
        "branch.head" => head.branch = unless("(detached)"),
        "branch.upstream" => head.upstream = Some(value.to_owned()),
        "branch.ab" => {
            let (ahead, behind) = value.split_once(" -")?;
            head.distance = ahead.parse().ok().zip(behind.parse().ok());
        }
        _ => {}
    }
    Some(())
}

/// `count` words, and then a path that may hold spaces.
fn split(record: &[u8], count: usize) -> Option<(Vec<&str>, PathBuf)> {
    let mut parts = record.splitn(count + 1, |byte| *byte == b' ');
    let words = parts.by_ref().take(count).map(|word| str::from_utf8(word).ok()).collect::<Option<_>>()?;
    Some((words, os_string(parts.next()?).into()))
}

fn stored(mode: &str, id: &str) -> Version {
    if mode == ABSENT { Version::Absent } else { Version::Stored { mode: mode.to_owned(), id: id.to_owned() } }
}

fn on_disk(mode: &str) -> Version {
    if mode == ABSENT { Version::Absent } else { Version::OnDisk { mode: Some(mode.to_owned()) } }
}

fn conflict(letters: &str) -> GitChange {
    match letters {
        "AA" => GitChange::BothAdded,
        "DD" => GitChange::BothDeleted,
        "AU" => GitChange::AddedByUs,
        "UA" => GitChange::AddedByThem,
        "DU" => GitChange::DeletedByUs,
        "UD" => GitChange::DeletedByThem,
        _ => GitChange::BothModified,
    }
}
