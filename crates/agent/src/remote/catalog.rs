//! Asking a service which models it has.

use futures::stream::{self, StreamExt};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use skilldock_protocol::{ApiError, ErrorCode, ModelInfo};
use tokio::time::{Instant, timeout_at};

use super::Connection;
use super::exchange::send;
use super::fault::Fault;
use super::frames::document;
use super::service::Service;
use crate::Api;
use crate::formats::{items_of, text_of};
use crate::limits::LOOKUP_TIMEOUT;

const LOOKUPS_AT_ONCE: usize = 8;
/// The size that is being served comes before the size that the model allows.
const CONTEXT_FIELDS: [&str; 8] = [
    "/meta/n_ctx",
    "/max_model_len",
    "/context_length",
    "/context_window",
    "/max_context_length",
    "/max_input_tokens",
    "/inputTokenLimit",
    "/meta/n_ctx_train",
];
/// Most lists do not say what a model is for, so its name has to.
const NOT_FOR_CHAT: [&str; 13] = [
    "embed",
    "embedding",
    "embeddings",
    "rerank",
    "reranker",
    "whisper",
    "tts",
    "transcribe",
    "moderation",
    "dall",
    "image",
    "realtime",
    "sora",
];
const NOT_FOR_CHAT_AT_OPENAI: [&str; 6] = ["babbage", "davinci", "instruct", "audio", "codex", "pro"];

/// Whether Ollama's own API is there. llama-server imitates its list of models, but with empty digests.
pub async fn is_ollama(connection: &Connection) -> bool {
    let Ok(service) = Service::new(&Connection { provider: Api::Ollama, ..connection.clone() }) else { return false };
    let list = fetch(service.request(Method::GET, service.url(&["tags"])), Instant::now() + LOOKUP_TIMEOUT).await;
    list.is_ok_and(|list| list["models"].as_array().is_some_and(|models| models.iter().all(|m| m["digest"] != "")))
}

/// The chat models of a service, in its own order, or the newest first where it is OpenAI's.
pub async fn list_models(connection: &Connection) -> Result<Vec<ModelInfo>, ApiError> {
    let service = Service::new(connection)?;
    let deadline = Instant::now() + LOOKUP_TIMEOUT;
    let models = match service.provider {
        Api::Ollama => ollama_models(&service, deadline).await,
        _ => listed_models(&service, deadline).await,
    };
    models.map_err(|fault| match fault {
        Fault::Refused(refusal) if refusal.code() == ErrorCode::UnknownModel => Fault::WrongApi.explain(&service),
        Fault::Cut => Fault::WrongApi.explain(&service),
        Fault::Stalled(_) => Fault::Unreachable(format!("no answer in {LOOKUP_TIMEOUT:?}")).explain(&service),
        fault => fault.explain(&service),
    })
}

async fn listed_models(service: &Service, deadline: Instant) -> Result<Vec<ModelInfo>, Fault> {
    let (list_key, id_key, page_size) = match service.provider {
        Api::Gemini => ("models", "name", Some("pageSize")),
        Api::Anthropic => ("data", "id", Some("limit")),
        _ => ("data", "id", None),
    };
    let mut url = service.url(&["models"]);
    if let Some(name) = page_size {
        url.query_pairs_mut().append_pair(name, "1000");
    }
    let list = fetch(service.request(Method::GET, url), deadline).await?;
    let mut entries: Vec<_> = list.get(list_key).unwrap_or(&list).as_array().ok_or(Fault::WrongApi)?.iter().collect();
    if service.provider == Api::Openai {
        entries.sort_by_key(|entry| std::cmp::Reverse(entry["created"].as_u64()));
    }
    let mut models: Vec<_> = entries
        .iter()
        .filter_map(|entry| {
            let id = entry[id_key].as_str()?;
            let id = if service.provider == Api::Gemini { id.trim_start_matches("models/") } else { id };
            let context_tokens = CONTEXT_FIELDS.iter().find_map(|field| size(entry.pointer(field)?));
            is_for_chat(service.provider, id, entry).then(|| ModelInfo {
                id: id.to_owned(),
                context_tokens,
                prices: None,
            })
        })
        .collect();
    // An older llama-server lists only the size that the model was trained for.
    if let ([model], [entry]) = (models.as_mut_slice(), entries.as_slice())
        && entry["owned_by"] == "llamacpp"
        && entry["meta"]["n_ctx"].is_null()
        && let Ok(props) = fetch(service.request(Method::GET, service.sibling_url("props")), deadline).await
    {
        model.context_tokens = size(&props["default_generation_settings"]["n_ctx"]).or(model.context_tokens);
    }
    Ok(models)
}

fn is_for_chat(provider: Api, id: &str, entry: &Value) -> bool {
    let can_generate = entry["supportedGenerationMethods"].as_array().is_none_or(|all| has(all, "generateContent"));
    let is_other_kind = |word: &str| {
        NOT_FOR_CHAT.contains(&word) || (provider == Api::Openai && NOT_FOR_CHAT_AT_OPENAI.contains(&word))
    };
    // llama-server's id is a path, whose folders say nothing of the model.
    let name = id.rsplit(['/', '\\']).next().unwrap_or(id).to_lowercase();
    can_generate
        && entry["capabilities"]["completion_chat"] != false
        && !name.split(|c: char| !c.is_ascii_alphabetic()).any(is_other_kind)
}

async fn ollama_models(service: &Service, deadline: Instant) -> Result<Vec<ModelInfo>, Fault> {
    let list = fetch(service.request(Method::GET, service.url(&["tags"])), deadline).await?;
    let entries = list.get("models").ok_or(Fault::WrongApi)?;
    let ids: Vec<_> = items_of(entries).iter().map(|entry| text_of(&entry["name"]).to_owned()).collect();
    let lookups = stream::iter(ids).map(|id| async move {
        let details = ollama_details(service, &id, deadline).await;
        let chats = match details["capabilities"].as_array() {
            Some(capabilities) => has(capabilities, "completion"),
            None => is_for_chat(Api::Ollama, &id, &details),
        };
        chats.then(|| ModelInfo { id, context_tokens: context_in(&details), prices: None })
    });
    Ok(lookups.buffered(LOOKUPS_AT_ONCE).collect::<Vec<_>>().await.into_iter().flatten().collect())
}

pub(super) async fn ollama_context(service: &Service, model_name: &str) -> Option<u32> {
    context_in(&ollama_details(service, model_name, Instant::now() + LOOKUP_TIMEOUT).await)
}

/// Null when Ollama does not tell, since a model works without them.
async fn ollama_details(service: &Service, model_name: &str, deadline: Instant) -> Value {
    let request = service.request(Method::POST, service.url(&["show"])).json(&json!({ "model": model_name }));
    fetch(request, deadline).await.unwrap_or_default()
}

fn context_in(details: &Value) -> Option<u32> {
    let facts = &details["model_info"];
    size(&facts[format!("{}.context_length", text_of(&facts["general.architecture"]))])
}

async fn fetch(request: RequestBuilder, deadline: Instant) -> Result<Value, Fault> {
    let reading = async { document(send(request, LOOKUP_TIMEOUT).await?, LOOKUP_TIMEOUT).await };
    let text = timeout_at(deadline, reading).await.map_err(|_| Fault::Stalled(LOOKUP_TIMEOUT))??;
    serde_json::from_str(&text).map_err(|_| Fault::WrongApi)
}

fn size(value: &Value) -> Option<u32> {
    u32::try_from(value.as_u64()?).ok().filter(|&size| size > 0)
}

fn has(list: &[Value], item: &str) -> bool {
    list.iter().any(|entry| entry == item)
}
