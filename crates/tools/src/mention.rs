use std::io::Read;
use std::path::Path;

use skilldock_protocol::limits::MAX_IMAGE_BYTES;

use crate::{Access, CheckedPath, Permissions, Workspace};

/// The content of a file that a message names with `@`. None if it is too large to go with a message.
pub fn read_mentioned_file(workspace: &Workspace, path: &str) -> Result<Option<Vec<u8>>, String> {
    let checked = Permissions::new(workspace).locate(Path::new(path), Access::Read)?;
    let mut bytes = Vec::new();
    let read = checked.open_file().and_then(|file| file.take(MAX_IMAGE_BYTES as u64 + 1).read_to_end(&mut bytes));
    Ok((read.map_err(|error| checked.explain(&error))? <= MAX_IMAGE_BYTES).then_some(bytes))
}

/// Those of `paths` that are files to attach with no more consent than their name in a text, which may be pasted.
pub fn attachable_files(workspace: &Workspace, mut paths: Vec<String>) -> Vec<String> {
    let permissions = Permissions::new(workspace);
    let is_open = |checked: CheckedPath| !checked.is_secret && checked.open_file().is_ok();
    paths.retain(|path| permissions.locate(Path::new(path), Access::Read).is_ok_and(is_open));
    paths
}
