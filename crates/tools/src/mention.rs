use std::io::Read;
use std::path::Path;

use skilldock_protocol::limits::MAX_IMAGE_BYTES;

use crate::{Access, Permissions, Workspace};

/// The content of a file that a message names with `@`.
pub fn read_mentioned_file(workspace: &Workspace, path: &str) -> Result<Vec<u8>, String> {
    let checked = Permissions::new(workspace).locate(Path::new(path), Access::Read)?;
    let mut bytes = Vec::new();
    let read = checked.open_file().and_then(|file| file.take(MAX_IMAGE_BYTES as u64 + 1).read_to_end(&mut bytes));
    if read.map_err(|error| checked.explain(&error))? > MAX_IMAGE_BYTES {
        return Err(format!("`{path}` is over {} MB.", MAX_IMAGE_BYTES >> 20));
    }
    Ok(bytes)
}
