//! A page of a folder. Every name is read, but only the page is sorted and asked for its sizes.

use std::cmp::Ordering;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::UNIX_EPOCH;

use cap_std::fs::{Dir, FileType};
use skilldock_base::permissions::{Access, CheckedPath, Permissions};
use skilldock_protocol::{ApiError, EntryKind, ErrorCode, FOLDER_PAGE_ENTRIES, FolderEntry, FolderPage, FolderQuery};

struct Found {
    name: OsString,
    lower_name: String,
    kind: EntryKind,
    is_link: bool,
}

/// Lists one page of a folder.
pub fn list_folder(permissions: &Permissions, query: &FolderQuery) -> Result<FolderPage, ApiError> {
    let mut checked = locate(permissions, Path::new(&query.path))?;
    let mut named_file = None;
    if checked.real.is_file()
        && let Some(parent) = checked.real.parent()
    {
        named_file = checked.real.file_name().map(OsString::from);
        checked = locate(permissions, parent)?;
    }
    let fail = |error| failure(&checked, &error);
    let folder = checked.open_folder().map_err(fail)?;
    let filter = query.filter.to_lowercase();
    let words: Vec<&str> = filter.split_whitespace().collect();
    let may_hold_private = permissions.touches_private(&checked.real);

    let (mut found, mut hidden) = (Vec::new(), 0);
    for entry in folder.entries().map_err(fail)? {
        let entry = entry.map_err(fail)?;
        let name = entry.file_name();
        let lower_name = name.to_string_lossy().to_lowercase();
        if !words.iter().all(|word| lower_name.contains(word))
            || (may_hold_private && permissions.is_private(&checked.real.join(&name)))
        {
            continue;
        }
        // Some file systems give no type with the name. An entry that has none even now was just removed.
        let listed_type = entry.file_type().ok().filter(|listed| *listed != FileType::unknown());
        let Some(file_type) = listed_type.or_else(|| Some(entry.metadata().ok()?.file_type())) else { continue };
        let is_link = file_type.is_symlink();
        let kind = match is_link.then(|| checked.real.join(&name).canonicalize()) {
            None => kind_of(file_type.is_dir(), file_type.is_file()),
            Some(Ok(target)) if permissions.is_private(&target) => continue,
            Some(Ok(target)) => kind_of(target.is_dir(), target.is_file()),
            Some(Err(_)) => EntryKind::BrokenLink,
        };
        if lower_name.starts_with('.') && !query.show_hidden && named_file.as_ref() != Some(&name) {
            hidden += 1;
        } else {
            found.push(Found { name, lower_name, kind, is_link });
        }
    }

    let named = named_file.and_then(|name| found.iter().find(|entry| entry.name == name));
    let named = named.map(|named| found.iter().filter(|entry| order(entry, named).is_lt()).count());
    let (total, offset) = (found.len(), query.offset.min(found.len()));
    let entries =
        page(&mut found, offset).iter().map(|entry| describe(permissions, &checked, &folder, entry)).collect();
    // A folder whose own name is not UTF-8 can be reached only by the link that led here.
    let folder = checked.real.to_str().unwrap_or(&query.path).to_owned();
    Ok(FolderPage { folder, total, hidden, offset, entries, named })
}

pub(crate) fn locate(permissions: &Permissions, path: &Path) -> Result<CheckedPath, ApiError> {
    permissions.locate(path, Access::Read).map_err(|reason| ApiError::new(ErrorCode::Forbidden, reason))
}

pub(crate) fn failure(checked: &CheckedPath, error: &io::Error) -> ApiError {
    let code = match error.kind() {
        ErrorKind::NotFound => ErrorCode::NotFound,
        ErrorKind::PermissionDenied => ErrorCode::Forbidden,
        _ => ErrorCode::InvalidRequest,
    };
    ApiError::new(code, checked.explain(error))
}

fn kind_of(is_folder: bool, is_file: bool) -> EntryKind {
    match (is_folder, is_file) {
        (true, _) => EntryKind::Folder,
        (_, true) => EntryKind::File,
        _ => EntryKind::Special,
    }
}

fn order(left: &Found, right: &Found) -> Ordering {
    (left.kind != EntryKind::Folder)
        .cmp(&(right.kind != EntryKind::Folder))
        .then_with(|| natord::compare(&left.lower_name, &right.lower_name))
        .then_with(|| left.name.cmp(&right.name))
}

/// What would be at `offset` if all were sorted.
fn page(found: &mut [Found], offset: usize) -> &[Found] {
    if 0 < offset && offset < found.len() {
        found.select_nth_unstable_by(offset, order);
    }
    let mut rest = &mut found[offset..];
    if rest.len() > FOLDER_PAGE_ENTRIES {
        rest = rest.select_nth_unstable_by(FOLDER_PAGE_ENTRIES, order).0;
    }
    rest.sort_unstable_by(order);
    rest
}

fn describe(permissions: &Permissions, checked: &CheckedPath, folder: &Dir, found: &Found) -> FolderEntry {
    let metadata = match (found.is_link, found.kind) {
        // A target outside the permitted folders keeps its size and time to itself.
        (true, EntryKind::File) => locate(permissions, &checked.real.join(&found.name))
            .ok()
            .and_then(|target| target.open_file().ok()?.metadata().ok()),
        _ => folder.symlink_metadata(&found.name).ok(),
    };
    let modified = metadata.as_ref().and_then(|data| data.modified().ok()?.into_std().duration_since(UNIX_EPOCH).ok());
    let link_target = found.is_link.then(|| folder.read_link_contents(&found.name).unwrap_or_default());
    FolderEntry {
        name: found.name.to_string_lossy().into_owned(),
        is_garbled: found.name.to_str().is_none(),
        kind: found.kind,
        link_target: link_target.map(|target| target.display().to_string()),
        bytes: metadata.filter(|data| data.is_file()).map(|data| data.len()),
        modified_ms: modified.map(|since| since.as_millis() as u64),
    }
}
