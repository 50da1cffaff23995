//! What Ollama tells of its models, and how much context to ask it for.

use futures::stream::{self, StreamExt};
use serde::Deserialize;
use serde_json::{Value, json};
use skilldock_protocol::{ApiError, ErrorCode, Provider};
use tokio::sync::mpsc;
use tokio::time::Instant;

use super::Connection;
use super::catalog::fetch;
use super::exchange::send;
use super::preferences::is_named_for_chat;
use super::refusal::SHORTEN;
use super::service::Service;
use crate::formats::ollama::Tags;
use crate::formats::{Path, Size};
use crate::limits::LOOKUP_TIMEOUT;
use crate::{ListedModel, ModelEvent, ModelRequest};

const LOOKUPS_AT_ONCE: usize = 8;
const MIN_CONTEXT_TOKENS: u64 = 8192;
const ROOM_FOR_ANSWER_TOKENS: u32 = 4096;
/// Half the usual figure, as code and many languages take more tokens than English prose.
const DENSE_BYTES_PER_TOKEN: u64 = 2;

/// The answer of `/api/show`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Details {
    capabilities: Option<Vec<String>>,
    model_info: Value,
}

/// The answer of `/api/ps`.
#[derive(Deserialize)]
struct Running {
    models: Vec<Loaded>,
}

#[derive(Deserialize)]
struct Loaded {
    name: String,
    context_length: Size,
}

/// Whether Ollama's own API is there. llama-server imitates its list of models, but with empty digests.
pub async fn is_ollama(connection: &Connection) -> bool {
    let Ok(service) = Service::new(&Connection { provider: Provider::Ollama, ..connection.clone() }) else {
        return false;
    };
    let tags = fetch::<Tags>(service.get(&service.format.list_path()), Instant::now() + LOOKUP_TIMEOUT).await;
    tags.is_ok_and(|tags| tags.models.iter().flatten().all(|tag| tag.digest.as_deref() != Some("")))
}

/// Those that can chat, with the size of their context.
pub(super) async fn described(service: &Service, models: Vec<ListedModel>, deadline: Instant) -> Vec<ListedModel> {
    let lookups = stream::iter(models).map(|mut model| async move {
        let details = details(service, &model.id, deadline).await;
        model.facts.context_tokens = details.context_tokens();
        let completes = details.capabilities.map(|all| all.iter().any(|it| it == "completion"));
        completes.unwrap_or_else(|| is_named_for_chat(None, &model.id)).then_some(model)
    });
    lookups.buffered(LOOKUPS_AT_ONCE).collect::<Vec<_>>().await.into_iter().flatten().collect()
}

/// Room for the request and its answer, and never less than Ollama has allocated by itself.
/// It grows by doubling, because Ollama reloads the model at each change.
pub(super) async fn context_window(
    service: &Service,
    connection: &Connection,
    request: &ModelRequest,
    events: &mpsc::Sender<ModelEvent>,
) -> Result<u32, ApiError> {
    let allowed = details(service, &request.model_name, Instant::now() + LOOKUP_TIMEOUT).await.context_tokens();
    let limit = allowed.into_iter().chain(connection.facts.context_tokens).min().unwrap_or(u32::MAX);
    let tokens = request.estimated_tokens();
    if tokens > u64::from(limit) {
        let message = format!("The conversation is about {tokens} tokens, and the context holds {limit}. {SHORTEN}");
        return Err(ApiError::new(ErrorCode::ContextOverflow, message));
    }
    let answer = u64::from(connection.max_output_tokens.unwrap_or(ROOM_FOR_ANSWER_TOKENS));
    let needed =
        (request.text_bytes() / DENSE_BYTES_PER_TOKEN + request.image_tokens() + answer).max(MIN_CONTEXT_TOKENS);
    let allocated = allocated(service, connection, &request.model_name, events).await;
    let doubled = || u32::try_from(needed.next_power_of_two()).unwrap_or(u32::MAX);
    Ok(allocated.filter(|&allocated| u64::from(allocated) >= needed).unwrap_or_else(doubled).min(limit))
}

/// Ollama picks a size by the person's settings and the graphics memory, and tells it only once the model is loaded.
async fn allocated(
    service: &Service,
    connection: &Connection,
    model_name: &str,
    events: &mpsc::Sender<ModelEvent>,
) -> Option<u32> {
    let loaded = || async {
        let running = fetch::<Running>(service.get(&Path::new(&["ps"])), Instant::now() + LOOKUP_TIMEOUT).await.ok()?;
        let names = [model_name.to_owned(), format!("{model_name}:latest")];
        Some(running.models.into_iter().find(|model| names.contains(&model.name)))
    };
    if let Some(model) = loaded().await? {
        return model.context_length.tokens();
    }
    let _ = events.send(ModelEvent::Progress("Loading the model…".to_owned())).await;
    // With no prompt, this only loads it.
    let load = service.post(&Path::new(&["generate"]), &json!({ "model": model_name, "stream": false }));
    send(load, connection.stall_timeout).await.ok()?;
    loaded().await??.context_length.tokens()
}

/// Empty when Ollama does not tell, since a model works without them.
async fn details(service: &Service, model_name: &str, deadline: Instant) -> Details {
    fetch(service.post(&Path::new(&["show"]), &json!({ "model": model_name })), deadline).await.unwrap_or_default()
}

impl Details {
    fn context_tokens(&self) -> Option<u32> {
        let architecture = self.model_info["general.architecture"].as_str()?;
        Size::tokens_in(&self.model_info[format!("{architecture}.context_length")])
    }
}
