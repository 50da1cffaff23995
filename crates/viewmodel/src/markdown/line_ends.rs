//! The parser is given LF alone, since it reads CRLF and CR differently in code, in HTML and after a fence.

use std::borrow::Cow;

pub(super) fn to_lf(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}

/// Where `offset` of `to_lf(text)` lies in `text`.
pub(super) fn written_offset(text: &str, offset: usize) -> usize {
    let pairs = text.match_indices("\r\n").enumerate();
    offset + pairs.take_while(|(dropped, (place, _))| place - dropped < offset).count()
}
