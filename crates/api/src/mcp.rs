//! Where the browser comes back after signing in to an MCP server.

use std::sync::Arc;

use axum::extract::{RawQuery, State};
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use skilldock_service::Services;

/// It is open, since the browser arrives from another site. Only the `state` of a sign-in that was begun here counts.
pub(crate) async fn callback(State(services): State<Arc<Services>>, RawQuery(query): RawQuery) -> Response {
    match services.mcp.finish_sign_in(&query.unwrap_or_default()).await {
        // A redirect would still count as coming from the other site, and so lack our cookie.
        Ok(()) => Html(
            r#"<!doctype html><meta http-equiv="refresh" content="0;url=/settings"><a href="/settings">Signed in</a>"#,
        )
        .into_response(),
        Err(error) => {
            (StatusCode::BAD_REQUEST, format!("{} Go back to Settings to try again.", error.message)).into_response()
        }
    }
}
