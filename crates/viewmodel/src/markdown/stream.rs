//! Parsing a text that is still growing.

use super::Block;
use super::parse::located_blocks;

/// How much of the finished text is compared to notice that the text was replaced.
const ANCHOR_BYTES: usize = 256;

/// Freezes the blocks that more text can no longer change, and parses only what follows them.
///
/// The blocks equal those of a whole parse, unless a reference link and its definition lie in different blocks.
#[derive(Debug, Default)]
pub struct Stream {
    finished: Vec<Block>,
    open: Vec<Block>,
    /// Where the text of the open blocks starts.
    offset: usize,
    /// The text just before `offset`.
    anchor: String,
    restarts: usize,
}

impl Stream {
    /// Takes the whole text so far. One that does not continue the last starts the stream again.
    pub fn update(&mut self, text: &str) {
        if text.get(self.offset - self.anchor.len()..self.offset) != Some(&self.anchor) {
            *self = Self { restarts: self.restarts + 1, ..Self::default() };
        }
        let tail = &text[self.offset..];
        let blocks = located_blocks(tail);
        let line_start = |index: usize| tail[..blocks[index].0].rfind('\n').map_or(0, |newline| newline + 1);
        let cut = (1..blocks.len()).rev().map(|index| (index, line_start(index))).find(|&(index, start)| {
            start > blocks[index - 1].0 && is_final(&blocks[index - 1].1, &tail[..start], &tail[start..])
        });
        let (frozen, length) = cut.unwrap_or_default();
        let mut blocks = blocks.into_iter().map(|(_, block)| block);
        self.finished.extend(blocks.by_ref().take(frozen));
        self.open = blocks.collect();
        self.offset += length;
        self.anchor = text[text.floor_char_boundary(self.offset.saturating_sub(ANCHOR_BYTES))..self.offset].to_owned();
    }

    /// These only grow in number, until the stream starts again.
    pub fn finished(&self) -> &[Block] {
        &self.finished
    }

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
