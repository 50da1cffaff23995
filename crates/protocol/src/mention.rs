//! Finding `$skill` and `@file` in a text. A name with spaces stands in quotes: `@"my notes.txt"`.

/// These may stand before a mention, as a space may.
const OPENERS: &str = "([{\"'“‘";
/// These may follow a name without being part of it.
const CLOSERS: &str = ".,;:!?)]}\"'”’…";
/// With fewer backticks, code that is never closed ends with its line.
const FENCE_TICKS: usize = 3;

/// What a mention names: `$skill` or `@file`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum MentionKind {
    Skill,
    File,
}

/// A `$skill` or an `@file` in a text. Offsets count bytes.
pub struct Mention<'a> {
    pub kind: MentionKind,
    pub name: &'a str,
    start: usize,
    name_start: usize,
    /// After the name and its closing quote.
    end: usize,
    /// The last place at which the caret is still typing the name.
    typing_end: usize,
}

impl<'a> Mention<'a> {
    fn at(text: &'a str, start: usize, kind: MentionKind) -> Self {
        let rest = &text[start + 1..];
        let until = |text: &'a str, ends: fn(char) -> bool| text.split(ends).next().unwrap_or_default();
        if let Some(quoted) = rest.strip_prefix('"') {
            let name = until(quoted, |letter| matches!(letter, '"' | '\n'));
            let typing_end = start + 2 + name.len();
            // Without its closing quote, nothing tells the name from the rest of the line.
            let is_closed = text[typing_end..].starts_with('"');
            let (name, end) = if is_closed { (name, typing_end + 1) } else { ("", start + 2) };
            return Self { kind, name, start, name_start: start + 2, end, typing_end };
        }
        let word = until(rest, |letter| letter.is_whitespace() || letter == '`');
        let name = word.trim_end_matches(|letter| CLOSERS.contains(letter));
        let name_start = start + 1;
        Self { kind, name, start, name_start, end: name_start + name.len(), typing_end: name_start + word.len() }
    }
}

/// Every mention that starts a word and lies outside backticks.
pub fn mentions(text: &str) -> Vec<Mention<'_>> {
    let mut found = Vec::new();
    let (mut offset, mut open_ticks) = (0, 0);
    let starts_word = |offset: usize| {
        text[..offset].chars().next_back().is_none_or(|before| before.is_whitespace() || OPENERS.contains(before))
    };
    while let Some(&byte) = text.as_bytes().get(offset) {
        let mut next = offset + 1;
        match byte {
            b'`' => {
                let ticks = text[offset..].bytes().take_while(|&byte| byte == b'`').count();
                next = offset + ticks;
                if open_ticks == 0 {
                    open_ticks = ticks;
                } else if open_ticks == ticks {
                    open_ticks = 0;
                }
            }
            b'\n' if open_ticks < FENCE_TICKS => open_ticks = 0,
            b'$' | b'@' if open_ticks == 0 && starts_word(offset) => {
                let mention =
                    Mention::at(text, offset, if byte == b'$' { MentionKind::Skill } else { MentionKind::File });
                next = mention.end;
                found.push(mention);
            }
            _ => {}
        }
        offset = next;
    }
    found
}

/// The mention at the caret. Offsets count UTF-16 units, as a browser's do.
#[derive(Debug, Clone, PartialEq)]
pub struct ActiveMention {
    pub kind: MentionKind,
    /// The name as far as the caret.
    pub query: String,
    pub start: u32,
    end: u32,
    followed_by: Option<char>,
}

/// Text to put in place of a range of UTF-16 units.
#[derive(Debug, Clone, PartialEq)]
pub struct Replacement {
    pub start: u32,
    pub end: u32,
    pub text: String,
}

impl ActiveMention {
    pub fn at(text: &str, caret: u32) -> Option<Self> {
        let mut units = 0;
        let after_caret = text.char_indices().find(|(_, letter)| {
            units += letter.len_utf16() as u32;
            units > caret
        });
        let caret = after_caret.map_or(text.len(), |(offset, _)| offset);
        let mention =
            mentions(text).into_iter().rfind(|mention| (mention.name_start..=mention.typing_end).contains(&caret))?;
        let end = mention.end.max(caret);
        let in_units = |offset: usize| text[..offset].encode_utf16().count() as u32;
        Some(Self {
            kind: mention.kind,
            query: text[mention.name_start..caret].to_owned(),
            start: in_units(mention.start),
            end: in_units(end),
            followed_by: text[end..].chars().next(),
        })
    }

    /// Writes the mention out as `name`, with a space after it unless punctuation follows.
    pub fn complete(&self, name: &str) -> Replacement {
        let sign = if self.kind == MentionKind::Skill { '$' } else { '@' };
        let bare = format!("{sign}{name}");
        let mut text = if Mention::at(&bare, 0, self.kind).name == name { bare } else { format!("{sign}\"{name}\"") };
        if self.followed_by.is_none_or(|next| !CLOSERS.contains(next)) {
            text.push(' ');
        }
        Replacement { start: self.start, end: self.end + u32::from(self.followed_by == Some(' ')), text }
    }
}
