use skilldock_applets::highlight::highlight;
use skilldock_protocol::limits::MAX_HIGHLIGHT_BYTES;
use skilldock_protocol::{CodeKind, CodeSpan};

fn texts_of(spans: &[CodeSpan], kind: CodeKind) -> Vec<&str> {
    spans.iter().filter(|span| span.kind == kind).map(|span| span.text.trim()).collect()
}

fn plain(text: &str) -> Vec<CodeSpan> {
    vec![CodeSpan { kind: CodeKind::Plain, text: text.to_owned() }]
}

#[test]
fn each_part_of_a_program_gets_its_kind() {
    let spans = highlight("rust", "// Greets.\nstruct Name;\nfn greet() { let x = (\"hi\", 42); }\n");
    assert_eq!(texts_of(&spans, CodeKind::Comment), ["// Greets."]);
    assert_eq!(texts_of(&spans, CodeKind::Keyword), ["struct", "fn", "let"]);
    assert_eq!(texts_of(&spans, CodeKind::Type), ["Name"]);
    assert_eq!(texts_of(&spans, CodeKind::Function), ["greet"]);
    assert_eq!(texts_of(&spans, CodeKind::String), ["\"hi\""]);
    assert_eq!(texts_of(&spans, CodeKind::Constant), ["42"]);
}

#[test]
fn a_diff_shows_what_came_and_went() {
    let spans = highlight("diff", "@@ -1 +1 @@\n-old\n+new\n");
    assert_eq!(texts_of(&spans, CodeKind::Deleted), ["-old"]);
    assert_eq!(texts_of(&spans, CodeKind::Inserted), ["+new"]);
}

#[test]
fn spans_give_the_text_back_and_neighbours_differ() {
    let code = "def 挨拶():\r\n\r\n    return \"é\"  # no newline at the end";
    let spans = highlight("python", code);
    assert_eq!(spans.iter().map(|span| span.text.as_str()).collect::<String>(), code);
    assert!(spans.len() > 4);
    assert!(spans.windows(2).all(|pair| pair[0].kind != pair[1].kind));
}

#[test]
fn the_usual_fence_names_are_known() {
    let names = "Python python3 ts typescript tsx jsx js sh shell console yaml yml toml json jsonc csharp golang sql";
    for name in names.split(' ') {
        assert_ne!(texts_of(&highlight(name, "x = \"a\"\n"), CodeKind::String), [""; 0], "{name}");
    }
}

#[test]
fn unknown_languages_and_oversized_code_stay_plain() {
    assert_eq!(highlight("no-such-language", "let x = 1;"), plain("let x = 1;"));
    assert_eq!(highlight("", "let x = 1;"), plain("let x = 1;"));
    assert_eq!(highlight("rust", ""), []);
    let large = "let x = 1;\n".repeat(MAX_HIGHLIGHT_BYTES / 10);
    assert_eq!(highlight("rust", &large), plain(&large));
}

#[test]
fn a_very_long_line_stays_plain_among_coloured_ones() {
    let spans = highlight("js", &format!("{}\nconst y = 2;\n", "var x=1;".repeat(1000)));
    assert_eq!(texts_of(&spans, CodeKind::Keyword), ["const"]);
}
