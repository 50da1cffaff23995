//! A change to one file, from the diff that the person sees to the write.

use std::io::{self, ErrorKind, Read};
use std::path::Path;

use cap_std::fs::Metadata;
use skilldock_agent::ToolOutput;
use skilldock_base::diff::file_diff;
use skilldock_base::text::{Decoded, decode};

use super::SeenFiles;
use super::seen::{Knowledge, seen_file};
use crate::{Access, CheckedPath, Permissions};

pub(super) const MAX_FILE_BYTES: usize = 2 * 1024 * 1024;

pub(crate) struct Change {
    pub checked: CheckedPath,
    pub diff: String,
    before: Option<Vec<u8>>,
    after: Vec<u8>,
    /// Whether the model knew all that the file held, and so knows what it holds afterwards.
    is_known: bool,
}

/// A file as a change finds it.
pub(super) struct Existing<'a> {
    pub text: &'a str,
    pub knowledge: Knowledge,
}

impl Change {
    /// `rewrite` gets the file, if there is one. The new text is written in the same encoding.
    pub(super) fn plan(
        permissions: &Permissions,
        seen: &SeenFiles,
        path: &Path,
        rewrite: impl FnOnce(&CheckedPath, Option<Existing>) -> Result<String, String>,
    ) -> Result<Self, String> {
        let checked = permissions.locate(path, Access::Write)?;
        let before = current(&checked).map_err(|error| checked.explain(&error))?.map(|(bytes, _)| bytes);
        let old = before.as_deref().map(decode);
        if old.as_ref().is_some_and(Decoded::is_binary) {
            return Err(checked.explain(&io::Error::other("it is binary, not text")));
        }
        let old_text = old.as_ref().map(|old| &*old.text);
        let existing = old_text.map(|text| Existing { text, knowledge: seen.knowledge(&checked.real, text) });
        let is_known = existing.as_ref().is_none_or(|it| it.text.is_empty() || it.knowledge == Knowledge::Current);
        // Whether a text is in it, or is all of it, would give a secret away bit by bit.
        if checked.is_secret && !is_known {
            return Err(format!("`{}` usually holds secrets. Read it first, which asks the user.", checked.shown));
        }
        let new_text = rewrite(&checked, existing)?;
        check_size(new_text.len())?;
        let diff = file_diff(&checked.shown, old_text, &new_text);
        let after = match &old {
            // A model may repeat the mark that it expects a file to have.
            Some(old) if old.encoding().has_bom => old.encode_edit(new_text.trim_start_matches('\u{feff}')),
            Some(old) => old.encode_edit(&new_text),
            None => Ok(new_text.into_bytes()),
        };
        let after = after.map_err(|error| format!("`{}` was not changed. {error}", checked.shown))?;
        Ok(Self { checked, diff, before, after, is_known })
    }

    pub fn changes_nothing(&self) -> bool {
        self.before.as_ref() == Some(&self.after)
    }

    pub fn apply(self) -> Result<ToolOutput, String> {
        let Self { checked, diff, before, after, is_known } = self;
        let (bytes, metadata) = current(&checked).map_err(|error| checked.explain(&error))?.unzip();
        if bytes != before {
            let shown = &checked.shown;
            return Err(format!("`{shown}` changed while this call waited, so nothing was written. Read it again."));
        }
        checked.replace(&after, metadata.as_ref()).map_err(|error| checked.explain(&error))?;
        let text = format!("{} `{}`.", if before.is_some() { "Changed" } else { "Created" }, checked.shown);
        let seen = is_known.then(|| seen_file(&checked.real, &decode(&after).text));
        Ok(ToolOutput { diff: Some(diff), seen, ..ToolOutput::success(text) })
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

fn current(checked: &CheckedPath) -> io::Result<Option<(Vec<u8>, Metadata)>> {
    let file = match checked.open_file() {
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
    Ok(Some((bytes, metadata)))
}
