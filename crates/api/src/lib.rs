//! Access checks, the socket, REST and the page's calls.

mod access;
mod applets;
mod bounds;
pub mod calls;
mod connections;
mod error;
mod export;
mod external;
mod extract;
mod files;
mod listing;
mod mcp;
mod openapi;
mod outbox;
mod panels;
mod presets;
mod records;
mod rest;
mod socket;
mod unique_keys;
mod workspace;

use std::sync::Arc;

use axum::routing::{get, post};
use axum::{Extension, Router};
use skilldock_service::Services;
use utoipa::OpenApi;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub use access::{ASSET_PREFIX, Access, Credentials, Guarded, PublicUrl, content_policy, guard, random_secret};
pub use bounds::with_checked_body;
pub use error::Failure;

/// The socket and REST. They check nothing themselves: put them behind [`guard`].
pub fn routes(services: Arc<Services>) -> Router {
    let (rest, paths) = rest_routes().split_for_parts();
    rest.route("/ws", get(socket::upgrade).layer(Extension(connections::ConnectionLimit::new())))
        .route("/api/previews/{ticket}/{*path}", get(files::page_asset))
        .route("/api/archives", post(files::keep_archive))
        .route(skilldock_protocol::MCP_CALLBACK_PATH, get(mcp::callback))
        .route("/api/openapi.json", get(async move || openapi::document(paths)))
        .method_not_allowed_fallback(error::method_not_allowed)
        .with_state(services)
}

/// Each handler's `#[utoipa::path]` gives its method, its path and its entry in the OpenAPI document.
fn rest_routes() -> OpenApiRouter<Arc<Services>> {
    OpenApiRouter::with_openapi(openapi::Outline::openapi())
        .routes(routes!(rest::health))
        .routes(routes!(rest::list_agents))
        .routes(routes!(rest::list_skills))
        .routes(routes!(rest::search_skills))
        .routes(routes!(listing::list_by_folder))
        .routes(routes!(external::reply))
        .routes(routes!(rest::list_sessions, rest::create_session))
        .routes(routes!(rest::get_session, rest::delete_session))
        .routes(routes!(rest::list_events))
        .routes(routes!(rest::send_message))
        .routes(routes!(rest::control))
        .routes(routes!(rest::update_attributes))
        .routes(routes!(rest::answer_approval))
        .routes(routes!(rest::fork))
        .routes(routes!(workspace::list_grants))
        .routes(routes!(workspace::revoke))
        .routes(routes!(workspace::trust))
        .routes(routes!(workspace::list_changes))
        .routes(routes!(workspace::undo))
        .routes(routes!(workspace::redo))
        .routes(routes!(records::attach))
        .routes(routes!(records::content))
        .routes(routes!(records::request))
        .routes(routes!(export::export))
        .routes(routes!(files::image))
        .routes(routes!(files::download))
        .routes(routes!(panels::run_intent))
        .routes(routes!(panels::list_panels, panels::register_panel))
        .routes(routes!(panels::remove_panel))
        .routes(routes!(presets::list_presets, presets::save_preset))
        .routes(routes!(presets::delete_preset))
        .routes(routes!(presets::export_preset))
        .routes(routes!(presets::import_preset))
        .routes(routes!(presets::set_default_preset))
        .routes(routes!(applets::list_applets))
        .routes(routes!(applets::applet_document))
        .routes(routes!(records::search))
        .routes(routes!(records::usage))
}
