//! Finds the skills that Codex takes as native items. One whose path it does not know is ignored without a word.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::messages::{Command, CommandAction};
use super::{list, text};
use crate::peer::Peer;
use crate::{DelegatedTurn, Result};

/// Input items, by our id of the skill.
pub(super) type NativeSkills = HashMap<String, Value>;

pub(super) async fn offer(peer: &mut Peer, turn: &DelegatedTurn) -> Result<NativeSkills> {
    let skills = turn.whole_skills();
    // Each skill's own folder is a root, so that Codex learns of none of its siblings.
    let roots: BTreeSet<_> = skills.iter().filter_map(|skill| skill.path.parent()?.to_str()).collect();
    // A Codex that refuses this may still list those in its own roots.
    let _ = peer.request("skills/extraRoots/set", json!({ "extraRoots": roots })).await?;
    if skills.is_empty() {
        return Ok(NativeSkills::new());
    }
    let params = json!({ "cwds": [turn.working_dir.to_string_lossy()], "forceReload": true });
    let listing = peer.request("skills/list", params).await?.unwrap_or_default();
    let enabled: HashMap<&Path, &Value> = list(&listing["data"][0]["skills"])
        .iter()
        .filter(|listed| listed["enabled"] != false)
        .map(|listed| (Path::new(text(&listed["path"])), listed))
        .collect();
    let mut native = NativeSkills::new();
    for skill in skills {
        if let Some(listed) = enabled.get(real_path(&skill.path).await.as_path()) {
            native.insert(skill.id.clone(), json!({ "type": "skill", "name": listed["name"], "path": listed["path"] }));
        }
    }
    Ok(native)
}

/// The listed skills whose SKILL.md Codex says that a command read, each with the bytes that it gave.
pub(super) async fn read_by(command: &Command, turn: &DelegatedTurn) -> Vec<(String, usize)> {
    let mut paths = Vec::new();
    for action in &command.command_actions {
        if let CommandAction::Read { path } = action {
            paths.push(real_path(&Path::new(&command.cwd).join(path)).await);
        }
    }
    if paths.is_empty() {
        return Vec::new();
    }
    let mut read = Vec::new();
    for skill in turn.listed_skills() {
        if paths.contains(&real_path(&skill.path).await) {
            read.push((
                skill.id.clone(),
                skill.text.len().min(command.aggregated_output.as_ref().map_or(0, String::len)),
            ));
        }
    }
    read
}

async fn real_path(path: &Path) -> PathBuf {
    tokio::fs::canonicalize(path).await.unwrap_or_else(|_| path.to_path_buf())
}
