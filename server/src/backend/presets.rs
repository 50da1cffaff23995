use async_trait::async_trait;
use skilldock_app::PresetsBackend;
use skilldock_protocol::{ApiError, PresetChoices, PresetDraft};

use super::HubBackend;

#[async_trait]
impl PresetsBackend for HubBackend {
    async fn presets(&self, agent_id: String, working_dir: String) -> Result<PresetChoices, ApiError> {
        self.0.preset_choices(&agent_id, &working_dir).await
    }

    async fn save_preset(&self, draft: PresetDraft) -> Result<(), ApiError> {
        self.0.save_preset(draft).await.map(drop)
    }

    async fn delete_preset(&self, name: String) -> Result<(), ApiError> {
        self.0.delete_preset(name).await
    }

    async fn set_default_preset(&self, agent_id: String, name: Option<String>) -> Result<(), ApiError> {
        self.0.set_default_preset(&agent_id, name).await
    }
}
