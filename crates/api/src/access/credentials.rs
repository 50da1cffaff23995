//! The token, and the two values that a browser holds in its place.

use axum::http::{HeaderMap, HeaderName, header};
use hmac::{Hmac, KeyInit, Mac};
use parking_lot::Mutex;
use sha2::Sha256;
use skilldock_protocol::{READ_KEY_CHARS, SECRET_HEADER, SOCKET_SECRET_PREFIX};
use subtle::ConstantTimeEq;

/// The secrets that a request may show.
pub struct Credentials {
    token: String,
    run_token: String,
    /// Browsers send it to every port of the host, so alone it opens no chat.
    pub(super) cookie: String,
    /// Kept in the origin's own storage, which other ports cannot see.
    pub(super) page_secret: String,
    launch_token: Mutex<Option<String>>,
}

/// Makes a secret of 192 random bits, in hexadecimal.
pub fn random_secret() -> String {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes).expect("the system has a source of random bytes");
    hex::encode(bytes)
}

impl Credentials {
    /// Derives the browser's secrets from the access token.
    pub fn new(token: String) -> Self {
        let derive = |purpose: &str| {
            let mac = Hmac::<Sha256>::new_from_slice(token.as_bytes()).expect("HMAC takes a key of any length");
            hex::encode(mac.chain_update(purpose).finalize().into_bytes())
        };
        Self {
            cookie: derive("cookie"),
            page_secret: derive("page"),
            token,
            run_token: random_secret(),
            launch_token: Mutex::default(),
        }
    }

    /// The access token.
    pub fn token(&self) -> &str {
        &self.token
    }

    /// A bearer token that ends with this process, so that it may be written down when `token` may not.
    pub fn run_token(&self) -> &str {
        &self.run_token
    }

    /// A token that signs one browser in, once. Other users can read the browser's command line.
    pub fn issue_launch_token(&self) -> String {
        self.launch_token.lock().insert(random_secret()).clone()
    }

    pub(super) fn signs_in(&self, given: &str) -> bool {
        let mut launch_token = self.launch_token.lock();
        same(given, &self.token) || launch_token.take_if(|token| same(given, token)).is_some()
    }

    pub(super) fn admit_bearer(&self, headers: &HeaderMap) -> bool {
        bearer_tokens(headers).any(|token| same(token, &self.token) || same(token, &self.run_token))
    }

    pub(super) fn has_cookie(&self, headers: &HeaderMap, cookie_name: &str) -> bool {
        values(headers, header::COOKIE)
            .flat_map(|cookies| cookies.split(';'))
            .filter_map(|cookie| cookie.trim().split_once('='))
            .any(|(name, value)| name == cookie_name && same(value, &self.cookie))
    }

    pub(super) fn has_page_secret(&self, headers: &HeaderMap) -> bool {
        let socket_secrets = values(headers, header::SEC_WEBSOCKET_PROTOCOL)
            .flat_map(|offered| offered.split(','))
            .filter_map(|offered| offered.trim().strip_prefix(SOCKET_SECRET_PREFIX));
        let mut secrets = values(headers, HeaderName::from_static(SECRET_HEADER)).chain(socket_secrets);
        secrets.any(|secret| same(secret, &self.page_secret))
    }

    pub(super) fn is_read_key(&self, given: &str) -> bool {
        same(given, &self.page_secret[..READ_KEY_CHARS])
    }

    /// Takes one more bearer token, in the place of the one for this run.
    pub(super) fn also_accepting(self, token: Option<String>) -> Self {
        Self { run_token: token.unwrap_or(self.run_token), ..self }
    }
}

pub(crate) fn bearer_tokens(headers: &HeaderMap) -> impl Iterator<Item = &str> {
    let pairs = values(headers, header::AUTHORIZATION).filter_map(|value| value.split_once(' '));
    pairs.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token.trim())
}

fn values(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &str> {
    // The `headers` crate reads only ASCII, and a token or another app's cookie on this host may hold more.
    headers.get_all(name).into_iter().filter_map(|value| std::str::from_utf8(value.as_bytes()).ok())
}

fn same(given: &str, expected: &str) -> bool {
    given.as_bytes().ct_eq(expected.as_bytes()).into()
}
