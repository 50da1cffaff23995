//! Running a panel's intent, and what comes of it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{IntentPermission, Name, PanelContent, PanelId};

/// The one tool through which a model runs any intent.
pub const PANEL_INTENT: &str = "panel_intent";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct IntentCall {
    pub panel_id: PanelId,
    pub intent_name: Name,
    #[serde(default = "crate::no_params")]
    pub params: Value,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum IntentStatus {
    #[default]
    Done,
    NeedsApproval,
    Clarify,
    Unsupported,
    Invalid,
    Denied,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct IntentResult {
    pub status: IntentStatus,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub message: Option<String>,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub view_panel_content: Option<PanelContent>,
    /// With `unsupported`.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub supported_actions: Vec<SupportedAction>,
    /// With `clarify`.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub options: Vec<IntentOption>,
    /// Where the router sent it, once that is known.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub call: Option<IntentCall>,
    /// What the page should open: a web address, or a path of its own.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub open: Option<String>,
    /// With `needs_approval`: the call to answer for. It is left out while the intent waits in the queue.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub call_id: Option<String>,
}

impl IntentResult {
    pub fn new(status: IntentStatus, message: impl Into<String>) -> Self {
        Self { status, message: Some(message.into()), ..Self::default() }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct SupportedAction {
    pub panel_id: String,
    pub intent_name: String,
    pub description: String,
    pub permission: IntentPermission,
}

/// One answer to "Which panel do you want?".
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct IntentOption {
    /// The panel's.
    pub title: String,
    #[serde(flatten)]
    pub call: IntentCall,
}
