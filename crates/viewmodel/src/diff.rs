//! Lays a diff's lines out in rows.

use skilldock_protocol::{DiffHunk, DiffLine};

/// The old and the new side of each row. A run of removed lines faces the added lines that follow it.
pub fn side_by_side(lines: &[DiffLine]) -> Vec<[Option<&DiffLine>; 2]> {
    let mut rows: Vec<[Option<&DiffLine>; 2]> = Vec::new();
    let mut unfaced = 0;
    for line in lines {
        if line.new.is_none() {
            rows.push([Some(line), None]);
        } else if let (None, Some(row)) = (line.old, rows.get_mut(unfaced)) {
            row[1] = Some(line);
            unfaced += 1;
        } else {
            rows.push([line.old.map(|_| line), Some(line)]);
            unfaced = rows.len();
        }
    }
    rows
}

/// How many lines were added, and how many removed.
pub fn tally(hunks: &[DiffHunk]) -> (usize, usize) {
    let lines = || hunks.iter().flat_map(|hunk| &hunk.lines);
    (lines().filter(|line| line.old.is_none()).count(), lines().filter(|line| line.new.is_none()).count())
}
