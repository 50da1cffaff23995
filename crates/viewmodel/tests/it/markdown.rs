use skilldock_viewmodel::markdown::{Align, Block, Inline, MAX_DEPTH, Stream, mathml, parse};

fn text(text: &str) -> Inline {
    Inline::Text(text.to_owned())
}

fn link(href: &str, label: &str) -> Inline {
    Inline::Link { href: href.to_owned(), content: vec![text(label)] }
}

fn inlines(source: &str) -> Vec<Inline> {
    match parse(source).as_slice() {
        [Block::Paragraph(inlines)] => inlines.clone(),
        other => panic!("not one paragraph: {other:?}"),
    }
}

#[test]
fn tables_tasks_and_code_have_their_own_nodes() {
    let source = "| a | b |\n|:-:|--:|\n| ~~1~~ |\n\n3. [x] done\n\n```rust,ignore\nlet x;\n```\n";
    let table = Block::Table {
        columns: vec![Align::Center, Align::End],
        head: vec![vec![text("a")], vec![text("b")]],
        rows: vec![vec![vec![Inline::Strikethrough(vec![text("1")])], vec![]]],
    };
    let item = vec![Block::Bare(vec![Inline::Task { done: true }, text("done")])];
    let code = Block::Code { language: "rust".into(), code: "let x;".into() };
    assert_eq!(parse(source), [table, Block::List { start: Some(3), items: vec![item] }, code]);
}

#[test]
fn html_stays_text() {
    assert_eq!(inlines("a <b onclick=x>b</b>"), [text("a <b onclick=x>b</b>")]);
    assert_eq!(
        inlines("<script>\nx()\n</script>"),
        [text("<script>"), Inline::Break, text("x()"), Inline::Break, text("</script>")]
    );
}

#[test]
fn only_web_mail_and_same_origin_addresses_become_links() {
    for href in ["https://a.example/x", "HTTP://a.example", "mailto:a@a.example", "/", "/?applet=x"] {
        assert_eq!(inlines(&format!("[x]({href})")), [link(href, "x")]);
    }
    for href in ["javascript:x", "data:text/html,x", "//a.example", r"/\a.example", "/&#9;/a.example", "file:///x", "x"]
    {
        assert_eq!(inlines(&format!("[x]({href})")), [text("x")], "{href}");
    }
    assert_eq!(inlines("<a@a.example>"), [link("mailto:a@a.example", "a@a.example")]);
}

#[test]
fn a_bare_address_is_a_link_without_the_punctuation_around_it() {
    let address = "https://a.example/a_b_(c)?d=1";
    assert_eq!(inlines(&format!("See ({address}).")), [text("See ("), link(address, address), text(").")]);
    assert_eq!(inlines(&format!("{address}。次")), [link(address, address), text("。次")]);
    assert_eq!(inlines("http:// alone"), [text("http:// alone")]);
}

#[test]
fn an_image_from_elsewhere_becomes_a_link() {
    assert_eq!(inlines("![cat](https://a.example/c.png)"), [link("https://a.example/c.png", "cat")]);
    assert_eq!(inlines("![](https://a.example/c)"), [link("https://a.example/c", "https://a.example/c")]);
    assert_eq!(inlines("[![cat](https://a.example/c.png)](https://b.example)"), [link("https://b.example", "cat")]);
    assert_eq!(inlines("![cat](//a.example/c.png)"), [text("cat")]);
    assert_eq!(inlines("![cat](/c.png)"), [Inline::LocalImage { path: "/c.png".into(), alt: "cat".into() }]);
}

#[test]
fn deep_nesting_is_flattened_and_keeps_its_text() {
    let stars = "**".repeat(5000);
    for source in [">".repeat(10_000) + " core", "- ".repeat(10_000) + "core", format!("{stars}core{stars}")] {
        let tree = format!("{:?}", parse(&source));
        assert!(tree.contains("core"));
        assert!(tree.matches('[').count() <= 2 * MAX_DEPTH + 2, "{tree}");
    }
}

