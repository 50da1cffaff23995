//! The two calls that travel as Leptos server functions: discovering skills, and changing a session's attributes.

use leptos::prelude::*;
use leptos::server_fn::codec::{GetUrl, Json};
#[cfg(feature = "ssr")]
use skilldock_protocol::calls;
use skilldock_protocol::{AttributesPatch, Catalog, Session, SessionId};

#[cfg(feature = "ssr")]
use crate::transport::call;
use crate::transport::{ErrorBody, SecretClient};

/// Discovers a session's skills. The browser keeps the answer for good when it is the version that the address names.
#[server(prefix = "/api/fn", endpoint = "catalog", input = GetUrl, client = SecretClient)]
pub async fn load_catalog(session_id: SessionId, version: String) -> Result<Catalog, ErrorBody> {
    use axum::http::{HeaderValue, header::CACHE_CONTROL};

    let response = expect_context::<leptos_axum::ResponseOptions>();
    let catalog = call(calls::LoadCatalog { session_id }).await;
    let is_asked_version = catalog.as_ref().is_ok_and(|catalog| catalog.version == version);
    let policy = if is_asked_version { "private, max-age=31536000, immutable" } else { "no-store" };
    response.insert_header(CACHE_CONTROL, HeaderValue::from_static(policy));
    Ok(catalog?)
}

/// Changes a session's attributes, and tells every client.
#[server(prefix = "/api/fn", endpoint = "update_attributes", input = Json, client = SecretClient)]
pub async fn update_attributes(session_id: SessionId, patch: AttributesPatch) -> Result<Session, ErrorBody> {
    Ok(call(calls::UpdateAttributes { session_id, patch }).await?)
}
