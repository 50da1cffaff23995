//! Access checks, the socket and REST.

mod access;
mod applets;
mod bounds;
mod error;
mod export;
mod external;
mod extract;
mod image;
mod listing;
mod openapi;
mod outbox;
mod panels;
mod presets;
mod records;
mod rest;
mod seats;
mod socket;
mod usage;

use axum::routing::{delete, get, patch, post};
use axum::{Extension, Router};
use skilldock_sessions::Hub;

pub use access::{ASSET_PREFIX, Access, Credentials, Guarded, PublicUrl, content_policy, guard, random_secret};
pub use error::Failure;

/// The socket and REST. They check nothing themselves: put them behind [`guard`].
pub fn routes(hub: Hub) -> Router {
    Router::new()
        .route("/healthz", get(rest::health))
        .route("/ws", get(socket::upgrade).layer(Extension(seats::Seats::new())))
        .route("/api/openapi.json", get(openapi::document))
        .route("/api/agents", get(rest::list_agents))
        .route("/api/skills", get(rest::list_skills))
        .route("/api/skills/list", post(listing::list_by_folder))
        .route("/api/external/{sessionId}/reply", post(external::reply))
        .route("/api/sessions", get(rest::list_sessions).post(rest::create_session))
        .route("/api/sessions/{id}", get(rest::get_session).delete(rest::delete_session))
        .route("/api/sessions/{id}/events", get(rest::list_events))
        .route("/api/sessions/{id}/messages", post(rest::send_message))
        .route("/api/sessions/{id}/control", post(rest::control))
        .route("/api/sessions/{id}/attributes", patch(rest::update_attributes))
        .route("/api/sessions/{id}/approvals", post(rest::answer_approval))
        .route("/api/sessions/{id}/fork", post(rest::fork))
        .route("/api/sessions/{id}/attachments", post(records::attach))
        .route("/api/sessions/{id}/contents/{digest}", get(records::content))
        .route("/api/sessions/{id}/requests/{digest}", get(records::request))
        .route("/api/sessions/{id}/export", get(export::export))
        .route("/api/sessions/{id}/image", get(image::image))
        .route("/api/sessions/{id}/intents", post(panels::run_intent))
        .route("/api/panels", get(panels::list_panels).post(panels::register_panel))
        .route("/api/panels/{panelId}", delete(panels::remove_panel))
        .route("/api/presets", get(presets::list_presets).post(presets::save_preset))
        .route("/api/presets/{name}", delete(presets::delete_preset))
        .route("/api/agents/{agentId}/default-preset", post(presets::set_default_preset))
        .route("/api/applets", get(applets::list_applets))
        .route("/api/applets/{slug}/document", get(applets::applet_document))
        .route("/api/search", get(records::search))
        .route("/api/usage", get(usage::usage))
        .method_not_allowed_fallback(error::method_not_allowed)
        .with_state(hub)
}
