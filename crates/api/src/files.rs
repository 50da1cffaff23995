//! Downloads, images, the files of a previewed page, and archives of skills.

use std::sync::Arc;

use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use skilldock_protocol::limits::MAX_ATTACHMENT_BYTES;
use skilldock_protocol::{PREVIEW_PREFIX, PathText, Ticket};
use skilldock_service::{Download, Services};
use skilldock_viewmodel::files::encoded;
use tokio::io::{AsyncRead, AsyncReadExt};
use utoipa::IntoParams;

use crate::Failure;
use crate::bounds::read_body;
use crate::error::Answer;
use crate::extract::{Id, Params};

const CHUNK_BYTES: usize = 64 * 1024;
/// An SVG that is opened by its address is a document: it may style itself, but runs nothing and loads nothing.
const IMAGE_POLICY: &str =
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; frame-ancestors 'none'";

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct FileQuery {
    /// Absolute, or from the session's project folder.
    #[param(value_type = String)]
    path: PathText,
    /// Has the browser show a PDF. Any other file is saved all the same.
    inline: Option<bool>,
}

/// Downloads a file from the folders that the session's applets may read.
#[utoipa::path(
    get, path = "/api/sessions/{id}/file", params(("id" = String, Path), FileQuery),
    responses((status = 200, description = "The file."))
)]
pub(crate) async fn download(
    State(services): State<Arc<Services>>,
    Id(id): Id,
    Params(query): Params<FileQuery>,
) -> Result<Response, Failure> {
    let Download { file, name, bytes, media_type, is_pdf } = services.applets.download(&id, query.path).await?;
    // A browser's viewer of PDFs does not start in a sandbox, and gives the document no access to our origin.
    let (disposition, media_type, policy) = match query.inline == Some(true) && is_pdf {
        true => ("inline", "application/pdf".to_owned(), "frame-ancestors 'self'"),
        false => ("attachment", media_type, "sandbox; default-src 'none'; frame-ancestors 'none'"),
    };
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CONTENT_LENGTH, bytes.to_string()),
        (header::CONTENT_DISPOSITION, format!("{disposition}; filename*=UTF-8''{}", encoded(&name))),
        (header::CONTENT_SECURITY_POLICY, policy.to_owned()),
    ];
    Ok((headers, streamed(tokio::fs::File::from_std(file).take(bytes))).into_response())
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct ImageQuery {
    /// Absolute, or from the session's project folder.
    #[param(value_type = String)]
    path: PathText,
}

/// Gives an image file from the folders that the session's applets may read.
#[utoipa::path(
    get, path = "/api/sessions/{id}/image", params(("id" = String, Path), ImageQuery),
    responses((status = 200, description = "A PNG, JPEG, GIF, WebP, AVIF, BMP, ICO or SVG image."))
)]
pub(crate) async fn image(
    State(services): State<Arc<Services>>,
    Id(id): Id,
    Params(query): Params<ImageQuery>,
) -> Result<Response, Failure> {
    let (info, content) = services.applets.read_image(&id, query.path).await?;
    let headers = [(header::CONTENT_TYPE, info.media_type.as_str()), (header::CONTENT_SECURITY_POLICY, IMAGE_POLICY)];
    Ok((headers, content).into_response())
}

/// The ticket is the only credential, since a sandboxed frame has no origin and sends no cookie.
pub(crate) async fn page_asset(
    State(services): State<Arc<Services>>,
    Id((ticket, path)): Id<(Ticket, PathText)>,
    request: HeaderMap,
) -> Result<Response, Failure> {
    let (Download { file, media_type, .. }, network) = services.applets.page_asset(&ticket, path.into()).await?;
    // The check in front of all routes has found this to be one of our own names. A policy cannot hold an IPv6 one.
    let host = request.get(header::HOST).and_then(|host| host.to_str().ok()).filter(|host| !host.starts_with('['));
    let own = host.map_or_else(|| "'self'".to_owned(), |host| format!("{host}{PREVIEW_PREFIX}{ticket}/"));
    let sources = if network { "*" } else { &own };
    let policy = format!(
        "sandbox allow-scripts allow-forms allow-modals; default-src {sources} data: blob: 'unsafe-inline' 'unsafe-eval'; \
         form-action 'none'; frame-ancestors 'self'"
    );
    // Modules and fonts load only if they may be read. No other kind may, so a page cannot send it anywhere.
    let is_readable = media_type.contains("javascript") || media_type.contains("font");
    let charset = if media_type.starts_with("text/") { "; charset=utf-8" } else { "" };
    let headers = [
        ("content-type", media_type + charset),
        ("content-security-policy", policy),
        ("cross-origin-resource-policy", "cross-origin".to_owned()),
        ("x-dns-prefetch-control", "off".to_owned()),
    ];
    let readable = is_readable.then_some([(header::ACCESS_CONTROL_ALLOW_ORIGIN, "null")]);
    Ok((headers, readable, streamed(tokio::fs::File::from_std(file))).into_response())
}

#[derive(Deserialize)]
pub(crate) struct Named {
    name: String,
}

/// Keeps an archive of skills that was dropped on the page, and gives the path by which it is a source.
pub(crate) async fn keep_archive(
    State(services): State<Arc<Services>>,
    Params(Named { name }): Params<Named>,
    body: Body,
) -> Answer<String> {
    let bytes = read_body(body, MAX_ATTACHMENT_BYTES as usize).await?;
    Ok(Json(services.library.keep_archive(&name, bytes.into()).await?))
}

pub(crate) fn streamed(file: impl AsyncRead + Unpin + Send + 'static) -> Body {
    Body::from_stream(futures::stream::try_unfold(file, async |mut file| {
        let mut chunk = Vec::with_capacity(CHUNK_BYTES);
        std::io::Result::Ok((file.read_buf(&mut chunk).await? > 0).then(|| (Bytes::from(chunk), file)))
    }))
}
