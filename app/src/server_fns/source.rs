use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use skilldock_protocol::{
    InstallChoice, InstallPreview, InstallStep, LibraryScope, LocalEdit, SkillOrigin, SourceOffer, UpdateCheck,
};

#[cfg(feature = "ssr")]
use super::backend;
use crate::transport::{CallError, SecretClient};

#[server(prefix = "/api/fn", endpoint = "load_origin", input = Json, client = SecretClient)]
pub async fn load_origin(scope: LibraryScope, key: String) -> Result<Option<SkillOrigin>, CallError> {
    Ok(backend().skill_origin(scope, key).await?)
}

#[server(prefix = "/api/fn", endpoint = "check_update", input = Json, client = SecretClient)]
pub async fn check_update(scope: LibraryScope, key: String) -> Result<UpdateCheck, CallError> {
    Ok(backend().check_update(scope, key).await?)
}

#[server(prefix = "/api/fn", endpoint = "apply_update", input = Json, client = SecretClient)]
pub async fn apply_update(scope: LibraryScope, ticket: String, overwrite: bool) -> Result<(), CallError> {
    Ok(backend().apply_update(scope, ticket, overwrite).await?)
}

#[server(prefix = "/api/fn", endpoint = "remove_skill", input = Json, client = SecretClient)]
pub async fn remove_skill(scope: LibraryScope, key: String, seen: Vec<LocalEdit>) -> Result<(), CallError> {
    Ok(backend().remove_skill(scope, key, seen).await?)
}

#[server(prefix = "/api/fn", endpoint = "open_source", input = Json, client = SecretClient)]
pub async fn open_source(scope: LibraryScope, address: String, branch: String) -> Result<SourceOffer, CallError> {
    Ok(backend().open_source(scope, address, branch).await?)
}

#[server(prefix = "/api/fn", endpoint = "preview_install", input = Json, client = SecretClient)]
pub async fn preview_install(ticket: String, choice: InstallChoice) -> Result<InstallPreview, CallError> {
    Ok(backend().preview_install(ticket, choice).await?)
}

#[server(prefix = "/api/fn", endpoint = "previewed_text", input = Json, client = SecretClient)]
pub async fn previewed_text(ticket: String, id: String, name: String) -> Result<Option<String>, CallError> {
    Ok(backend().previewed_text(ticket, id, name).await?)
}

#[server(prefix = "/api/fn", endpoint = "install_skills", input = Json, client = SecretClient)]
pub async fn install_skills(
    scope: LibraryScope,
    ticket: String,
    replace: Vec<String>,
) -> Result<Vec<InstallStep>, CallError> {
    Ok(backend().install(scope, ticket, replace).await?)
}
