//! The page's script, WebAssembly, stylesheet, icons and manifest.

use axum::Router;
use axum::extract::Path;
use axum::http::{HeaderMap, HeaderValue, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use skilldock_api::{ASSET_PREFIX, Failure};
use skilldock_protocol::ErrorCode;
use tower_http::compression::CompressionLayer;

use self::source::{VERSION, find};

/// The folder in the assets' addresses. It names their content, so browsers may keep them for good.
pub fn folder() -> String {
    format!("{}/{VERSION}", ASSET_PREFIX.trim_start_matches('/'))
}

/// The routes of the page's static files.
pub fn routes() -> Router {
    let lifetime = if cfg!(feature = "embed") { "public, max-age=31536000, immutable" } else { "no-store" };
    // An unoptimised build would spend seconds on each load to compress its far larger page.
    let gzip = CompressionLayer::new().gzip(!cfg!(debug_assertions));
    Router::new()
        .route("/favicon.svg", get(favicon))
        .route(
            &format!("/{}/{{name}}", folder()),
            get(async move |Path(name): Path<String>, headers: HeaderMap| serve(&name, &headers, lifetime)),
        )
        .layer(gzip)
}

/// The page asks for `?news` while a chat needs the person.
async fn favicon(uri: axum::http::Uri, headers: HeaderMap) -> Response {
    serve(
        if uri.query() == Some("news") { "favicon-news.svg" } else { "favicon.svg" },
        &headers,
        "public, max-age=86400",
    )
}

fn serve(name: &str, headers: &HeaderMap, lifetime: &'static str) -> Response {
    let content_type = match name.rsplit('.').next() {
        Some("wasm") => "application/wasm",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("png") => "image/png",
        Some("webmanifest") => "application/manifest+json",
        _ => "image/svg+xml",
    };
    let accepted = headers.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let takes_brotli = accepted.split(',').any(|offer| {
        let (name, weight) = offer.split_once(';').unwrap_or((offer, ""));
        name.trim() == "br" && weight.trim().trim_start_matches("q=").parse() != Ok(0.0)
    });
    let Some((body, is_brotli)) = find(name, takes_brotli) else {
        return Failure::new(ErrorCode::NotFound, "There is no such file.").into_response();
    };
    let described =
        [(header::CONTENT_TYPE, content_type), (header::CACHE_CONTROL, lifetime), (header::VARY, "accept-encoding")];
    let mut response = (described, body).into_response();
    if is_brotli {
        response.headers_mut().insert(header::CONTENT_ENCODING, HeaderValue::from_static("br"));
    }
    response
}

#[cfg(feature = "embed")]
mod source {
    use axum::body::Bytes;

    include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

    /// The body, and whether it is in brotli. Each file is embedded once, so it is unpacked for a client that needs that.
    pub fn find(name: &str, takes_brotli: bool) -> Option<(Bytes, bool)> {
        let &(_, mut body) = FILES.iter().find(|(known, _)| *known == name)?;
        if takes_brotli || !IS_BROTLI {
            return Some((Bytes::from_static(body), IS_BROTLI));
        }
        let mut plain = Vec::new();
        brotli_decompressor::BrotliDecompress(&mut body, &mut plain).ok()?;
        Some((plain.into(), false))
    }
}

/// Reads what cargo-leptos wrote, from the workspace that it runs the server in.
#[cfg(not(feature = "embed"))]
mod source {
    use std::fs;

    use axum::body::Bytes;

    pub const VERSION: &str = "dev";

    pub fn find(name: &str, _takes_brotli: bool) -> Option<(Bytes, bool)> {
        let body = match name {
            "skilldock.css" => crate::stylesheet::bundle("style".as_ref()).map(String::into_bytes),
            "skilldock.js" => fs::read("target/site/pkg/skilldock.js"),
            "skilldock.wasm" | "skilldock_bg.wasm" => fs::read("target/site/pkg/skilldock.wasm"),
            "favicon.svg" | "favicon-news.svg" | "icon-192.png" | "icon-512.png" | "manifest.webmanifest" => {
                fs::read(format!("public/{name}"))
            }
            _ => return None,
        };
        Some((body.ok()?.into(), false))
    }
}
