//! Finds the frontmatter between its two `---` lines.

use super::split_key;
use crate::finding::{Finding, FindingKind, Position};

pub(super) struct Block<'a> {
    pub yaml: &'a str,
    pub first_line: usize,
    /// The offset of the closing fence.
    pub end: usize,
    pub warnings: Vec<Finding>,
}

pub(super) fn find(text: &str) -> Result<Block<'_>, Finding> {
    if text.trim_start().is_empty() {
        return Err(Finding::error(FindingKind::NoFrontmatter, "The file is empty."));
    }
    let rest = skip_banner(text);
    let banner = &text[..text.len() - rest.len()];
    let (opening, inside) = rest.split_once('\n').unwrap_or((rest, ""));
    // Beneath a heading, dashes with prose after them are a rule in the body.
    let is_rule = !banner.trim().is_empty() && split_key(skip_banner(inside)).is_none();
    if !is_dashes(opening) || is_rule {
        let message = "The file has no frontmatter. Start it with a name and a description \
                       between two lines of ---.";
        return Err(Finding::error(FindingKind::NoFrontmatter, message).at(Position::line(1)));
    }

    let opening_line = banner.matches('\n').count() + 1;
    let mut warnings = Vec::new();
    if !banner.is_empty() {
        let message = "The frontmatter is not at the very start of the file, where other tools \
                       look for it.";
        warnings.push(Finding::warning(FindingKind::TextBeforeFrontmatter, message).at(Position::line(1)));
    }
    warnings.extend(odd_fence(opening, opening_line));

    let mut length = 0;
    for (line, number) in inside.split_inclusive('\n').zip(opening_line + 1..) {
        if is_dashes(line) || line.trim_end() == "..." {
            warnings.extend(odd_fence(line, number));
            return Ok(Block {
                yaml: &inside[..length],
                first_line: opening_line + 1,
                end: text.len() - inside.len() + length,
                warnings,
            });
        }
        length += line.len();
    }
    let message = "The frontmatter is never closed. End it with a line of ---.";
    Err(Finding::error(FindingKind::Fence, message).at(Position::line(opening_line)))
}

/// Passes over blank lines, HTML comments and `#` lines.
fn skip_banner(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let end = match text {
            _ if text.starts_with("<!--") => "-->",
            _ if text.starts_with('#') => "\n",
            _ => return text,
        };
        match text.split_once(end) {
            Some((_, rest)) => text = rest,
            None => return text,
        }
    }
}

fn is_dashes(line: &str) -> bool {
    line.starts_with("---") && line.trim_start_matches('-').trim().is_empty()
}

fn odd_fence(line: &str, number: usize) -> Option<Finding> {
    (line.trim_end() != "---").then(|| {
        let message = "Other tools expect exactly --- around the frontmatter.";
        Finding::warning(FindingKind::Fence, message).at(Position::line(number))
    })
}