const PARTS: [&str; 14] = [
    "# Title\n",
    "Some *text* with 日本語\nand a [link](https://a.example).\n",
    "Underlined\n===\n",
    "#hashtag\n",
    "1. one\n\n2. two\n   - nested\n\n   more\n",
    "- [ ] a\n- [x] b\n",
    "```py\nx = 1\n\n\n# not a heading\n```\n",
    "    indented\n\n    code\n",
    "| a | b |\n|---|---|\n| 1 | 2 |\n",
    "| not | a table |\n|---|---x\n",
    "> quoted\nlazily\n",
    "---\n",
    "  **bold** start\n",
    "<div>\nhtml\n</div>\n",
];

#[test]
fn a_stream_equals_a_whole_parse_after_every_character() {
    for (first, second) in PARTS.iter().flat_map(|first| PARTS.map(|second| (first, second))) {
        for (gap, newline) in [("", "\n"), ("\n", "\n"), ("\n", "\r\n")] {
            let source = format!("{first}{gap}{second}{gap}The end.\n").replace('\n', newline);
            let mut stream = Stream::default();
            for end in (0..=source.len()).filter(|&end| source.is_char_boundary(end)) {
                stream.update(&source[..end]);
                assert_eq!([stream.finished(), stream.open()].concat(), parse(&source[..end]), "{:?}", &source[..end]);
            }
            assert_eq!(stream.restarts(), 0);
        }
    }
}

#[test]
fn only_the_last_block_of_a_long_answer_is_open() {
    let mut stream = Stream::default();
    let mut source = String::new();
    for finished in 0..200 {
        source.push_str("A paragraph.\n\n");
        stream.update(&source);
        assert_eq!((stream.finished().len(), stream.open().len()), (finished, 1));
    }
}

#[test]
fn a_replaced_text_starts_the_stream_again() {
    let mut stream = Stream::default();
    stream.update("one\n\ntwo");
    stream.update("日本語\n\nand more");
    assert_eq!([stream.finished(), stream.open()].concat(), parse("日本語\n\nand more"));
    assert_eq!(stream.restarts(), 1);
}

fn streamed(source: &str, step: usize) -> Stream {
    let mut stream = Stream::default();
    (0..source.len()).step_by(step).for_each(|end| stream.update(&source[..source.floor_char_boundary(end)]));
    stream
}

#[test]
fn a_long_block_is_frozen_in_pieces_that_mean_what_the_whole_does() {
    let shapes = [
        ("", "- An item with *日本語* in it\n  - and one beneath\n", ""),
        ("", "1. A loose item\n\n   with more to say\n\n", ""),
        ("```rust\n", "let text = \"- not an item\";\n\n", "```\n"),
        ("", "    indented code\n", ""),
        ("| a | b |\n|---|--:|\n", "| `one` | two and three |\n", ""),
        ("", "A line of a **long** poem\n", ""),
        ("", "One of many sentences on a single line, with `code`. ", "\n"),
    ];
    for newline in ["\n", "\r\n"] {
        for (start, part, end) in shapes {
            let block = format!("{start}{}{end}", part.repeat(20_000 / part.len()));
            let source = format!("# Before\n\n{block}\n# After\n").replace('\n', newline);
            let mut stream = streamed(&source, 331);
            assert!(stream.pieces(1).len() > 2, "{part:?} was cut into {}", stream.pieces(1).len());
            stream.finish(&source);
            assert_eq!((stream.finished(), stream.open()), (&parse(&source)[..], &[][..]));
            assert_eq!(stream.restarts(), 0, "{part:?}");
        }
    }
}

#[test]
fn finishing_fixes_what_later_text_has_changed() {
    let (lines, items) = ("A line of text\n".repeat(600), "- An item\n".repeat(900));
    for source in [
        "See [this].\n\nMore.\n\n[this]: https://a.example\n".to_owned(),
        format!("*{lines}and its end*"),
        format!("{lines}===\n"),
        format!("{items}\n- A blank line has made them all loose\n"),
    ] {
        let mut stream = streamed(&source, 23);
        stream.finish(&source);
        assert_eq!((stream.finished(), stream.open()), (&parse(&source)[..], &[][..]));
        assert!(stream.restarts() > 0);
    }
}

