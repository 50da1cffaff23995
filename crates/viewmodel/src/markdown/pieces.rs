//! Cutting one long block into pieces, so that a stream need parse only the last.

use super::{Block, Inline, parse};

/// A cut within a line shows as a short line, so a paragraph may grow further before it gets one.
const LONG_LINE_BYTES: usize = 8192;
/// What more text might still change stays after the cut.
const MARGIN_BYTES: usize = 512;

pub(super) struct Cut {
    pub piece: Block,
    /// Where the text of `rest` starts.
    pub offset: usize,
    /// What that text needs before it to be read as the same kind of block: a fence, or a table's head.
    pub lead: String,
    pub rest: Block,
}

/// The length of text past which `block` is cut. A list or table has many elements, so it costs more to draw again.
pub(super) fn long_bytes(block: &Block) -> usize {
    if matches!(block, Block::List { .. } | Block::Table { .. }) { 1536 } else { 4096 }
}

/// Cuts `block`, which is all of `source`, if there is a place where the two halves still mean the same.
pub(super) fn cut(block: &Block, source: &str) -> Option<Cut> {
    let start = source.find(|letter: char| !letter.is_whitespace())?;
    let first_line = source[..start].rfind('\n').map_or(0, |newline| newline + 1);
    let lead_lines = match block {
        Block::Code { .. } if source[start..].starts_with(['`', '~']) => 1,
        Block::Table { .. } => 2,
        Block::Code { .. } | Block::List { .. } | Block::Paragraph(_) => 0,
        _ => return None,
    };
    let lead: String = source[first_line..].split_inclusive('\n').take(lead_lines).collect();
    let head = &source[..source.floor_char_boundary(source.len().saturating_sub(MARGIN_BYTES))];
    let last_after = |letter: char, fits: &dyn Fn(&str) -> bool| {
        let places = head.rmatch_indices(letter).map(|(place, _)| place + 1);
        places.take_while(|&place| place > head.len() / 2).find(|&place| fits(&source[place..]))
    };
    let starts_item = |line: &str| line.chars().take(start - first_line + 1).any(|letter| !letter.is_whitespace());
    let starts_word = |text: &str| text.starts_with(char::is_alphabetic);
    let (offset, joint) = match block {
        Block::List { .. } => (last_after('\n', &|line| !line.starts_with(['\r', '\n']) && starts_item(line))?, None),
        Block::Paragraph(_) => match last_after('\n', &|_| true) {
            Some(offset) => (offset, Some(Inline::Break)),
            None if source.len() > LONG_LINE_BYTES => (last_after(' ', &starts_word)?, Some(Inline::Text(" ".into()))),
            None => return None,
        },
        _ => (last_after('\n', &|_| true)?, None),
    };
    let only_block = |text: &str| <[Block; 1]>::try_from(parse(text)).ok().map(|[block]| block);
    let (mut piece, rest) = (only_block(&source[..offset])?, only_block(&(lead.clone() + &source[offset..]))?);
    match &mut piece {
        Block::Paragraph(inlines) => extend_inlines(inlines, joint.as_slice()),
        Block::Code { code, .. } => code.push('\n'),
        _ => {}
    }
    (join(&[piece.clone(), rest.clone()]).as_ref() == Some(block)).then_some(Cut { piece, offset, lead, rest })
}

/// The block that `pieces` make, unless they differ in kind.
pub(super) fn join(pieces: &[Block]) -> Option<Block> {
    let mut whole = pieces.first()?.clone();
    for piece in &pieces[1..] {
        match (&mut whole, piece) {
            (Block::Paragraph(inlines), Block::Paragraph(more)) => extend_inlines(inlines, more),
            (Block::Code { code, .. }, Block::Code { code: more, .. }) => code.push_str(more),
            (Block::List { items, .. }, Block::List { items: more, .. }) => items.extend_from_slice(more),
            (Block::Table { rows, .. }, Block::Table { rows: more, .. }) => rows.extend_from_slice(more),
            _ => return None,
        }
    }
    Some(whole)
}

fn extend_inlines(inlines: &mut Vec<Inline>, more: &[Inline]) {
    match (inlines.last_mut(), more) {
        (Some(Inline::Text(text)), [Inline::Text(first), rest @ ..]) => {
            text.push_str(first);
            inlines.extend_from_slice(rest);
        }
        _ => inlines.extend_from_slice(more),
    }
}
