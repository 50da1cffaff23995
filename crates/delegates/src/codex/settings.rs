//! What a turn sets. Codex keeps each setting for the thread's later turns, so going back is said aloud too.

use serde_json::{Map, Value, json};
use skilldock_protocol::ThinkingLevel;

use super::text;
use crate::DelegatedTurn;
use crate::peer::list;

/// Each sandbox as a config names it, and as the protocol does.
const SANDBOXES: [(&str, &str); 3] =
    [("read-only", "readOnly"), ("workspace-write", "workspaceWrite"), ("danger-full-access", FULL_ACCESS)];
const FULL_ACCESS: &str = "dangerFullAccess";

fn sandbox_type(mode: &str) -> Option<&'static str> {
    SANDBOXES.iter().find(|(name, _)| *name == mode).map(|(_, kind)| *kind)
}

pub(super) struct Settings {
    /// The person's own config.
    config: Value,
    /// Codex's answer on opening the thread.
    opened: Value,
    has_effort: bool,
}

impl Settings {
    pub fn new(config: Value, opened: Value) -> Self {
        Self { has_effort: !opened["reasoningEffort"].is_null(), config, opened }
    }

    /// Fields for `turn/start`.
    pub fn for_turn(&mut self, turn: &DelegatedTurn) -> Map<String, Value> {
        let mode = turn.launch.mode.as_deref();
        let model = turn.model.as_deref().or(self.config["model"].as_str()).map(Value::from);
        let effort = self.effort(turn.thinking).map(Value::from);
        self.has_effort |= effort.is_some();
        let fields = [
            ("model", model),
            ("effort", effort),
            ("approvalPolicy", self.approval_policy(mode)),
            ("sandboxPolicy", self.sandbox_policy(mode)),
        ];
        fields.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect()
    }

    fn effort(&self, level: ThinkingLevel) -> Option<&str> {
        match level {
            // A level cannot be unset, only replaced.
            ThinkingLevel::Auto => {
                self.config["model_reasoning_effort"].as_str().or(self.has_effort.then_some("medium"))
            }
            ThinkingLevel::Off => Some("none"),
            ThinkingLevel::Low => Some("low"),
            ThinkingLevel::Medium => Some("medium"),
            ThinkingLevel::High => Some("high"),
            ThinkingLevel::Xhigh | ThinkingLevel::Max => Some("xhigh"),
        }
    }

    /// A config that never asks was written for the terminal. Here it takes the agent's `mode` to say the same.
    fn approval_policy(&self, mode: Option<&str>) -> Option<Value> {
        let own = Some(&self.config["approval_policy"]).filter(|policy| !policy.is_null());
        let policy = own.unwrap_or(&self.opened["approvalPolicy"]);
        match mode {
            None if self.opened["sandbox"]["type"] == FULL_ACCESS => Some("untrusted".into()),
            None if policy == "never" => Some("on-request".into()),
            _ => own.cloned(),
        }
    }

    /// It goes with the turn, as a thread that starts writable marks its folder trusted in the person's config.
    fn sandbox_policy(&self, mode: Option<&str>) -> Option<Value> {
        let kind = sandbox_type(mode?).filter(|kind| *kind != text(&self.opened["sandbox"]["type"]))?;
        let own = &self.config["sandbox_workspace_write"];
        Some(match kind {
            "workspaceWrite" => json!({
                "type": kind,
                "writableRoots": list(&own["writable_roots"]),
                "networkAccess": own["network_access"] == true,
                "excludeSlashTmp": own["exclude_slash_tmp"] == true,
                "excludeTmpdirEnvVar": own["exclude_tmpdir_env_var"] == true,
            }),
            _ => json!({ "type": kind }),
        })
    }
}
