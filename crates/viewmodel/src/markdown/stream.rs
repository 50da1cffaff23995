//! Parsing a text that is still growing.

use std::mem::discriminant;

use super::line_ends::{to_lf, written_offset};
use super::parse::located_blocks;
use super::pieces::{self, Cut};
use super::{Block, parse};

/// How much of the finished text is compared to notice that the text was replaced.
const ANCHOR_BYTES: usize = 256;

/// Freezes the blocks that more text can no longer change, and parses only what follows them.
///
/// A long block is frozen piece by piece. The blocks equal those of a whole parse, unless later text changes what
/// is frozen, as the definition of a reference link does. [`Stream::finish`] fixes that.
#[derive(Debug, Default)]
pub struct Stream {
    finished: Vec<Block>,
    open: Vec<Block>,
    /// The index of each block that was cut, with its pieces. If it is not finished, its last piece is open.
    cut_blocks: Vec<(usize, Vec<Block>)>,
    /// What the open piece's text needs before it.
    lead: String,
    /// How long the open text must be for another try, once it could not be cut.
    retry_bytes: usize,
    /// Where the open text starts.
    offset: usize,
    /// The text just before `offset`.
    anchor: String,
    restarts: usize,
}

impl Stream {
    /// Takes the whole text so far. One that does not continue the last starts the stream again.
    pub fn update(&mut self, text: &str) {
        if text.get(self.offset - self.anchor.len()..self.offset) != Some(&self.anchor) {
            self.restart();
        }
        let written = &text[self.offset..];
        let tail = &(self.lead.clone() + &to_lf(written));
        let blocks = located_blocks(tail);
        let first_kind = blocks.first().map(|(_, block)| discriminant(block));
        if self.open_pieces().is_some_and(|pieces| pieces.first().map(discriminant) != first_kind) {
            self.restart();
            return self.update(text);
        }
        let line_start = |index: usize| tail[..blocks[index].0].rfind('\n').map_or(0, |newline| newline + 1);
        let cut = (1..blocks.len()).rev().map(|index| (index, line_start(index))).find(|&(index, start)| {
            start > blocks[index - 1].0 && is_final(&blocks[index - 1].1, &tail[..start], &tail[start..])
        });
        let (frozen, length) = cut.unwrap_or_default();
        self.open = blocks.into_iter().map(|(_, block)| block).collect();
        if frozen > 0 {
            self.offset += written_offset(written, length.saturating_sub(self.lead.len()));
            (self.lead, self.retry_bytes) = (String::new(), 0);
        } else if tail.len() > self.retry_bytes {
            self.cut_open_block(tail, written);
        }
        self.freeze(frozen);
        self.anchor = text[text.floor_char_boundary(self.offset.saturating_sub(ANCHOR_BYTES))..self.offset].to_owned();
    }

    /// Takes the complete text, and leaves no block open. It starts again only if a whole parse differs.
    pub fn finish(&mut self, text: &str) {
        self.update(text);
        self.finished.extend(pieces::join(self.pieces(self.finished.len())));
        self.finished.append(&mut self.open);
        let whole = parse(text);
        if self.finished != whole {
            self.restart();
            self.finished = whole;
        }
    }

    fn restart(&mut self) {
        *self = Self { restarts: self.restarts + 1, ..Self::default() };
    }

    fn open_pieces(&mut self) -> Option<&mut Vec<Block>> {
        self.cut_blocks.last_mut().filter(|(index, _)| *index == self.finished.len()).map(|(_, pieces)| pieces)
    }

    fn cut_open_block(&mut self, source: &str, written: &str) {
        let [block] = self.open.as_slice() else { return };
        if source.len() <= pieces::long_bytes(block) {
            return;
        }
        let Some(Cut { piece, offset, lead, rest }) = pieces::cut(block, source) else {
            self.retry_bytes = source.len() + source.len() / 8;
            return;
        };
        match self.open_pieces() {
            Some(pieces) => pieces.insert(pieces.len() - 1, piece),
            None => self.cut_blocks.push((self.finished.len(), vec![piece, rest.clone()])),
        }
        self.offset += written_offset(written, offset.saturating_sub(self.lead.len()));
        (self.open, self.lead, self.retry_bytes) = (vec![rest], lead, 0);
    }

    /// Finishes the first `count` open blocks. The first becomes the open piece, if a cut block goes on.
    fn freeze(&mut self, mut count: usize) {
        let mut blocks = std::mem::take(&mut self.open).into_iter();
        if let Some(pieces) = self.open_pieces() {
            pieces.pop();
            pieces.extend(blocks.next());
            if count > 0 {
                count -= 1;
                let whole = pieces::join(pieces);
                self.finished.extend(whole);
            }
        }
        self.finished.extend(blocks.by_ref().take(count));
        self.open = blocks.collect();
    }

    /// The frozen blocks. They only grow in number, until the stream starts again.
    pub fn finished(&self) -> &[Block] {
        &self.finished
    }

    /// The pieces of the block at `index`, if it was cut. It may be the one after the finished blocks.
    pub fn pieces(&self, index: usize) -> &[Block] {
        let found = self.cut_blocks.binary_search_by_key(&index, |(index, _)| *index);
        found.map_or(&[], |place| &self.cut_blocks[place].1)
    }

    /// What follows the finished blocks and any pieces.
    pub fn open(&self) -> &[Block] {
        &self.open
    }

    /// How often the stream has started again.
    pub fn restarts(&self) -> usize {
        self.restarts
    }
}

/// Whether `block`, which `before` ends with, stays as it is however `after` goes on.
fn is_final(block: &Block, before: &str, after: &str) -> bool {
    let after_blank_line = before.lines().next_back().is_some_and(|line| line.trim_matches([' ', '\t']).is_empty());
    let whole_lines_needed = match block {
        // It takes two lines to tell a table from more of a paragraph.
        _ if !after_blank_line => 2,
        // `2` may yet become `2.`, the list's next item.
        Block::List { .. } => 1,
        _ => 0,
    };
    after.matches('\n').take(whole_lines_needed).count() == whole_lines_needed
}