#[test]
fn every_kind_of_line_end_gives_the_same_tree_whole_or_streamed() {
    let source = "One `long\nspan` <b\nc>\n\n```sh\na\nb\n```\n\n- x\n- y\n\nThe\nend\n.\n";
    let clean = parse(source);
    let mixed = source.replace("\n\n", "\r\r");
    for saved in [source.replace('\n', "\r\n"), source.replace('\n', "\r"), mixed] {
        assert_eq!(parse(&saved), clean, "{saved:?}");
        let mut stream = streamed(&saved, 1);
        stream.update(&saved);
        assert_eq!([stream.finished(), stream.open()].concat(), clean, "{saved:?}");
    }
}

#[test]
fn math_is_found_and_prices_and_code_are_left_alone() {
    let math = |source: &str, is_block| Inline::Math { source: source.to_owned(), is_block };
    assert_eq!(inlines(r"$a_1$ or \(b_2\)"), [math("a_1", false), text(" or "), math("b_2", false)]);
    assert_eq!(inlines(r"\[x^2\]"), [math("x^2", true)]);
    for prices in ["From $5 to $10.", "It is $5-$10, or US$3/US$4.", "Set $HOME/$USER", "From $$ to $$$ each"] {
        assert_eq!(inlines(prices), [text(prices)]);
    }
    assert_eq!(inlines(r"`\(a\)`"), [Inline::Code(r"\(a\)".into())]);
    assert!(mathml(r"\frac{a}{b}", true).unwrap().contains("<mfrac>"));
    assert!(mathml(r"\text{<img src=x>}", false).is_none_or(|markup| !markup.contains("<img")));
    assert_eq!(
        inlines("**$5** or **$10**"),
        [Inline::Strong(vec![text("$5")]), text(" or "), Inline::Strong(vec![text("$10")])]
    );
    assert!(mathml(r"\boxed{x=1} \tag{2}", true).unwrap().contains("(2)"));
    assert_eq!(mathml(&"{".repeat(500), false), None);
}

#[test]
fn bold_works_beside_chinese_and_japanese_punctuation() {
    assert_eq!(
        inlines("これは**「重要」**です"),
        [text("これは"), Inline::Strong(vec![text("「重要」")]), text("です")]
    );
    assert_eq!(inlines("**注意：**请备份"), [Inline::Strong(vec![text("注意：")]), text("请备份")]);
}

#[test]
fn an_export_keeps_text_as_text() {
    use pulldown_cmark::{Event, HeadingLevel, Parser, Tag};
    use skilldock_viewmodel::markdown::{exported_answer, exported_line, exported_text};
    let texts = [
        "```sh\nmake",
        "- a\n  ~~~~\n  b",
        "<!-- open",
        "## You",
        "You\n---",
        "<script>\n![x](http://a)",
        "a <img src=x onerror=y>",
        "![x][r]",
        "\\![x](http://a) ![y](http://a)",
        "[x](javascript:y)",
        "> # Quoted",
    ];
    for text in texts {
        for exported in [exported_answer(text), exported_text(text), exported_line(text)] {
            let file = format!("## One\n\n{exported}\n\n## Two\n\n[r]: http://a\n");
            let is_live = |event: &Event| match event {
                Event::Start(Tag::Heading { level, .. }) => *level <= HeadingLevel::H2,
                Event::Start(Tag::Link { dest_url, .. }) => dest_url.starts_with("javascript"),
                other => matches!(other, Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. })),
            };
            assert_eq!(Parser::new(&file).filter(is_live).count(), 2, "{file}");
        }
    }
    assert_eq!(
        exported_answer("# Plan\n\n**Run** `<b>`\n\n```sh\nmake"),
        "### Plan\n\n**Run** `<b>`\n\n```sh\nmake\n```"
    );
    assert_eq!(exported_text("Plain words,\non two lines."), "Plain words,\non two lines.");
}
