use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use skilldock_protocol::{IntentCall, IntentResult, PanelList};

#[cfg(feature = "ssr")]
use super::backend;
use crate::transport::{CallError, SecretClient};

#[server(prefix = "/api/fn", endpoint = "panels", input = Json, client = SecretClient)]
pub async fn load_panels() -> Result<PanelList, CallError> {
    Ok(backend().panels().await?)
}

#[server(prefix = "/api/fn", endpoint = "use_panel", input = Json, client = SecretClient)]
pub async fn use_panel(session_id: String, call: IntentCall) -> Result<IntentResult, CallError> {
    Ok(backend().use_panel(session_id, call).await?)
}

#[server(prefix = "/api/fn", endpoint = "remove_panel", input = Json, client = SecretClient)]
pub async fn remove_panel(panel_id: String) -> Result<(), CallError> {
    Ok(backend().remove_panel(panel_id).await?)
}
