use async_trait::async_trait;
use skilldock_protocol::{ApiError, PresetChoices, PresetDraft};

#[async_trait]
pub trait PresetsBackend: Send + Sync {
    async fn presets(&self, agent_id: String, working_dir: String) -> Result<PresetChoices, ApiError>;
    async fn save_preset(&self, draft: PresetDraft) -> Result<(), ApiError>;
    async fn delete_preset(&self, name: String) -> Result<(), ApiError>;
    async fn set_default_preset(&self, agent_id: String, name: Option<String>) -> Result<(), ApiError>;
}
