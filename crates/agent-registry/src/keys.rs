//! Where API keys come from, and where typed ones go.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use skilldock_base::text::decode;
use skilldock_config::{ChatConfig, resolve_path};
use skilldock_protocol::limits::MAX_API_KEY_BYTES;
use skilldock_protocol::{ApiError, ErrorCode};

use crate::Result;

pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// The key in the file or the variable that the config names.
pub(crate) fn named_key(chat: &ChatConfig) -> Result<Option<String>> {
    let missing = |message: String| ApiError::new(ErrorCode::ModelAuth, message);
    if let Some(file) = chat.api_key_file.as_deref().map(resolve_path) {
        let text = read_key(&file).map_err(|error| {
            missing(format!("The API key cannot be read from {}: {error}. Enter it again in Settings.", file.display()))
        })?;
        return Ok(Some(text.trim().to_owned()));
    }
    chat.api_key_env.as_deref().map(|name| variable(name).ok_or_else(|| missing_key(name))).transpose()
}

pub(crate) fn missing_key(variable_name: &str) -> ApiError {
    let advice = format!("Enter one in Settings, or set {variable_name} and start Skilldock again.");
    ApiError::new(ErrorCode::ModelAuth, format!("There is no API key. {advice}"))
}

fn read_key(file: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    // With room for the line break that follows a stored key.
    std::fs::File::open(file)?.take(MAX_API_KEY_BYTES as u64 + 2).read_to_end(&mut bytes)?;
    let text = decode(&bytes).into_text().ok_or_else(|| io::Error::other("it is not text"))?;
    check_length(bytes.strip_suffix(b"\n").unwrap_or(&bytes))?;
    Ok(text)
}

fn check_length(key: &[u8]) -> io::Result<()> {
    if key.len() > MAX_API_KEY_BYTES {
        let message = format!("a key may have at most {MAX_API_KEY_BYTES} bytes");
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    Ok(())
}

/// The keys typed into Settings, a file each.
pub(crate) struct KeyFolder(PathBuf);

impl KeyFolder {
    pub fn within(data_dir: &Path) -> Self {
        Self(data_dir.join("keys"))
    }

    /// Always a new file, readable by its owner alone, so that a save that fails leaves the old key in force.
    pub fn store(&self, key: &str) -> io::Result<String> {
        check_length(key.as_bytes())?;
        std::fs::create_dir_all(&self.0)?;
        let mut file = tempfile::Builder::new().prefix("key-").tempfile_in(&self.0)?;
        writeln!(file, "{}", key.trim())?;
        file.as_file().sync_all()?;
        Ok(file.keep()?.1.to_string_lossy().into_owned())
    }

    /// Deletes a key's file if it is one of ours.
    pub fn discard(&self, file: &str) {
        let file = resolve_path(file);
        if file.parent() == Some(&self.0)
            && let Err(error) = std::fs::remove_file(&file)
        {
            tracing::warn!("cannot delete {}: {error}", file.display());
        }
    }
}
