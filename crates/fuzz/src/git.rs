//! The input is read as git's status, as the names in a status, and as two versions of a file with a zero between.

use std::path::Path;

use skilldock_applets::git::{diff_texts, parse_status};
use skilldock_protocol::{DiffHunk, DiffLine, GitChange, GitSection};
use skilldock_viewmodel::diff::{side_by_side, tally};

pub fn check(input: &[u8]) {
    a_status_invents_nothing(input);
    let mut fields = input.splitn(3, |byte| *byte == 0);
    let [first, second] = [(); 2].map(|()| fields.next().unwrap_or_default());
    if [first, second].iter().all(|name| !name.is_empty() && !name.ends_with(b"/")) {
        any_name_comes_back(first, second);
    }
    let [old, new] = [first, second].map(String::from_utf8_lossy);
    // With no extension there is no grammar, whose regular expressions would take all the time.
    let hunks = diff_texts("", &old, &new);
    assert_eq!(hunks.is_empty(), old == new);
    hunks_turn_old_into_new(&hunks, &old, &new);
    hunks.iter().for_each(|hunk| rows_show_each_line_once(&hunk.lines));
}

fn bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

fn a_status_invents_nothing(output: &[u8]) {
    let Some((_, entries)) = parse_status(output) else { return };
    let mut records = output.split(|byte| *byte == 0).peekable();
    for entry in entries {
        let path = bytes(&entry.path);
        let names_it = |record: &[u8]| record.ends_with(path) || record.ends_with(&[path, b"/"].concat());
        while records.next_if(|record| !names_it(record)).is_some() {}
        assert!(records.peek().is_some(), "out of order, or in no record: {entry:?}");
        assert!(entry.from.is_none() || entry.change == GitChange::Renamed, "{entry:?}");
    }
}

/// A name may look like a record, or hold spaces, line breaks or bytes that are not text.
fn any_name_comes_back(name: &[u8], former: &[u8]) {
    let records: [&[u8]; 5] = [
        &[b"2 RM N... 100644 100644 100644 a1 b2 R90 ", name].concat(),
        former,
        &[b"1 .D N... 100644 100644 000000 a1 a1 ", former].concat(),
        &[b"u AA N... 000000 100644 100644 100644 00 a1 b2 ", name].concat(),
        &[b"? ", name, b"\0"].concat(),
    ];
    let (_, entries) = parse_status(&records.join(&0)).unwrap();
    let read: Vec<_> = entries
        .iter()
        .map(|entry| (entry.section, entry.change, bytes(&entry.path), entry.from.as_deref().map(bytes)))
        .collect();
    let written = [
        (GitSection::Staged, GitChange::Renamed, name, Some(former)),
        (GitSection::Changed, GitChange::Modified, name, None),
        (GitSection::Changed, GitChange::Deleted, former, None),
        (GitSection::Conflicted, GitChange::BothAdded, name, None),
        (GitSection::Untracked, GitChange::Added, name, None),
    ];
    assert_eq!(read, written);
}

fn hunks_turn_old_into_new(hunks: &[DiffHunk], old: &str, new: &str) {
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let lines: Vec<&DiffLine> = hunks.iter().flat_map(|hunk| &hunk.lines).collect();
    let (mut old_kept, mut new_kept) = (vec![true; old.len()], vec![true; new.len()]);
    for line in &lines {
        let shown: String = line.spans.iter().map(|span| &*span.text).collect();
        for (number, side, kept) in [(line.old, &old, &mut old_kept), (line.new, &new, &mut new_kept)] {
            let Some(number) = number else { continue };
            assert_eq!(side[number - 1].lines().next(), Some(&*shown), "{line:?}");
            kept[number - 1] = line.old.is_some() && line.new.is_some();
        }
    }
    assert!(lines.iter().filter_map(|line| line.old).is_sorted_by(|a, b| a < b), "{hunks:?}");
    assert!(lines.iter().filter_map(|line| line.new).is_sorted_by(|a, b| a < b), "{hunks:?}");
    let [old_left, new_left] = [(&old, old_kept), (&new, new_kept)]
        .map(|(side, kept)| side.iter().zip(kept).filter_map(|(line, kept)| kept.then_some(line)).collect::<Vec<_>>());
    assert_eq!(old_left, new_left, "a change is not shown: {hunks:?}");
    assert_eq!(tally(hunks), (new.len() - new_left.len(), old.len() - old_left.len()));
}

fn rows_show_each_line_once(lines: &[DiffLine]) {
    let rows = side_by_side(lines);
    assert!(rows.iter().filter_map(|[old, _]| *old).eq(lines.iter().filter(|line| line.old.is_some())));
    assert!(rows.iter().filter_map(|[_, new]| *new).eq(lines.iter().filter(|line| line.new.is_some())));
}
