use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use skilldock_protocol::{LibraryScope, ShelfPage, ShelfQuery};

#[cfg(feature = "ssr")]
use super::backend;
use crate::transport::{CallError, SecretClient};

#[server(prefix = "/api/fn", endpoint = "shelf", input = Json, client = SecretClient)]
pub async fn load_shelf(scope: LibraryScope, query: ShelfQuery) -> Result<ShelfPage, CallError> {
    Ok(backend().shelf(scope, query).await?)
}
