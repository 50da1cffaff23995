use async_trait::async_trait;
use skilldock_protocol::{ApiError, IntentCall, IntentResult, PanelList};

#[async_trait]
pub trait PanelsBackend: Send + Sync {
    async fn panels(&self) -> Result<PanelList, ApiError>;
    /// Runs an intent for the dock: it asks nothing, since the person clicked, and leaves nothing in the chat.
    async fn use_panel(&self, session_id: String, call: IntentCall) -> Result<IntentResult, ApiError>;
    /// Removes a panel that was registered over REST.
    async fn remove_panel(&self, panel_id: String) -> Result<(), ApiError>;
}
