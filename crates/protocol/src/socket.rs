use serde::{Deserialize, Serialize};

use crate::{
    ApiError, Attributes, BuiltinModel, ControlAction, Decision, Name, PanelContent, SessionId, SessionSummary, Skill,
    SkillMode, StoredEvent, TextInput,
};

pub const PROTOCOL_VERSION: u32 = 1;

/// The page offers this subprotocol, and beside it `SOCKET_SECRET_PREFIX` followed by its secret.
pub const SOCKET_PROTOCOL: &str = "skilldock";
pub const SOCKET_SECRET_PREFIX: &str = "secret.";
/// The header in which the page sends its secret with each request.
pub const SECRET_HEADER: &str = "x-skilldock-secret";
/// A link or an image can send no header, so its `key` holds this much of the start of the secret, which only reads.
pub const READ_KEY_CHARS: usize = 32;
/// Where the page's secret is kept in `localStorage`.
pub const SECRET_STORAGE_KEY: &str = "skilldock.secret";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum ClientMessage {
    Hello {
        protocol_version: u32,
        session_id: SessionId,
        #[serde(default, skip_serializing_if = "crate::is_default")]
        after_seq: Option<u64>,
        #[serde(default, skip_serializing_if = "crate::is_default")]
        catalog_version: Option<Name>,
    },
    Leave {
        session_id: SessionId,
    },
    /// Asks for `session_listed`, `session_deleted`, `agents_changed` and the changes to panels, for the whole server.
    Watch,
    TextInput {
        session_id: SessionId,
        #[serde(flatten)]
        input: TextInput,
    },
    /// Like `text_input`, and the server answers that turn's approvals for as long as this socket is open.
    Run {
        session_id: SessionId,
        approvals: crate::ApprovalPolicy,
        #[serde(flatten)]
        input: TextInput,
    },
    Control {
        session_id: SessionId,
        action: ControlAction,
        #[serde(default, skip_serializing_if = "crate::is_default")]
        message_seq: Option<u64>,
    },
    ApprovalResponse {
        session_id: SessionId,
        call_id: Name,
        decision: Decision,
        /// With `deny`: what the model is told.
        #[serde(default, skip_serializing_if = "crate::is_default")]
        reason: Option<String>,
    },
    /// The person has the session in sight, so it is no longer unread.
    Seen {
        session_id: SessionId,
    },
    /// Answered by `pong`, so that a page can notice a dead connection.
    Ping,
}

/// One frame from the server.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum ServerMessage {
    Stored(StoredEvent),
    Live(LiveMessage),
}

/// A frame that is sent but not stored, and so has no `seq`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum LiveMessage {
    /// Missed events follow, and then all the unfinished thinking and text as one delta each.
    SessionReady {
        session_id: SessionId,
        #[serde(default, skip_serializing_if = "crate::is_default")]
        available_skills: Option<Vec<Skill>>,
        catalog_version: String,
        selected_skill_ids: Vec<String>,
        skill_mode: SkillMode,
        attributes: Attributes,
        revision: u64,
        last_seq: u64,
    },
    SessionUpdated {
        session_id: SessionId,
        attributes: Attributes,
        revision: u64,
    },
    SkillsChanged {
        session_id: SessionId,
        catalog_version: String,
    },
    TextDelta {
        session_id: SessionId,
        delta: String,
    },
    ThinkingDelta {
        session_id: SessionId,
        delta: String,
    },
    /// What a running call has printed. A client that joins gets the last of it as one delta.
    ToolOutput {
        session_id: SessionId,
        call_id: String,
        delta: String,
    },
    /// What a turn is waiting for. It holds until the turn's next delta or event.
    TurnProgress {
        session_id: SessionId,
        message: String,
    },
    /// Answers a `text_input` that repeats a `clientMessageId`.
    AlreadyAccepted {
        session_id: SessionId,
        client_message_id: String,
        message_seq: u64,
    },
    SessionListed {
        session: SessionSummary,
    },
    SessionDeleted {
        session_id: SessionId,
    },
    /// The agents, their models or the state of the config file changed.
    AgentsChanged,
    BuiltinChanged {
        models: Vec<BuiltinModel>,
    },
    /// Skills changed on disk, in a library that the page has shown.
    LibraryChanged,
    /// A panel was added, changed or removed.
    PanelsChanged,
    /// A preset was saved, deleted or made a default.
    PresetsChanged,
    /// What a panel holds has changed, so a dock that shows it should ask again.
    PanelChanged {
        panel_id: String,
    },
    /// An intent of this session gave something to show in the dock.
    PanelShown {
        session_id: SessionId,
        panel_id: String,
        content: PanelContent,
    },
    /// A folder's trust, or something that sessions may do without asking, has changed.
    PermissionsChanged,
    Pong,
    /// A request was refused, and nothing changed.
    Error {
        #[serde(default, skip_serializing_if = "crate::is_default")]
        session_id: Option<SessionId>,
        #[serde(default, skip_serializing_if = "crate::is_default")]
        client_message_id: Option<String>,
        /// The call whose approval was answered, if that is what was refused.
        #[serde(default, skip_serializing_if = "crate::is_default")]
        call_id: Option<String>,
        #[serde(flatten)]
        error: ApiError,
    },
}

impl From<StoredEvent> for ServerMessage {
    fn from(stored: StoredEvent) -> Self {
        Self::Stored(stored)
    }
}

impl From<LiveMessage> for ServerMessage {
    fn from(live: LiveMessage) -> Self {
        Self::Live(live)
    }
}
