//! Paths, sizes and links as the file browser and the image viewer show them.

use skilldock_protocol::{EntryKind, FOLDER_PAGE_ENTRIES, FolderEntry, SessionId};

use crate::applets::{href, viewer_href};

/// The address of the file browser on a folder.
pub fn folder_href(path: &str) -> String {
    href("file-browser", &[("path", path)])
}

/// The address that opens an entry, or None if nothing can show it.
pub fn entry_href(folder: &str, entry: &FolderEntry) -> Option<String> {
    match entry.kind {
        _ if entry.is_garbled => None,
        EntryKind::Folder => Some(folder_href(&join(folder, &entry.name))),
        EntryKind::File => Some(viewer_href(&join(folder, &entry.name))),
        EntryKind::BrokenLink | EntryKind::Special => None,
    }
}

/// The editor's link for a name, which may lead through folders that the first save makes.
pub fn new_file_href(folder: &str, name: &str) -> Result<String, &'static str> {
    let name = name.trim();
    if name.is_empty() {
        return Err("Give the file a name.");
    }
    if name.split('/').any(|part| matches!(part, "" | "." | "..")) {
        return Err("Give a name within this folder, such as notes.md or docs/notes.md.");
    }
    Ok(href("text-editor", &[("file", &join(folder, name))]))
}

/// The address of an image's bytes. `version` makes the browser load a changed file again.
pub fn image_src(session_id: &SessionId, path: &str, version: &str) -> String {
    format!("/api/sessions/{session_id}/image?path={}&v={version}", encoded(path))
}

/// The address that downloads a file.
pub fn download_href(session_id: &SessionId, path: &str) -> String {
    format!("/api/sessions/{session_id}/file?path={}", encoded(path))
}

/// A text as one value in an address or a header.
pub fn encoded(text: &str) -> String {
    const ENCODED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
    percent_encoding::utf8_percent_encode(text, ENCODED).to_string()
}

fn join(folder: &str, name: &str) -> String {
    format!("{}/{name}", folder.trim_end_matches('/'))
}

/// The folder of a path, and its last name.
pub fn split(path: &str) -> (&str, &str) {
    match path.trim_end_matches('/').rsplit_once('/') {
        Some(("", name)) => ("/", name),
        Some(parts) => parts,
        None if path.starts_with('/') => ("/", "/"),
        None => (".", path),
    }
}

/// The name and the path of each folder from the root down to `folder`.
pub fn breadcrumbs(folder: &str) -> Vec<(String, String)> {
    let mut path = if folder.starts_with('/') { "/" } else { "." }.to_owned();
    let mut crumbs = vec![(path.clone(), path.clone())];
    for name in folder.split('/').filter(|name| !matches!(*name, "" | ".")) {
        path = join(&path, name);
        crumbs.push((name.to_owned(), path.clone()));
    }
    crumbs
}

/// Where the page starts that has rows to spare on both sides of those in sight.
pub fn page_offset(top_row: usize) -> usize {
    const STEP: usize = FOLDER_PAGE_ENTRIES / 4;
    (top_row / STEP).saturating_sub(1) * STEP
}

/// A size in words: `812 B`, `1.5 KB`, `240 MB`.
pub fn size(bytes: u64) -> String {
    let (mut tenths, mut unit) = (bytes.saturating_mul(10), "B");
    for larger in ["KB", "MB", "GB", "TB"] {
        if tenths < 9995 {
            break;
        }
        (tenths, unit) = (tenths.saturating_add(512) / 1024, larger);
    }
    if tenths >= 100 || unit == "B" {
        format!("{} {unit}", (tenths + 5) / 10)
    } else {
        format!("{}.{} {unit}", tenths / 10, tenths % 10)
    }
}
