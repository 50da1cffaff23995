use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};
use skilldock_protocol::{PresetChoices, PresetDraft};

#[cfg(feature = "ssr")]
use super::backend;
use crate::transport::{CallError, SecretClient};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum PresetEdit {
    Save(PresetDraft),
    Delete(String),
    Default { agent_id: String, name: Option<String> },
}

#[server(prefix = "/api/fn", endpoint = "presets", input = Json, client = SecretClient)]
pub async fn load_presets(agent_id: String, working_dir: String) -> Result<PresetChoices, CallError> {
    Ok(backend().presets(agent_id, working_dir).await?)
}

#[server(prefix = "/api/fn", endpoint = "edit_presets", input = Json, client = SecretClient)]
pub async fn edit_presets(edit: PresetEdit) -> Result<(), CallError> {
    let backend = backend();
    Ok(match edit {
        PresetEdit::Save(draft) => backend.save_preset(draft).await,
        PresetEdit::Delete(name) => backend.delete_preset(name).await,
        PresetEdit::Default { agent_id, name } => backend.set_default_preset(agent_id, name).await,
    }?)
}
