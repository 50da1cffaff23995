//! Markdown as a typed tree. It has no node for HTML, so whatever a model writes stays text.

mod export;
mod line_ends;
mod links;
mod marks;
mod math;
mod parse;
mod pieces;
mod stream;

pub use export::{exported_answer, exported_line, exported_text, fenced};
pub(crate) use links::{is_allowed, is_same_origin};
pub use math::mathml;
pub use stream::Stream;

/// The deepest nesting. Structure below it is flattened to its text.
pub const MAX_DEPTH: usize = 24;

/// A block of a document.
#[derive(Debug, Clone, PartialEq)]
pub enum Block {
    Paragraph(Vec<Inline>),
    /// The text of an item in a tight list, which has no paragraph around it.
    Bare(Vec<Inline>),
    Heading {
        level: u8,
        content: Vec<Inline>,
    },
    Code {
        language: String,
        code: String,
    },
    Quote(Vec<Block>),
    /// A numbered list has a `start`.
    List {
        start: Option<u64>,
        items: Vec<Vec<Block>>,
    },
    Table {
        columns: Vec<Align>,
        head: Vec<Cell>,
        rows: Vec<Vec<Cell>>,
    },
    Rule,
}

/// The content of a table's cell.
pub type Cell = Vec<Inline>;

/// The alignment of a table's column.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Align {
    Start,
    Center,
    End,
}

/// A piece of a block's text.
#[derive(Debug, Clone, PartialEq)]
pub enum Inline {
    Text(String),
    Code(String),
    Emphasis(Vec<Inline>),
    Strong(Vec<Inline>),
    Strikethrough(Vec<Inline>),
    /// `href` is http, https, mailto or a path on this origin. Links never nest.
    Link {
        href: String,
        content: Vec<Inline>,
    },
    /// `src` is a path on this origin: the address of any other image could carry the conversation away.
    Image {
        src: String,
        alt: String,
    },
    /// An image file of the chat's.
    LocalImage {
        path: String,
        alt: String,
    },
    /// LaTeX, for [`mathml`].
    Math {
        source: String,
        is_block: bool,
    },
    Task {
        done: bool,
    },
    Break,
}

/// Parses a whole text.
pub fn parse(text: &str) -> Vec<Block> {
    parse::located_blocks(&line_ends::to_lf(text)).into_iter().map(|(_, block)| block).collect()
}
