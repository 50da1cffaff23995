use std::collections::{BTreeMap, HashSet};
use std::ops::Deref;

use serde::{Deserialize, Serialize};

use crate::{
    AgentId, AgentInfo, ApprovalMode, BuiltinModel, Name, PanelId, PathText, SessionId, Skill, SkillId, SkillMode,
    SkillSelection, ThinkingLevel, Transcript, all_into,
};

/// In place of a catalogue's version. A client that joins with it is told the version, and fetches the list itself.
pub const UNSCANNED: &str = "unscanned";

/// The choices that stay with a session and are the same in every client.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct Attributes {
    /// Empty until the first message or a rename gives one.
    pub title: String,
    /// The sidebar lists it first.
    #[serde(skip_serializing_if = "crate::is_default")]
    pub pinned: bool,
    pub agent_id: String,
    /// Null stands for the agent's first model.
    pub model: Option<String>,
    pub thinking_level: ThinkingLevel,
    pub working_dir: String,
    pub approval_mode: ApprovalMode,
    /// The model may use any skill on offer, beside those that are selected.
    pub auto_skills: bool,
    /// Ids or keys, in the order in which they were selected.
    pub selected_skill_ids: Vec<String>,
    pub skill_mode: SkillMode,
    /// Selected skills that are inlined whatever the mode.
    pub pinned_skill_ids: Vec<String>,
    /// The ids of skills that were taken out of the conversation, each with the last `seq` whose use no longer counts.
    #[serde(skip_serializing_if = "crate::is_default")]
    pub dismissed_skills: BTreeMap<String, u64>,
    /// The MCP servers that are switched off for this session.
    #[serde(skip_serializing_if = "crate::is_default")]
    pub disabled_mcp_servers: Vec<String>,
    /// The dock's tabs, in order.
    pub visible_panel_ids: Vec<String>,
    /// The visible panel that the person last used, which wins when several fit a command.
    pub focused_panel_id: Option<String>,
    /// The scheduled job of which this session is a run.
    #[serde(skip_serializing_if = "crate::is_default")]
    pub job_id: Option<i64>,
}

/// A change to attributes. Adding and removing lets two clients edit at once without loss.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct AttributesPatch {
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub title: Option<String>,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub pinned: Option<bool>,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub agent_id: Option<AgentId>,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub model: Option<Name>,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub thinking_level: Option<ThinkingLevel>,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub working_dir: Option<PathText>,
    /// Left out of a patch that changes the folder, it becomes the mode that the new folder remembers.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub approval_mode: Option<ApprovalMode>,
    /// Left out of a patch that gives a selection or adds to it, it becomes false.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub auto_skills: Option<bool>,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub selected_skill_ids: Option<Vec<SkillId>>,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub add_skill_ids: Vec<SkillId>,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub remove_skill_ids: Vec<SkillId>,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub skill_mode: Option<SkillMode>,
    /// Pinning a skill also selects it.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub pin_skill_ids: Vec<SkillId>,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub unpin_skill_ids: Vec<SkillId>,
    /// Takes skills that were invoked or read out of the conversation, by their ids in the receipts.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub dismiss_skill_ids: Vec<SkillId>,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub disable_mcp_servers: Vec<String>,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub enable_mcp_servers: Vec<String>,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub visible_panel_ids: Option<Vec<PanelId>>,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub show_panel_ids: Vec<PanelId>,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub hide_panel_ids: Vec<PanelId>,
    /// Focusing a panel also shows it. Null takes the focus away.
    #[serde(default, deserialize_with = "crate::present", skip_serializing_if = "crate::is_default")]
    pub focused_panel_id: Option<Option<PanelId>>,
}

impl Attributes {
    /// Applies a patch without checking it: the server checks first, and the page previews with it.
    pub fn apply(&mut self, patch: &AttributesPatch) {
        if let Some(title) = &patch.title {
            self.title = title.split_whitespace().collect::<Vec<_>>().join(" ");
        }
        if let Some(agent_id) = patch.agent_id.as_ref().filter(|id| **id != self.agent_id) {
            self.agent_id = agent_id.to_string();
            self.model = None;
        }
        if let Some(model) = &patch.model {
            self.model = Some(model.to_string());
        }
        if let Some(working_dir) = &patch.working_dir {
            self.working_dir = working_dir.to_string();
        }
        self.pinned = patch.pinned.unwrap_or(self.pinned);
        self.thinking_level = patch.thinking_level.unwrap_or(self.thinking_level);
        self.approval_mode = patch.approval_mode.unwrap_or(self.approval_mode);
        self.skill_mode = patch.skill_mode.unwrap_or(self.skill_mode);

        let selects =
            patch.selected_skill_ids.is_some() || !patch.add_skill_ids.is_empty() || !patch.pin_skill_ids.is_empty();
        self.auto_skills = patch.auto_skills.unwrap_or(self.auto_skills && !selects);
        // The server lowers this to the session's last `seq`.
        self.dismissed_skills.extend(patch.dismiss_skill_ids.iter().map(|id| (id.to_string(), u64::MAX)));
        let base = patch.selected_skill_ids.as_deref().map_or_else(|| texts(&self.selected_skill_ids), texts);
        let pins = texts(&patch.pin_skill_ids);
        self.selected_skill_ids = merged(&[&base, &texts(&patch.add_skill_ids), &pins], texts(&patch.remove_skill_ids));
        let selected: HashSet<&String> = self.selected_skill_ids.iter().collect();
        let mut pinned = merged(&[&texts(&self.pinned_skill_ids), &pins], texts(&patch.unpin_skill_ids));
        pinned.retain(|id| selected.contains(id));
        self.pinned_skill_ids = pinned;

        let disabled = [&self.disabled_mcp_servers, &patch.disable_mcp_servers].map(|names| texts(names));
        self.disabled_mcp_servers = merged(&[&disabled.concat()], texts(&patch.enable_mcp_servers));

        let base = patch.visible_panel_ids.as_deref().map_or_else(|| texts(&self.visible_panel_ids), texts);
        let newly_focused = texts(patch.focused_panel_id.as_ref().map_or(&[][..], Option::as_slice));
        self.visible_panel_ids =
            merged(&[&base, &texts(&patch.show_panel_ids), &newly_focused], texts(&patch.hide_panel_ids));
        if let Some(focused) = &patch.focused_panel_id {
            self.focused_panel_id = focused.clone().map(String::from);
        }
        self.focused_panel_id.take_if(|id| !self.visible_panel_ids.contains(id));
    }

