//! The route for tokens and cost.

use axum::Json;
use axum::extract::State;
use skilldock_protocol::{UsageQuery, UsageReport};
use skilldock_sessions::Hub;

use crate::extract::Params;
use crate::rest::Answer;

/// Adds up the tokens and the estimated cost of turns, those of deleted sessions too.
#[utoipa::path(get, path = "/api/usage", params(UsageQuery), responses((status = 200, body = UsageReport)))]
pub(crate) async fn usage(State(hub): State<Hub>, Params(query): Params<UsageQuery>) -> Answer<UsageReport> {
    Ok(Json(hub.usage(&query).await?))
}
