//! Merging a file that was edited here and in its source.

use similar::TextMerge;
use skilldock_base::text::decode;

const MAX_BYTES: usize = 2 << 20;

pub(super) struct Merged {
    pub bytes: Vec<u8>,
    /// It holds both sides of a conflict, between markers.
    pub has_conflicts: bool,
}

/// By lines, in the encoding and with the line ends of `mine`. None for what is not text.
pub(super) fn merge(base: &str, mine: &[u8], theirs: &[u8]) -> Option<Merged> {
    let (mine, theirs) = [base.len(), mine.len(), theirs.len()]
        .iter()
        .all(|it| *it <= MAX_BYTES)
        .then(|| (decode(mine), decode(theirs)))?;
    if mine.is_binary() || theirs.is_binary() {
        return None;
    }
    let [base, own, other] = [base, &mine.text, &theirs.text].map(|text| text.replace("\r\n", "\n"));
    let mut merge = TextMerge::from_lines(&base, &own, &other);
    merge.labels("installed", "mine", "source");
    let text = if mine.text.contains("\r\n") { merge.to_string().replace('\n', "\r\n") } else { merge.to_string() };
    Some(Merged { bytes: mine.encode_edit(&text).ok()?, has_conflicts: merge.conflict_count() > 0 })
}
