//! The context that llama-server and LM Studio really serve, which their usual lists leave out.

use serde::Deserialize;
use serde_json::Value;
use tokio::time::Instant;

use super::catalog::fetch;
use super::service::Service;
use crate::ListedModel;
use crate::formats::Size;

#[derive(Deserialize)]
struct StudioList {
    models: Vec<StudioModel>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StudioModel {
    key: String,
    max_context_length: Size,
    loaded_instances: Vec<StudioInstance>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StudioInstance {
    id: String,
    config: StudioConfig,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StudioConfig {
    context_length: Size,
}

/// Fills in what the server tells elsewhere, if `list` is one of theirs.
pub(super) async fn describe(service: &Service, list: &Value, models: &mut [ListedModel], deadline: Instant) {
    let first = &list["data"][0];
    match first["owned_by"].as_str() {
        Some("llamacpp") => {
            // An older one lists only the size that the model was trained for.
            if let [model] = models
                && first["meta"]["n_ctx"].is_null()
                && let Ok(props) = fetch::<Value>(service.get_beside(&["props"]), deadline).await
            {
                let served = Size::tokens_in(&props["default_generation_settings"]["n_ctx"]);
                model.facts.context_tokens = served.or(model.facts.context_tokens);
            }
        }
        Some("organization_owner") => {
            if let Ok(studio) = fetch::<StudioList>(service.get_beside(&["api", "v1", "models"]), deadline).await {
                models.iter_mut().for_each(|model| model.facts.context_tokens = studio.context_of(&model.id));
            }
        }
        _ => {}
    }
}

impl StudioList {
    /// That of the loaded instance, or else the most that the model allows.
    fn context_of(&self, id: &str) -> Option<u32> {
        let mut instances = self.models.iter().flat_map(|model| &model.loaded_instances);
        let loaded = instances.find(|instance| instance.id == id).and_then(|it| it.config.context_length.tokens());
        loaded.or_else(|| self.models.iter().find(|model| model.key == id)?.max_context_length.tokens())
    }
}
