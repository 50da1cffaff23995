use std::io::Read;
use std::path::{Path, PathBuf};

use skilldock_protocol::limits::MAX_IMAGE_BYTES;

use crate::permission::{Access, Permissions};

/// Where a session's tools work, and what is kept from them.
#[derive(Debug, Clone)]
pub struct Workspace {
    pub working_dir: PathBuf,
    /// In the data folder. It is made when first needed.
    pub scratch_dir: PathBuf,
    /// These may be read, but not changed.
    pub skill_folders: Vec<PathBuf>,
    /// The config, the data folder and key files. They need not exist.
    pub private_paths: Vec<PathBuf>,
    /// Variables that the config names as holding keys.
    pub secret_variables: Vec<String>,
}

/// The content of a file that a message names with `@`.
pub fn read_mentioned_file(workspace: &Workspace, path: &str) -> Result<Vec<u8>, String> {
    let place = Permissions::new(workspace).locate(Path::new(path), Access::Read)?;
    let mut bytes = Vec::new();
    let read = place.open_file().and_then(|file| file.take(MAX_IMAGE_BYTES as u64 + 1).read_to_end(&mut bytes));
    if read.map_err(|error| place.explain(&error))? > MAX_IMAGE_BYTES {
        return Err(format!("`{path}` is over {} MB.", MAX_IMAGE_BYTES >> 20));
    }
    Ok(bytes)
}

/// Whether a variable of the server's is kept from commands.
pub(crate) fn is_secret_variable(name: &str, secret_variables: &[String]) -> bool {
    let upper = name.to_ascii_uppercase();
    secret_variables.iter().any(|secret| secret.eq_ignore_ascii_case(name))
        || ["_KEY", "_KEYS", "TOKEN", "SECRET", "PASSWORD"].iter().any(|ending| upper.ends_with(ending))
        || ["API_KEY", "APIKEY", "API_TOKEN", "ACCESS_KEY", "SECRET_"].iter().any(|part| upper.contains(part))
}
