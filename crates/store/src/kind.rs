//! The kinds of session, and what each may do.

use skilldock_protocol::SessionId;
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

/// What a session is for.
#[derive(Debug, Clone, PartialEq)]
pub enum SessionKind {
    /// Made by the page and not used yet. Its first change makes it a chat.
    Blank,
    Chat,
    /// A hidden fork that answers a turn of another session again. It becomes a chat if it is kept.
    Replay {
        source_id: SessionId,
    },
    /// Runs the one turn that another session's call of `task` gave it.
    Subagent {
        parent_id: SessionId,
    },
    /// Runs one turn of an eval.
    Trial,
}

/// How a kind of session is treated. Code asks this, and not the kind, so that a new kind is one more row.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SessionPolicy {
    /// It is in the list of sessions and among the recent items.
    pub listed: bool,
    /// Search finds its words, and its turns count in each skill's record.
    pub indexed: bool,
    /// It takes messages and changes, and a person answers its approvals.
    pub writable: bool,
    /// What its turns cost is counted, as no other session's receipt holds it.
    pub counted: bool,
}

impl SessionKind {
    pub fn policy(&self) -> SessionPolicy {
        match self {
            Self::Blank => SessionPolicy { listed: false, indexed: true, writable: true, counted: true },
            Self::Chat => SessionPolicy { listed: true, indexed: true, writable: true, counted: true },
            Self::Replay { .. } | Self::Trial => {
                SessionPolicy { listed: false, indexed: false, writable: false, counted: true }
            }
            Self::Subagent { .. } => SessionPolicy { listed: false, indexed: false, writable: false, counted: false },
        }
    }

    /// The columns `kind` and `replay_of`.
    pub(crate) fn columns(&self) -> (&'static str, Option<&str>) {
        match self {
            Self::Blank => ("blank", None),
            Self::Chat => ("chat", None),
            Self::Trial => ("trial", None),
            Self::Replay { source_id } => ("replay", Some(source_id)),
            Self::Subagent { parent_id } => ("subagent", Some(parent_id)),
        }
    }

    pub(crate) fn from_row(row: &SqliteRow) -> sqlx::Result<Self> {
        Ok(match row.try_get("kind")? {
            "blank" => Self::Blank,
            "trial" => Self::Trial,
            "replay" => Self::Replay { source_id: row.try_get::<String, _>("replay_of")?.into() },
            "subagent" => Self::Subagent { parent_id: row.try_get::<String, _>("replay_of")?.into() },
            _ => Self::Chat,
        })
    }
}
