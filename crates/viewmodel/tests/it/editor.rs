use skilldock_viewmodel::editor::{Edit, carry_caret, indent, offset, position};

#[test]
fn positions_count_characters_and_offsets_count_units() {
    assert_eq!(position("é\n😀b", 4), (2, 2));
    assert_eq!(offset("é\n😀b", 2, 2), 4);
    assert_eq!(offset("ab\ncd", 1, 99), 2);
    assert_eq!(offset("ab\ncd", 99, 1), 5);
}

#[test]
fn a_caret_stays_in_its_line() {
    assert_eq!(carry_caret("a\nbc\nd", "a\nbc\nd\nmore", 3), 3);
    assert_eq!(carry_caret("a\nbc\nd", "new\na\nbc\nd", 3), 7);
    assert_eq!(carry_caret("a\nbc\nd", "new\na\nbc\nD", 3), 7);
    assert_eq!(carry_caret("a\nbc\nd", "", 3), 0);
}

#[test]
fn tab_indents_as_the_file_does() {
    let edit = |replaced, text: &str, selection| Some(Edit { replaced, text: text.into(), selection });
    assert_eq!(indent("a", 0..0, false), edit(0..0, "\t", 1..1));
    assert_eq!(indent("a\n\n  b\nc", 0..7, false), edit(0..6, "  a\n\n    b", 0..10));
    assert_eq!(indent("a\n    b", 7..7, true), edit(2..7, "b", 3..3));
    assert_eq!(indent("a", 1..1, true), None);
}