    /// The selected skills, with their pins and mode.
    pub fn selection(&self) -> SkillSelection {
        SkillSelection {
            skill_ids: all_into(self.selected_skill_ids.clone()),
            pinned_skill_ids: all_into(self.pinned_skill_ids.clone()),
            skill_mode: self.skill_mode,
        }
    }
}

fn texts<T: Deref<Target = str>>(ids: &[T]) -> Vec<&str> {
    ids.iter().map(|id| &**id).collect()
}

/// Each id of `lists` once, in order, less those in `without`.
fn merged(lists: &[&[&str]], without: Vec<&str>) -> Vec<String> {
    let mut seen: HashSet<&str> = without.into_iter().collect();
    lists.iter().copied().flatten().filter(|id| seen.insert(id)).map(|id| (*id).to_owned()).collect()
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct NewSession {
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub agent_id: Option<AgentId>,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub working_dir: Option<PathText>,
    /// The preset to start with, in place of the agent's default.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub preset: Option<Name>,
}

/// A row of the session list. Times are milliseconds since 1970.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct SessionSummary {
    pub session_id: SessionId,
    pub title: String,
    pub agent_id: String,
    #[serde(default)]
    pub working_dir: String,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub pinned: bool,
    pub created_at: i64,
    pub updated_at: i64,
    pub running: bool,
    /// Its turn waits for an approval.
    #[serde(default)]
    pub waiting: bool,
    /// A turn has ended since a page last showed it.
    #[serde(default)]
    pub unread: bool,
    /// The scheduled job of which this session is a run.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub job_id: Option<i64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Session {
    #[serde(flatten)]
    pub summary: SessionSummary,
    pub attributes: Attributes,
    /// Grows with each change to the attributes, so that a client can tell which copy is newer.
    pub revision: u64,
    pub last_seq: u64,
}

/// What the page needs to draw a chat before its socket is open.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ChatSnapshot {
    pub session: Session,
    /// The last turns alone.
    pub transcript: Transcript,
    /// How many turns come before those in `transcript`.
    pub earlier_turns: usize,
    /// [`UNSCANNED`] until the skill folders have been read.
    pub catalog_version: String,
    pub selected_skills: Vec<Skill>,
}

/// What the page needs around any chat.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    pub agents: Vec<AgentInfo>,
    /// The first page, the most recently active first.
    pub sessions: Vec<SessionSummary>,
    /// Where the next page starts, if there is one.
    pub older_sessions: Option<String>,
    /// The smallest first. Empty in a build without the built-in model.
    pub builtin_models: Vec<BuiltinModel>,
    /// Agent programs on this machine that no agent uses, each ready to be saved as one.
    pub installed: Vec<crate::AgentSettings>,
    /// Why the config file, as it now is, is not in force.
    pub config_problem: Option<String>,
}

/// Which chats to list.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SessionFilter {
    pub limit: Option<u32>,
    /// The `next` of a page, or a time.
    pub before: Option<String>,
    /// Of each job's chats, only the latest, and with the first page all that are pinned.
    pub for_sidebar: bool,
    /// Words that the title has.
    pub title: String,
}

impl SessionFilter {
    /// A page of the sidebar's list.
    pub fn sidebar(before: Option<String>) -> Self {
        Self { limit: Some(100), before, for_sidebar: true, title: String::new() }
    }

    /// The time and the id in `before`, if it is well formed.
    pub fn position(&self) -> Option<(i64, &str)> {
        let before = self.before.as_deref()?;
        let (time, id) = before.split_once('.').unwrap_or((before, ""));
        Some((time.parse().ok()?, id))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SessionPage {
    pub sessions: Vec<SessionSummary>,
    /// The `before` of the next page, if there is one.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub next: Option<String>,
}

impl SessionSummary {
    /// The `before` of the page that follows it.
    pub fn cursor(&self) -> String {
        format!("{}.{}", self.updated_at, self.session_id)
    }
}
