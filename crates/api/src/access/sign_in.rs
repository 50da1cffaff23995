//! Trading the token for the cookie and the page's secret.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use skilldock_protocol::limits::MAX_SIGN_IN_BYTES;
use skilldock_protocol::{ErrorCode, SECRET_HEADER, SECRET_STORAGE_KEY};
use url::form_urlencoded;

use super::{Access, SIGN_IN_PATH, content_policy, random_secret};
use crate::Failure;
use crate::bounds::read_body;

const LOADER: &str = include_str!("loader.html");
const PAGE: &str = include_str!("sign_in.html");
/// The longest that browsers keep a cookie.
const COOKIE_SECONDS: u32 = 400 * 24 * 60 * 60;

pub(super) async fn form() -> Response {
    page(&form_html("/", false))
}

pub(super) async fn submit(
    State(access): State<Arc<Access>>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Failure> {
    let body = read_body(body, MAX_SIGN_IN_BYTES).await?;
    let typed = field(&body, "token").unwrap_or_default();
    // People paste the whole link as readily as the token.
    let from_link = typed.split_once('?').and_then(|(_, query)| field(query.as_bytes(), "token"));
    Ok(attempt(&access, &headers, from_link.as_deref().unwrap_or(&typed), &field(&body, "next").unwrap_or_default()))
}

/// Answers a page's address that has `?token=`, and sends the browser on to the same address without it.
pub(super) fn by_link(access: &Access, request: &Request) -> Option<Response> {
    let query = request.uri().query()?.as_bytes();
    let token = field(query, "token")?;
    let others = form_urlencoded::parse(query).filter(|(name, _)| name != "token");
    let rest = form_urlencoded::Serializer::new(String::new()).extend_pairs(others).finish();
    let path = request.uri().path();
    let next = if rest.is_empty() { path.to_owned() } else { format!("{path}?{rest}") };
    Some(attempt(access, request.headers(), &token, &next))
}

/// A browser opens an address with the cookie alone. This page fetches it again with the secret, and becomes it.
pub(super) fn loader() -> Response {
    let nonce = random_secret();
    let html =
        LOADER.replace("@nonce@", &nonce).replace("@key@", SECRET_STORAGE_KEY).replace("@header@", SECRET_HEADER);
    ([(header::CONTENT_SECURITY_POLICY, content_policy(&nonce))], Html(html)).into_response()
}

pub(super) fn refuse(request: &Request, is_page: bool) -> Response {
    let accept = request.headers().get(header::ACCEPT).and_then(|accept| accept.to_str().ok());
    let body = if is_page && accept.is_some_and(|accept| accept.contains("text/html")) {
        page(&form_html(request.uri().path_and_query().map_or("/", |next| next.as_str()), false))
    } else {
        let message =
            "Send the access token as `Authorization: Bearer TOKEN`, or open the link that Skilldock printed.";
        Failure::new(ErrorCode::Unauthorized, message).into_response()
    };
    (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], body).into_response()
}

fn attempt(access: &Access, headers: &HeaderMap, token: &str, next: &str) -> Response {
    if !access.credentials.signs_in(token.trim()) {
        return (StatusCode::UNAUTHORIZED, page(&form_html(next, true))).into_response();
    }
    let mut response = page(&format!(
        r#"<h1>Signing in…</h1><noscript><p>Skilldock needs JavaScript.</p></noscript>
<p id="signed-in" hidden data-key="{SECRET_STORAGE_KEY}" data-secret="{}" data-next="{}">
This browser blocks the storage that Skilldock needs. Allow site data for this address, and open the link again.</p>"#,
        access.credentials.page_secret,
        own_path(next),
    ));
    let secure = if access.addresses.is_secure(headers) { "; Secure" } else { "" };
    let (name, value) = (&access.cookie_name, &access.credentials.cookie);
    let cookie = format!("{name}={value}; Path=/; Max-Age={COOKIE_SECONDS}; HttpOnly; SameSite=Strict{secure}");
    response.headers_mut().extend(HeaderValue::from_str(&cookie).map(|cookie| (header::SET_COOKIE, cookie)));
    response
}

fn form_html(next: &str, failed: bool) -> String {
    let alert = if failed { r#"<p role="alert">That is not this server's token.</p>"# } else { "" };
    format!(
        r#"<h1>Sign in to Skilldock</h1>
<p>Open the link that Skilldock printed when it started, or paste it here.</p>
<form method="post" action="{SIGN_IN_PATH}">
<input type="hidden" name="next" value="{}">
<label for="token">Access token</label>
<input id="token" name="token" type="password" autocomplete="current-password" required autofocus>
{alert}<button>Sign in</button>
</form>"#,
        own_path(next),
    )
}

fn page(main: &str) -> Response {
    let nonce = random_secret();
    let html = PAGE.replace("@nonce@", &nonce).replace("@main@", main);
    ([(header::CONTENT_SECURITY_POLICY, content_policy(&nonce))], Html(html)).into_response()
}

/// `next` as an attribute's value if it is a path on this server, or else the home page.
fn own_path(next: &str) -> String {
    let plain = next.bytes().all(|byte| byte.is_ascii_graphic() && !b"\\\"<>".contains(&byte));
    let own = plain && next.starts_with('/') && !next.starts_with("//") && !next.starts_with(SIGN_IN_PATH);
    if own { next.replace('&', "&amp;") } else { "/".to_owned() }
}

pub(super) fn field(encoded: &[u8], wanted: &str) -> Option<String> {
    form_urlencoded::parse(encoded).find(|(name, _)| name == wanted).map(|(_, value)| value.into_owned())
}
