//! The input is a model's answer.

use std::sync::LazyLock;

use skilldock_viewmodel::markdown::{Block, Inline, MAX_DEPTH, Stream, parse};
use url::Url;

/// Each piece costs a whole parse to compare with.
const MAX_PIECES: usize = 12;
/// What stands between two of these is repeated until a stream has to cut the block.
const REPEAT_MARK: char = '\u{1}';
const LONG_BYTES: usize = 10_000;
/// Long texts are slow, so only inputs of some lengths make one.
const LONG_ONE_IN: usize = 16;
/// Up to this size a stream cuts no block.
const UNCUT_BYTES: usize = 4096;

static PAGE: LazyLock<Url> = LazyLock::new(|| Url::parse("https://dock.example/chat").unwrap());

pub fn check(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else { return };
    let tree = parse(text);
    check_blocks(&tree, 0);
    if !text.contains('\r') {
        assert_eq!(parse(&text.replace('\n', "\r\n")), tree, "CRLF changed the tree");
    }
    // Later text may change a reference link or a block that was cut, which only `finish` fixes.
    if !text.contains("]:") && text.len() <= UNCUT_BYTES {
        a_stream_equals_a_whole_parse(text);
    }
    if let [start, part, end] = text.split(REPEAT_MARK).collect::<Vec<_>>()[..]
        && !part.is_empty()
        && text.len().is_multiple_of(LONG_ONE_IN)
    {
        a_long_stream_ends_as_a_whole_parse(&[start, &part.repeat(LONG_BYTES / part.len()), end].concat());
    }
}

fn a_long_stream_ends_as_a_whole_parse(text: &str) {
    let mut stream = Stream::default();
    for quarter in 2..4 {
        stream.update(&text[..text.floor_char_boundary(text.len() * quarter / 4)]);
    }
    stream.finish(text);
    assert_eq!((stream.finished(), stream.open()), (&parse(text)[..], &[][..]));
}

fn a_stream_equals_a_whole_parse(text: &str) {
    let mut stream = Stream::default();
    for piece in 1..=MAX_PIECES.min(text.len()) {
        let so_far = &text[..text.floor_char_boundary(text.len() * piece / MAX_PIECES.min(text.len()))];
        stream.update(so_far);
        assert_eq!([stream.finished(), stream.open()].concat(), parse(so_far), "streamed up to {so_far:?}");
    }
    stream.finish(text);
    assert_eq!(stream.restarts(), 0);
}

fn check_blocks(blocks: &[Block], depth: usize) {
    assert!(depth <= MAX_DEPTH, "blocks are nested {depth} deep");
    for block in blocks {
        match block {
            Block::Paragraph(content) | Block::Bare(content) => check_inlines(content, depth, false),
            Block::Heading { level, content } => {
                assert!((1..=6).contains(level));
                check_inlines(content, depth, false);
            }
            Block::Quote(blocks) => check_blocks(blocks, depth + 1),
            Block::List { items, .. } => items.iter().for_each(|item| check_blocks(item, depth + 1)),
            Block::Table { columns, head, rows } => {
                for row in rows.iter().chain([head]) {
                    assert_eq!(row.len(), columns.len(), "a table is ragged");
                    row.iter().for_each(|cell| check_inlines(cell, depth, false));
                }
            }
            Block::Code { .. } | Block::Rule => {}
        }
    }
}

fn check_inlines(inlines: &[Inline], depth: usize, in_link: bool) {
    // An address found in the deepest text adds one level.
    assert!(depth <= MAX_DEPTH + 1, "spans are nested {depth} deep");
    for inline in inlines {
        match inline {
            Inline::Emphasis(content) | Inline::Strong(content) | Inline::Strikethrough(content) => {
                check_inlines(content, depth + 1, in_link);
            }
            Inline::Link { href, content } => {
                assert!(!in_link, "links are nested");
                assert!(!content.is_empty(), "a link has nothing to click");
                check_link(href);
                check_inlines(content, depth + 1, true);
            }
            Inline::Image { src, .. } => assert!(stays_here(src), "an image is fetched from {src:?}"),
            Inline::Math { source, is_block } => drop(skilldock_viewmodel::markdown::mathml(source, *is_block)),
            Inline::LocalImage { .. } | Inline::Text(_) | Inline::Code(_) | Inline::Task { .. } | Inline::Break => {}
        }
    }
}

/// The judge is the URL standard that browsers follow. An address that it refuses leads nowhere.
fn check_link(href: &str) {
    if href.starts_with('/') {
        assert!(stays_here(href), "{href:?} looks like a path and leaves the page");
    } else if let Ok(url) = PAGE.join(href) {
        assert!(["http", "https", "mailto"].contains(&url.scheme()), "{href:?} has an unlisted scheme");
    }
}

fn stays_here(address: &str) -> bool {
    PAGE.join(address).is_ok_and(|url| url.origin() == PAGE.origin())
}
