//! Text that is not on disk, kept in the browser's storage against a reload or a crash.

use serde::{Deserialize, Serialize};
use skilldock_protocol::TextFile;

use crate::storage;

/// The paths that have a draft, each with its size, newest first.
const INDEX_KEY: &str = "skilldock.editor-drafts";
const MAX_DRAFTS: usize = 20;
/// Room for a file at the size limit beside its base, and half of what browsers give an origin.
const MAX_TOTAL_BYTES: usize = 2_500_000;

/// A version that was given up.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct SetAside {
    pub name: String,
    pub text: String,
}

/// Unsaved text, as the browser stores it.
#[derive(Serialize, Deserialize)]
pub struct EditorDraft {
    pub base: TextFile,
    pub text: String,
    pub set_aside: Option<SetAside>,
}

/// Disabling a skill renames its file, which keeps its draft.
fn key(path: &str) -> String {
    format!("skilldock.editor-draft:{}", path.replace("/.SKILL.md", "/SKILL.md"))
}

/// The stored draft of a file.
pub fn read(path: &str) -> Option<EditorDraft> {
    serde_json::from_str(&storage::read(&key(path))?).ok()
}

/// Stores a draft, and says whether there was room. The oldest drafts are dropped for it.
pub fn write(draft: &EditorDraft) -> bool {
    let (path, json) = (&draft.base.info.path, serde_json::to_string(draft).unwrap_or_default());
    if json.len() > MAX_TOTAL_BYTES {
        return false;
    }
    store(path, &json);
    storage::read(&key(path)) == Some(json)
}

/// Removes the stored draft of a file.
pub fn remove(path: &str) {
    store(path, "");
}

fn store(path: &str, json: &str) {
    let listed = storage::read(INDEX_KEY).and_then(|index| serde_json::from_str(&index).ok());
    let mut index: Vec<(String, usize)> = listed.unwrap_or_default();
    index.retain(|(other, _)| other != path);
    if !json.is_empty() {
        index.insert(0, (path.to_owned(), json.len()));
    }
    let is_over = |index: &[(String, usize)]| {
        index.len() > MAX_DRAFTS || index.iter().map(|(_, size)| size).sum::<usize>() > MAX_TOTAL_BYTES
    };
    while is_over(&index)
        && let Some((oldest, _)) = index.pop()
    {
        storage::write(&key(&oldest), "");
    }
    storage::write(&key(path), json);
    storage::write(INDEX_KEY, &serde_json::to_string(&index).unwrap_or_default());
}
