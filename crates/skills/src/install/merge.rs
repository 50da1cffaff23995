//! Merging a file that was edited here and in its source.

use skilldock_base::diff::merge_lines;
use skilldock_base::text::decode;

const MAX_BYTES: usize = 2 << 20;

pub(super) struct Merged {
    pub bytes: Vec<u8>,
    /// It holds both sides of a conflict, between markers.
    pub has_conflicts: bool,
}

/// By lines, in the encoding and with the line ends of `mine`. None for what is not text.
pub(super) fn merge(base: &str, mine: &[u8], theirs: &[u8]) -> Option<Merged> {
    if base.len().max(mine.len()).max(theirs.len()) > MAX_BYTES {
        return None;
    }
    let (mine, theirs) = (decode(mine), decode(theirs));
    if mine.is_binary() || theirs.is_binary() {
        return None;
    }
    let [base, own, other] = [base, &mine.text, &theirs.text].map(|text| text.replace("\r\n", "\n"));
    let (merged, conflicts) = merge_lines(&base, &own, &other, ["installed", "mine", "source"]);
    let text = if mine.text.contains("\r\n") { merged.replace('\n', "\r\n") } else { merged };
    Some(Merged { bytes: mine.encode_edit(&text).ok()?, has_conflicts: conflicts > 0 })
}
