//! From pulldown-cmark's events to the tree.

use std::iter::Peekable;

use pulldown_cmark::{Alignment, CodeBlockKind, Event, OffsetIter, Options, Parser, Tag};

use super::marks::{Marked, is_explicit, unmarked};
use super::{Align, Block, Cell, Inline, MAX_DEPTH, links};
use crate::applets::preview_href;

/// The top-level blocks, each with the offset at which it starts.
pub(super) fn located_blocks(text: &str) -> Vec<(usize, Block)> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH;
    let marked = Marked::new(text);
    let events = Parser::new_ext(&marked.text, options).into_offset_iter().peekable();
    let mut reader = Reader { text: &marked.text, events };
    let mut blocks = Vec::new();
    while let Some(start) = reader.events.peek().map(|(_, range)| range.start) {
        blocks.extend(reader.block(0).map(|block| (marked.written_offset(start), block)));
    }
    blocks
}

struct Reader<'a> {
    text: &'a str,
    events: Peekable<OffsetIter<'a>>,
}

/// Whether what stands between two dollar signs is only the text between two prices or variables, as in `$5-$10`.
fn is_prose(source: &str, after: &str) -> bool {
    let starts_amount = source.starts_with(|first: char| first.is_ascii_digit());
    let is_formula = source.contains(['\\', '^', '_', '=', '+', '<', '>'])
        || !source.contains([' ', '*', '\n']) && source.is_ascii();
    after.starts_with(|next: char| next.is_ascii_alphanumeric() || next == '{') || starts_amount && !is_formula
}

