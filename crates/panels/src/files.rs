//! The manifests in the panels folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::Value;
use skilldock_base::text::decode;

use crate::limits::MANIFEST_BYTES;
use crate::manifest::too_large;

/// Enough about a file to tell that it has changed.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ManifestFile {
    pub path: PathBuf,
    bytes: u64,
    modified: Option<SystemTime>,
}

/// In order of name. Hidden files are editors' own.
pub(crate) fn list(folder: &Path) -> Vec<ManifestFile> {
    let manifest = |entry: fs::DirEntry| {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if name.starts_with('.') || !(name.ends_with(".json") || name.ends_with(".jsonc")) {
            return None;
        }
        let metadata = fs::metadata(entry.path()).ok().filter(fs::Metadata::is_file)?;
        Some(ManifestFile { path: entry.path(), bytes: metadata.len(), modified: metadata.modified().ok() })
    };
    let mut files: Vec<ManifestFile> =
        fs::read_dir(folder).into_iter().flatten().flatten().filter_map(manifest).collect();
    files.sort();
    files
}

impl ManifestFile {
    pub fn read(&self) -> Result<Value, String> {
        if self.bytes > MANIFEST_BYTES as u64 {
            return Err(too_large());
        }
        let bytes = fs::read(&self.path).map_err(|error| format!("It cannot be read: {error}."))?;
        let text = decode(&bytes).into_text().ok_or("It is not text; save it as UTF-8.")?;
        let parsed = jsonc_parser::parse_to_ast(&text, &Default::default(), &Default::default());
        let document = parsed.map_err(|error| format!("It is not valid JSON: {error}."))?;
        document.value.map(Value::from).ok_or_else(|| "The file is empty.".into())
    }
}
