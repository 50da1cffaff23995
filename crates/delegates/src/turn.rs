//! The plain values that a delegated turn runs on.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use skilldock_agent::{Toolbox, TurnSkill, TurnSkills, by_id};
use skilldock_protocol::{ThinkingLevel, Turn};
use skilldock_tools::{Permissions, ReachableSkills, TurnCheckpoint};

/// How a program is started.
#[derive(Clone, Default, PartialEq)]
pub struct Launch {
    /// The agent's, for messages.
    pub name: String,
    pub command: String,
    /// Those that the person gave. A driver adds what its protocol needs.
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// The server's variables that it gets beside `env`.
    pub inherited: Vec<(OsString, OsString)>,
    /// Whether the person trusts the project folder, so that the settings there may count.
    pub trusted: bool,
    /// Its `env` makes it ask, though none of its modes says so.
    pub is_made_to_ask: bool,
    /// Says which key it gets, where one would take the place of its own login.
    pub login_notice: Option<String>,
    /// ACP's permission mode, or Codex's sandbox.
    pub mode: Option<String>,
    pub stall_timeout: Duration,
}

/// The program's own conversation.
#[derive(Debug, Clone, PartialEq)]
pub struct Thread {
    pub id: String,
    /// The last turn that was put to it.
    pub through_turn_seq: u64,
}

/// Stores a session's thread, so that the next turn can resume it.
#[async_trait]
pub trait ThreadKeeper: Send + Sync {
    async fn keep(&self, thread: Thread);
}

/// All that a program needs to answer one turn.
pub struct DelegatedTurn {
    pub session_id: String,
    pub launch: Launch,
    pub working_dir: PathBuf,
    /// With none, the program's own choice holds.
    pub model: Option<String>,
    pub thinking: ThinkingLevel,
    /// The agent's system prompt.
    pub instructions: String,
    pub skills: TurnSkills,
    pub reachable_skills: Arc<ReachableSkills>,
    /// The content of the last message's images and files, by digest.
    pub attachments: HashMap<String, Vec<u8>>,
    /// Where those are on disk.
    pub attachment_folder: Option<PathBuf>,
    /// The last is the one to answer.
    pub turns: Vec<Turn>,
    /// None when there is none that can go on.
    pub thread: Option<Thread>,
    pub toolbox: Arc<dyn Toolbox>,
    pub permissions: Permissions,
    pub checkpoint: Arc<TurnCheckpoint>,
}

impl DelegatedTurn {
    /// The skills whose whole text the program must get: inline, pinned and invoked ones, each once.
    pub(crate) fn whole_skills(&self) -> Vec<&TurnSkill> {
        by_id(self.skills.invoked.iter().chain(self.skills.selected.iter().filter(|skill| skill.inline)))
    }

    /// The turn that gives a skill its arguments, which is this one if it invokes the skill.
    pub(crate) fn invoking(&self, skill: &TurnSkill) -> Option<&Turn> {
        self.turns.last().filter(|_| self.skills.invoked.iter().any(|invoked| invoked.id == skill.id))
    }

    /// The skills that `words::context` names.
    pub(crate) fn listed_skills(&self) -> Vec<&TurnSkill> {
        by_id(self.skills.selected.iter().filter(|skill| !skill.inline))
    }
}
