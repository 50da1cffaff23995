use crate::PathText;

use serde::{Deserialize, Serialize};

/// One size of the model that runs inside the server.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct BuiltinModel {
    /// Its name as a session's model, such as `SmolLM2-135M-Instruct`.
    pub id: String,
    /// Such as `135M`.
    pub size: String,
    pub download_bytes: u64,
    /// Roughly what it takes while in use.
    pub memory_bytes: u64,
    pub state: BuiltinState,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum BuiltinState {
    /// `kept_bytes` of an earlier download are on disk, and the next goes on from them.
    Absent {
        kept_bytes: u64,
    },
    Downloading {
        done_bytes: u64,
        total_bytes: u64,
    },
    /// `refused` means that the hub said no, so trying again is unlikely to help.
    Failed {
        message: String,
        refused: bool,
    },
    /// `downloaded` is false for a folder of the person's own, which removing only forgets.
    Ready {
        folder: String,
        downloaded: bool,
    },
}

/// What can be done to a built-in model.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum BuiltinAction {
    Download {
        id: String,
    },
    /// Stops a download and keeps what has come.
    Pause {
        id: String,
    },
    /// Uses the model in a folder on the server's machine, whichever size it is.
    UseFolder {
        path: PathText,
    },
    Remove {
        id: String,
    },
}
