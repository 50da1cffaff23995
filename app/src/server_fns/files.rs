//! A missing or unreadable path is an ordinary answer here, and not a failed request.

use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use skilldock_protocol::{ApiError, FolderPage, FolderQuery, ImageInfo};

#[cfg(feature = "ssr")]
use super::backend;
use crate::transport::{CallError, SecretClient};

#[server(prefix = "/api/fn", endpoint = "list_folder", input = Json, client = SecretClient)]
pub async fn list_folder(session_id: String, query: FolderQuery) -> Result<Result<FolderPage, ApiError>, CallError> {
    Ok(backend().list_folder(session_id, query).await)
}

#[server(prefix = "/api/fn", endpoint = "image_info", input = Json, client = SecretClient)]
pub async fn load_image_info(session_id: String, path: String) -> Result<Result<ImageInfo, ApiError>, CallError> {
    Ok(backend().image_info(session_id, path).await)
}
