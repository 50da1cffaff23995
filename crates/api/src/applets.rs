//! The list of applets, and the documents of people's own.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::{Html, IntoResponse, Response};
use skilldock_protocol::{AppletList, Name};
use skilldock_service::Services;

use crate::Failure;
use crate::error::Answer;
use crate::extract::Id;

/// The sandbox gives the document an origin of its own, even when it is opened outside the frame.
const DOCUMENT_POLICY: &str = "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline'; \
    style-src 'unsafe-inline'; img-src data:; form-action 'none'; base-uri 'none'; frame-ancestors 'self'";

/// Lists the applets, and the folders that were ignored.
#[utoipa::path(get, path = "/api/applets", responses((status = 200, body = AppletList)))]
pub(crate) async fn list_applets(State(services): State<Arc<Services>>) -> Answer<AppletList> {
    Ok(Json(services.applets.list().await?))
}

/// One of people's own applets as a single sandboxed document.
#[utoipa::path(
    get, path = "/api/applets/{slug}/document", params(("slug" = String, Path)),
    responses(
        (status = 200, body = String, content_type = "text/html"),
        (status = 404, description = "Why it cannot be opened.", body = String, content_type = "text/plain")
    )
)]
pub(crate) async fn applet_document(State(services): State<Arc<Services>>, Id(slug): Id<Name>) -> Response {
    let headers = [(header::CONTENT_SECURITY_POLICY, DOCUMENT_POLICY), (header::X_DNS_PREFETCH_CONTROL, "off")];
    match services.applets.document(slug.into()).await {
        Ok(document) => (headers, Html(document)).into_response(),
        // A person reads this in the frame.
        Err(error) => {
            let message = error.message.clone();
            (Failure::from(error).into_response().status(), headers, message).into_response()
        }
    }
}
