//! Asking a service which models it has.

use reqwest::RequestBuilder;
use serde::de::DeserializeOwned;
use serde_json::Value;
use skilldock_protocol::{ApiError, ErrorCode, Provider, Vendor};
use tokio::time::{Instant, timeout_at};

use super::exchange::send;
use super::fault::Fault;
use super::frames::document;
use super::service::Service;
use super::{Connection, local_servers, ollama, preferences};
use crate::ListedModel;
use crate::limits::LOOKUP_TIMEOUT;

/// The chat models of a service. The first is the one that a new chat gets.
pub async fn list_models(connection: &Connection) -> Result<Vec<ListedModel>, ApiError> {
    let service = Service::new(connection)?;
    listed(&service, connection).await.map_err(|fault| match fault {
        Fault::Refused(refusal) if refusal.code() == ErrorCode::UnknownModel => Fault::WrongApi.explain(&service),
        Fault::Cut => Fault::WrongApi.explain(&service),
        Fault::Stalled(_) => Fault::Unreachable(format!("no answer in {LOOKUP_TIMEOUT:?}")).explain(&service),
        fault => fault.explain(&service),
    })
}

async fn listed(service: &Service, connection: &Connection) -> Result<Vec<ListedModel>, Fault> {
    let deadline = Instant::now() + LOOKUP_TIMEOUT;
    let list: Value = fetch(service.get(&service.format.list_path()), deadline).await?;
    let mut models = service.format.read_list(&list).map_err(|_| Fault::WrongApi)?;
    if connection.provider == Provider::Ollama {
        return Ok(ollama::described(service, models, deadline).await);
    }
    local_servers::describe(service, &list, &mut models, deadline).await;
    // Another server that speaks a vendor's format has names of its own, such as those with "instruct".
    let is_own_list =
        |vendor: &&Vendor| vendor.is_at(connection.base_url.as_deref()) || preferences::has_preferred(vendor, &models);
    let vendor = connection.vendor.filter(is_own_list);
    models.retain(|model| preferences::is_named_for_chat(vendor, &model.id));
    preferences::sort(connection.vendor, &mut models);
    Ok(models)
}

pub(super) async fn fetch<T: DeserializeOwned>(request: RequestBuilder, deadline: Instant) -> Result<T, Fault> {
    let reading = async { document(send(request, LOOKUP_TIMEOUT).await?, LOOKUP_TIMEOUT).await };
    let text = timeout_at(deadline, reading).await.map_err(|_| Fault::Stalled(LOOKUP_TIMEOUT))??;
    serde_json::from_str(&text).map_err(|_| Fault::WrongApi)
}
