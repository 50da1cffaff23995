use skilldock_protocol::{CodeKind, DiffHunk, DiffLine};

use super::*;

fn lines(hunks: &[DiffHunk]) -> Vec<String> {
    let describe = |line: &DiffLine| {
        let [old, new] = [line.old, line.new].map(|number| number.map_or("_".to_owned(), |number| number.to_string()));
        let text: String = line.spans.iter().map(|span| span.text.as_str()).collect();
        format!("{old} {new} {text}{}", line.ending.map(|ending| format!(" {ending:?}")).unwrap_or_default())
    };
    hunks.iter().flat_map(|hunk| &hunk.lines).map(describe).collect()
}

#[test]
fn two_texts_give_numbered_lines_and_their_endings() {
    let diff = |old, new| lines(&git::diff_texts("a.txt", old, new));
    assert_eq!(diff("a\n\nb\n", "new\na\n\n"), ["_ 1 new", "1 2 a", "2 3 ", "3 _ b"]);
    assert_eq!(diff("a", "a\n"), ["1 _ a Missing", "_ 1 a"]);
    assert_eq!(diff("a\n", "a\r\n"), ["1 _ a", "_ 1 a Crlf"]);
    assert_eq!(diff("a\r\n", "b\r\n"), ["1 _ a", "_ 1 b"]);
    assert!(diff("same\n", "same\n").is_empty());
}

#[test]
fn a_hunk_within_a_comment_is_coloured_as_one() {
    let text = |word| format!("/*\n{}{word}\n*/\n", "fn\n".repeat(10));
    let hunks = git::diff_texts("src/a.rs", &text("old"), &text("new"));
    assert_eq!((hunks[0].lines[0].old, hunks[0].lines[0].spans[0].kind), (Some(9), CodeKind::Comment));
}

#[test]
fn each_kind_of_change_has_lines_or_says_why_not() {
    let repo = Fixture::new(
        r"echo 1 > both; echo 2 > gone; echo 3 > mode; seq 3 > old; echo 4 > crlf; save
        git mv old moved; echo 5 > both; git add both; echo 6 > both; rm gone; chmod +x mode; echo 7 > new
        printf 'a\0b' > binary; seq 400000 > large; seq 30000 > long; echo secret > ../outside; ln -s ../outside link
        git config core.autocrlf true; printf '4\r\n8\r\n' > crlf",
    );
    let shown = |file, staged| lines(&repo.diff(Some(file), staged).files[0].hunks);
    assert_eq!(shown("both", true), ["1 _ 1", "_ 1 5"]);
    assert_eq!(shown("./both", false), ["1 _ 5", "_ 1 6"]);
    assert_eq!(shown("gone", false), ["1 _ 2"]);
    assert_eq!(shown("new", false), ["_ 1 7"]);
    assert_eq!(shown("crlf", false), ["1 1 4", "_ 2 8"]);
    assert_eq!(shown("link", false), ["_ 1 ../outside Missing"]);
    for (file, words) in [("binary", "binary"), ("large", "2 MiB"), ("long", "30000 lines"), ("mode", "executable")] {
        assert!(repo.diff(Some(file), false).files[0].notes[0].contains(words), "{file}");
    }
    assert_eq!(repo.diff(Some("moved"), true).files[0].file.from.as_deref(), Some("old"));
    let unstaged = repo.diff(Some("moved"), false);
    assert_eq!((unstaged.files.len(), unstaged.on_other_side), (0, 1));
    assert!(git::diff(&repo.permissions(), &query(Some("typo"), false)).unwrap_err().message.contains("`typo`"));
}

#[test]
fn a_conflict_shows_its_markers_and_is_sent_again_only_once_changed() {
    let repo = Fixture::new(CONFLICT);
    let diff = repo.diff(None, false);
    assert_eq!(lines(&diff.files[0].hunks)[..2], ["_ 1 <<<<<<< HEAD", "1 2 ours"]);
    let again = GitDiffQuery { known: Some(diff.version), ..query(None, false) };
    assert_eq!(ready(git::diff(&repo.permissions(), &again).unwrap()), None);
    repo.sh("echo fixed > a");
    assert!(ready(git::diff(&repo.permissions(), &again).unwrap()).is_some());
}
