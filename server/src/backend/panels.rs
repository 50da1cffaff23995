use async_trait::async_trait;
use skilldock_app::PanelsBackend;
use skilldock_protocol::{ApiError, IntentCall, IntentResult, PanelList};

use super::HubBackend;

#[async_trait]
impl PanelsBackend for HubBackend {
    async fn panels(&self) -> Result<PanelList, ApiError> {
        self.0.list_panels().await
    }

    async fn use_panel(&self, session_id: String, call: IntentCall) -> Result<IntentResult, ApiError> {
        self.0.use_panel(&session_id, call).await
    }

    async fn remove_panel(&self, panel_id: String) -> Result<(), ApiError> {
        self.0.remove_panel(&panel_id).await
    }
}
