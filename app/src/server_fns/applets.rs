use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use skilldock_protocol::{AppletList, PathAccess};

#[cfg(feature = "ssr")]
use super::backend;
use crate::transport::{CallError, SecretClient};

#[server(prefix = "/api/fn", endpoint = "applets", input = Json, client = SecretClient)]
pub async fn load_applets(session_id: String) -> Result<AppletList, CallError> {
    Ok(backend().applets(session_id).await?)
}

#[server(prefix = "/api/fn", endpoint = "check_path", input = Json, client = SecretClient)]
pub async fn check_path(session_id: String, path: String) -> Result<PathAccess, CallError> {
    Ok(backend().check_path(session_id, path).await?)
}

#[server(prefix = "/api/fn", endpoint = "allow_folder", input = Json, client = SecretClient)]
pub async fn allow_folder(session_id: String, folder: String) -> Result<(), CallError> {
    Ok(backend().allow_folder(session_id, folder).await?)
}

#[server(prefix = "/api/fn", endpoint = "note_applet_opened", input = Json, client = SecretClient)]
pub async fn note_applet_opened(label: String, href: String, is_file: bool) -> Result<(), CallError> {
    Ok(backend().note_applet_opened(label, href, is_file).await?)
}
