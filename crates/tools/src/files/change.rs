//! A change to one file, from the diff that the person sees to the write.

use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::time::Duration;

use cap_std::fs::Metadata;
use similar::TextDiff;
use skilldock_agent::ToolOutput;

use crate::{Access, Permissions, Place};

const MAX_FILE_BYTES: usize = 2 * 1024 * 1024;
/// After this long a diff settles for being correct rather than short.
const DIFF_EFFORT: Duration = Duration::from_secs(1);
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub(crate) struct Change {
    pub place: Place,
    pub diff: String,
    before: Option<String>,
    after: String,
}

impl Change {
    /// `rewrite` gets the text of the file, if there is one, without its byte order mark.
    pub(super) fn plan(
        permissions: &Permissions,
        path: &Path,
        rewrite: impl FnOnce(Option<&str>) -> Result<String, String>,
    ) -> Result<Self, String> {
        let place = permissions.locate(path, Access::Write)?;
        let before = current(&place).map_err(|error| place.explain(&error))?.map(|(text, _)| text);
        let old_text = before.as_deref().map(|text| text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text));
        let new_text = rewrite(old_text)?;
        check_size(new_text.len())?;
        let old_name = if before.is_some() { &place.shown } else { "/dev/null" };
        let diff = TextDiff::configure()
            .timeout(DIFF_EFFORT)
            .diff_lines(old_text.unwrap_or_default(), new_text.as_str())
            .unified_diff()
            .header(&old_name.escape_debug().to_string(), &place.shown.escape_debug().to_string())
            .to_string();
        let has_mark = |text: &str| text.starts_with(BYTE_ORDER_MARK);
        let mark = if before.as_deref().is_some_and(has_mark) && !has_mark(&new_text) { BYTE_ORDER_MARK } else { "" };
        Ok(Self { after: format!("{mark}{new_text}"), place, diff, before })
    }

    pub fn changes_nothing(&self) -> bool {
        self.before.as_ref() == Some(&self.after)
    }

    pub fn apply(self) -> Result<ToolOutput, String> {
        let Self { place, diff, before, after } = self;
        let (text, metadata) = current(&place).map_err(|error| place.explain(&error))?.unzip();
        if text != before {
            let shown = &place.shown;
            return Err(format!("`{shown}` changed while this call waited, so nothing was written. Read it again."));
        }
        place.replace(after.as_bytes(), metadata.as_ref()).map_err(|error| place.explain(&error))?;
        let text = format!("{} `{}`.", if before.is_some() { "Changed" } else { "Created" }, place.shown);
        Ok(ToolOutput { ok: true, text, diff: Some(diff), ..ToolOutput::default() })
    }
}

pub(super) fn check_size(bytes: usize) -> Result<(), String> {
    if bytes > MAX_FILE_BYTES {
        return Err(format!("The file would be over {} MB.", MAX_FILE_BYTES >> 20));
    }
    Ok(())
}

/// Gives `text` CRLF line ends if most lines of `file` have them.
pub(super) fn with_line_ends_of(file: &str, text: &str) -> String {
    if file.matches("\r\n").count() * 2 > file.matches('\n').count() {
        return text.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    text.to_owned()
}

fn current(place: &Place) -> io::Result<Option<(String, Metadata)>> {
    let file = match place.open_file() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        opened => opened?,
    };
    let metadata = file.metadata()?;
    if metadata.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    let mut bytes = Vec::new();
    if file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)? > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("it is over {} MB", MAX_FILE_BYTES >> 20)));
    }
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    Ok(Some((text.ok_or_else(|| io::Error::other("it is not UTF-8 text"))?, metadata)))
}
