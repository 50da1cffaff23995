//! One check in front of every route, so that a new route is closed unless it is named here.

mod addresses;
mod credentials;
mod guarded;
mod programs;
mod sign_in;

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{HeaderValue, Method, header};
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use skilldock_protocol::limits::MAX_REQUEST_BYTES;
use skilldock_protocol::{ErrorCode, MCP_CALLBACK_PATH, PREVIEW_PREFIX, SECRET_HEADER};

pub use self::addresses::PublicUrl;
use self::addresses::{Foreign, OwnAddresses};
pub(crate) use self::credentials::bearer_tokens;
pub use self::credentials::{Credentials, random_secret};
pub use self::guarded::Guarded;
use crate::Failure;
use crate::bounds::check_request;
use crate::external::is_callback;

/// Everything beneath this is a static asset, and open to all.
pub const ASSET_PREFIX: &str = "/pkg";
const SIGN_IN_PATH: &str = "/sign-in";

/// Who may use one listener, and by which addresses.
pub struct Access {
    credentials: Credentials,
    addresses: OwnAddresses,
    cookie_name: String,
}

impl Access {
    /// `host` is the name or address that the server was asked to listen on, and `bound` what came of it.
    pub fn new(credentials: Credentials, host: &str, bound: SocketAddr, public_url: PublicUrl) -> Self {
        let cookie_name = format!("skilldock_{}", bound.port());
        Self { credentials, addresses: OwnAddresses::new(host, bound, public_url), cookie_name }
    }

    /// The link that signs a browser in with `token`.
    pub fn link(&self, token: &str) -> String {
        let query = url::form_urlencoded::Serializer::new(String::new()).append_pair("token", token).finish();
        format!("{}/?{query}", self.addresses.local_origin())
    }

    /// Where the server is reached from its own machine.
    pub fn origin(&self) -> String {
        self.addresses.local_origin()
    }

    /// The secrets that are accepted.
    pub fn credentials(&self) -> &Credentials {
        &self.credentials
    }
}

/// Adds the sign-in page to `routes`, and puts the checks in front of them all.
pub fn guard(routes: Router, access: Arc<Access>) -> Guarded {
    let sign_in = get(sign_in::form).post(sign_in::submit).with_state(access.clone());
    let bounded = routes
        .route(SIGN_IN_PATH, sign_in)
        .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
        .layer(from_fn(check_request));
    Guarded(bounded.layer(from_fn_with_state(access, check)))
}

/// The content security policy of a page.
/// Images come from our own origin alone: an address that a model wrote could carry the chat away.
/// So do frames, which also keeps an applet from sending its own frame elsewhere. Only applets let themselves be framed.
pub fn content_policy(nonce: &str) -> HeaderValue {
    let policy = format!(
        "default-src 'none'; script-src 'nonce-{nonce}' 'strict-dynamic' 'wasm-unsafe-eval'; \
         style-src 'self' 'nonce-{nonce}'; style-src-attr 'unsafe-inline'; img-src 'self'; connect-src 'self'; \
         frame-src 'self'; manifest-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    );
    HeaderValue::from_str(&policy).unwrap_or(NOTHING_ALLOWED)
}

const NOTHING_ALLOWED: HeaderValue = HeaderValue::from_static("default-src 'none'; frame-ancestors 'none'");

async fn check(State(access): State<Arc<Access>>, request: Request, next: Next) -> Response {
    let mut response = match intercept(&access, &request) {
        Some(response) => response,
        None => next.run(request).await,
    };
    let headers = response.headers_mut();
    headers.entry(header::CONTENT_SECURITY_POLICY).or_insert(NOTHING_ALLOWED);
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    headers.entry("cross-origin-resource-policy").or_insert(HeaderValue::from_static("same-origin"));
    response
}

/// The answer to a request that must not reach its route.
fn intercept(access: &Access, request: &Request) -> Option<Response> {
    let (headers, path) = (request.headers(), request.uri().path());
    let checked = access.addresses.check(headers);
    // A previewed page has no origin, and its route checks its ticket.
    let has_no_origin = || headers.get(header::ORIGIN).is_some_and(|origin| origin == "null");
    let is_own_host = checked.is_ok() || matches!(checked, Err(Foreign::Origin)) && has_no_origin();
    if is_own_host && request.method() == Method::GET && path.starts_with(PREVIEW_PREFIX) {
        return None;
    }
    if let Err(foreign) = checked {
        let message = match foreign {
            Foreign::Host => "This server does not answer to that Host. To allow it, set publicUrl in config.json.",
            Foreign::Origin => "Requests from another Origin are refused. To allow one, set publicUrl in config.json.",
        };
        return Some(Failure::new(ErrorCode::Forbidden, message).into_response());
    }
    let reads = matches!(*request.method(), Method::GET | Method::HEAD) && !headers.contains_key(header::UPGRADE);
    let is_page = reads && path != "/ws" && !path.starts_with("/api/");
    if is_page && let Some(response) = sign_in::by_link(access, request) {
        return Some(response);
    }
    let is_asset = path == "/favicon.svg" || path.strip_prefix(ASSET_PREFIX).is_some_and(|rest| rest.starts_with('/'));
    let signs_in = path == SIGN_IN_PATH && (reads || request.method() == Method::POST);
    let open = signs_in
        || is_callback(request.method(), path)
        || (reads && (path == "/healthz" || path == MCP_CALLBACK_PATH || is_asset));
    let credentials = &access.credentials;
    if open || credentials.admit_bearer(headers) {
        return None;
    }
    if !credentials.has_cookie(headers, &access.cookie_name) {
        return Some(sign_in::refuse(request, is_page));
    }
    let key = sign_in::field(request.uri().query().unwrap_or_default().as_bytes(), "key");
    let has_key = key.is_some_and(|key| credentials.is_read_key(&key));
    if credentials.has_page_secret(headers) || (reads && (has_key || is_embedded(path))) {
        return None;
    }
    // With a secret that is wrong, the loader would only fetch itself.
    let loads = is_page && !headers.contains_key(SECRET_HEADER);
    Some(if loads { sign_in::loader() } else { sign_in::refuse(request, is_page) })
}

/// What the server's own HTML embeds, and so cannot carry a key: an applet's code, and content that is named by its
/// digest, which nobody knows who has not read the chat.
fn is_embedded(path: &str) -> bool {
    let parts: Vec<&str> = path.split('/').skip(1).collect();
    matches!(parts[..], ["api", "applets", _, "document"] | ["api", "sessions", _, "contents", _])
}