fn is_inline(event: &Event) -> bool {
    match event {
        Event::Start(tag) => {
            matches!(tag, Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Link { .. } | Tag::Image { .. })
        }
        Event::End(_) | Event::Rule => false,
        _ => true,
    }
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Option<Event<'a>> {
        self.events.next().map(|(event, _)| event)
    }

    /// The next block, or nothing at the end of the enclosing element, which is then consumed.
    fn block(&mut self, depth: usize) -> Option<Block> {
        if is_inline(&self.events.peek()?.0) {
            return Some(Block::Bare(self.inlines(depth, false)));
        }
        let tag = match self.next()? {
            Event::Start(tag) => tag,
            Event::Rule => return Some(Block::Rule),
            _ => return None,
        };
        Some(match tag {
            Tag::Paragraph => Block::Paragraph(self.content(depth, false)),
            Tag::Heading { level, .. } => Block::Heading { level: level as u8, content: self.content(depth, false) },
            Tag::CodeBlock(kind) => {
                let info = if let CodeBlockKind::Fenced(info) = &kind { info } else { "" };
                let language = unmarked(info).split([' ', '\t', ',', ':', '{']).next().unwrap_or_default().to_owned();
                let mut code = self.text();
                code.truncate(code.strip_suffix('\n').unwrap_or(&code).len());
                Block::Code { language, code }
            }
            Tag::BlockQuote(_) if depth < MAX_DEPTH => Block::Quote(self.blocks(depth + 1)),
            Tag::List(start) if depth < MAX_DEPTH => {
                Block::List { start, items: self.children(|reader| reader.blocks(depth + 1)) }
            }
            Tag::Table(alignments) => self.table(&alignments, depth),
            _ => {
                let text = self.text();
                let lines = text.trim().lines().flat_map(|line| [Inline::Break, Inline::Text(line.to_owned())]);
                Block::Paragraph(lines.skip(1).collect())
            }
        })
    }

    fn blocks(&mut self, depth: usize) -> Vec<Block> {
        std::iter::from_fn(|| self.block(depth)).collect()
    }

    /// Reads each child of a list, table or row with `read`, which must consume the child's end.
    fn children<T>(&mut self, mut read: impl FnMut(&mut Self) -> T) -> Vec<T> {
        std::iter::from_fn(|| matches!(self.next(), Some(Event::Start(_))).then(|| read(self))).collect()
    }

    fn table(&mut self, alignments: &[Alignment], depth: usize) -> Block {
        let align = |alignment: &Alignment| match alignment {
            Alignment::None | Alignment::Left => Align::Start,
            Alignment::Center => Align::Center,
            Alignment::Right => Align::End,
        };
        let rows: Vec<Vec<Cell>> = self.children(|row| row.children(|cell| cell.content(depth, false)));
        let mut rows = rows.into_iter();
        let head = rows.next().unwrap_or_default();
        Block::Table { columns: alignments.iter().map(align).collect(), head, rows: rows.collect() }
    }

    /// The rest of the current element as plain text, without recursion.
    fn text(&mut self) -> String {
        let mut text = String::new();
        let mut open = 1_usize;
        while open > 0 {
            match self.next() {
                Some(Event::Start(_)) => open += 1,
                Some(Event::End(_)) => open -= 1,
                Some(Event::Text(part) | Event::Code(part) | Event::Html(part) | Event::InlineHtml(part)) => {
                    text.push_str(&part);
                }
                Some(Event::InlineMath(part) | Event::DisplayMath(part)) => text.extend(["$", &part, "$"]),
                Some(_) => text.push('\n'),
                None => break,
            }
            // Flattened blocks must not run into each other.
            let block_follows = matches!(self.events.peek(), Some((next @ Event::Start(_), _)) if !is_inline(next));
            if open > 0 && block_follows && !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            }
        }
        unmarked(&text)
    }

    /// The inline content of the current element, whose end is consumed.
    fn content(&mut self, depth: usize, in_link: bool) -> Vec<Inline> {
        let inlines = self.inlines(depth, in_link);
        self.next();
        inlines
    }

    fn inlines(&mut self, depth: usize, in_link: bool) -> Vec<Inline> {
        let mut inlines = Vec::new();
        // The parser splits text at every character that might have been markup.
        let mut run = String::new();
        let flush = |run: &mut String, inlines: &mut Vec<Inline>| match unmarked(&std::mem::take(run)) {
            text if text.is_empty() => {}
            text if in_link => inlines.push(Inline::Text(text)),
            text => links::push_text(&text, inlines),
        };
        while let Some((event, place)) = self.events.next_if(|(event, _)| is_inline(event)) {
            let is_no_math = match &event {
                Event::InlineMath(source) => !is_explicit(source) && is_prose(source, &self.text[place.end..]),
                // As in a restaurant's `$$ to $$$`.
                Event::DisplayMath(_) => self.text[place.end..].starts_with('$'),
                _ => false,
            };
            if is_no_math {
                run.push_str(&self.text[place]);
                continue;
            }
            if let Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) = &event {
                run.push_str(text);
                continue;
            }
            flush(&mut run, &mut inlines);
            match event {
                Event::Code(code) => inlines.push(Inline::Code(unmarked(&code))),
                Event::InlineMath(source) => inlines.push(Inline::Math { source: unmarked(&source), is_block: false }),
                Event::DisplayMath(source) => inlines.push(Inline::Math { source: unmarked(&source), is_block: true }),
                Event::TaskListMarker(done) => inlines.push(Inline::Task { done }),
                Event::Start(tag) => inlines.extend(self.span(tag, depth + 1, in_link)),
                // In a chat, a line ends where its writer ended it.
                _ => inlines.push(Inline::Break),
            }
        }
        flush(&mut run, &mut inlines);
        inlines
    }

    fn span(&mut self, tag: Tag, depth: usize, in_link: bool) -> Vec<Inline> {
        let link = |href: String, mut content: Vec<Inline>| {
            let href = unmarked(&href);
            if content.is_empty() {
                content.push(Inline::Text(href.clone()));
            }
            let href = links::local_file(&href).map_or(href, |path| preview_href(&path));
            if !in_link && links::is_allowed(&href) { vec![links::link(&href, content)] } else { content }
        };
        match tag {
            _ if depth > MAX_DEPTH => vec![Inline::Text(self.text())],
            Tag::Strong => vec![Inline::Strong(self.content(depth, in_link))],
            Tag::Strikethrough => vec![Inline::Strikethrough(self.content(depth, in_link))],
            Tag::Link { link_type: pulldown_cmark::LinkType::Email, dest_url, .. } => {
                link(format!("mailto:{dest_url}"), self.content(depth, true))
            }
            Tag::Image { dest_url, .. } if let Some(path) = links::local_file(&unmarked(&dest_url)) => {
                vec![Inline::LocalImage { path, alt: self.text() }]
            }
            Tag::Image { dest_url, .. } if links::is_same_origin(&dest_url) => {
                vec![Inline::Image { src: dest_url.into_string(), alt: self.text() }]
            }
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                link(dest_url.into_string(), self.content(depth, true))
            }
            _ => vec![Inline::Emphasis(self.content(depth, in_link))],
        }
    }
}
