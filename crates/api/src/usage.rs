//! The route for tokens and cost.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use skilldock_protocol::{UsageQuery, UsageReport};
use skilldock_service::Services;

use crate::error::Answer;
use crate::extract::Params;

/// Adds up the tokens and the estimated cost of turns, those of deleted sessions too.
#[utoipa::path(get, path = "/api/usage", params(UsageQuery), responses((status = 200, body = UsageReport)))]
pub(crate) async fn usage(
    State(services): State<Arc<Services>>,
    Params(query): Params<UsageQuery>,
) -> Answer<UsageReport> {
    Ok(Json(services.usage.report(&query).await?))
}
