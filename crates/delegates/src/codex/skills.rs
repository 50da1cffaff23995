//! Finds the skills that Codex takes as native items. One whose path it does not know is ignored without a word.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};
use skilldock_agent::TurnSkill;
use skilldock_base::blocking;

use super::messages::{Command, CommandAction};
use super::text;
use crate::peer::{Peer, list};
use crate::{DelegatedTurn, Result};

/// Input items, by our id of the skill.
pub(super) type NativeSkills = HashMap<String, Value>;

pub(super) async fn offer(peer: &mut Peer, turn: &DelegatedTurn) -> Result<NativeSkills> {
    // Codex reads the file itself, and would leave its placeholders as they are.
    let mut skills = turn.whole_skills();
    skills.retain(|skill| skill.path.ends_with("SKILL.md") && skill.as_invoked(turn.invoking(skill)) == skill.text);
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
        let real = tokio::fs::canonicalize(&skill.path).await;
        if let Some(listed) = enabled.get(real.as_deref().unwrap_or(&skill.path)) {
            native.insert(skill.id.clone(), json!({ "type": "skill", "name": listed["name"], "path": listed["path"] }));
        }
    }
    Ok(native)
}

/// The skills whose SKILL.md a command read, each with the bytes that it gave.
pub(super) async fn read_by(command: &Command, turn: &DelegatedTurn) -> Vec<(Arc<TurnSkill>, usize)> {
    let read_path = |action: &CommandAction| match action {
        CommandAction::Read { path } => Some(Path::new(&command.cwd).join(path)).filter(|it| it.ends_with("SKILL.md")),
        _ => None,
    };
    let paths: Vec<PathBuf> = command.command_actions.iter().filter_map(read_path).collect();
    let (skills, bytes) = (turn.reachable_skills.clone(), command.aggregated_output.as_ref().map_or(0, String::len));
    let read = blocking(move || paths.iter().filter_map(|path| skills.holding(path)).collect::<Vec<_>>()).await;
    read.unwrap_or_default().into_iter().map(|skill| (skill.clone(), skill.text.len().min(bytes))).collect()
}
