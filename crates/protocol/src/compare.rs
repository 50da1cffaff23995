//! Replaying a turn with other choices.

use serde::{Deserialize, Serialize};

use crate::{AgentInfo, Attributes, ChatSnapshot, DiffHunk};

/// Where a comparison starts.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ReplaySetup {
    /// The chat's attributes, with the agent, model, skills and mode that the turn used.
    pub choices: Attributes,
    /// What has become of those skills since.
    pub differences: Vec<SkillDifference>,
}

/// A replay that has started.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Replay {
    /// Its hidden session, with the replayed turn alone.
    pub snapshot: ChatSnapshot,
    pub differences: Vec<SkillDifference>,
}

/// A skill that a replay does not have as the original had it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SkillDifference {
    pub id: String,
    pub kind: SkillDifferenceKind,
}

/// How a replay's skill differs from the original's.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SkillDifferenceKind {
    Added,
    Removed,
    Inlined,
    NotInlined,
    Edited(Vec<DiffHunk>),
}

impl AgentInfo {
    /// Programs and external agents run their own tools, which cannot be held to a copy of the folder.
    pub fn can_replay(&self) -> bool {
        !self.is_external && !self.is_program()
    }
}
