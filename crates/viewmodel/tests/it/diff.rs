use skilldock_protocol::DiffLine;
use skilldock_viewmodel::diff::side_by_side;

#[test]
fn removed_lines_face_the_added_lines_that_follow() {
    // Zero stands for no number.
    let number = |number: usize| (number > 0).then_some(number);
    let lines = [(1, 0), (2, 0), (0, 1), (3, 2), (4, 0), (0, 3), (0, 4)].map(|(old, new)| DiffLine {
        old: number(old),
        new: number(new),
        spans: Vec::new(),
        ending: None,
    });
    let rows: Vec<_> = side_by_side(&lines)
        .into_iter()
        .map(|[old, new]| (old.and_then(|line| line.old).unwrap_or(0), new.and_then(|line| line.new).unwrap_or(0)))
        .collect();
    assert_eq!(rows, [(1, 1), (2, 0), (3, 2), (4, 3), (0, 4)]);
}
