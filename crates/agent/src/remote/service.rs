//! Where a service is, and how requests reach it.

use std::net::IpAddr;
use std::sync::OnceLock;
use std::time::Duration;

use reqwest::header::{AUTHORIZATION, HeaderValue};
use reqwest::{Client, Method, RequestBuilder, Url, redirect};
use skilldock_protocol::{ApiError, ErrorCode};

use super::Connection;
use crate::Api;
use crate::formats::Origin;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const ANTHROPIC_VERSION: &str = "2023-06-01";
const MAX_QUOTE_CHARS: usize = 500;
/// Anything shorter is a placeholder, and hiding it would garble ordinary words.
const MIN_SECRET_BYTES: usize = 4;
const HIDDEN: &str = "[hidden]";

pub(super) struct Service {
    pub provider: Api,
    /// The address without credentials or query, fit to be shown.
    pub address: String,
    root: Url,
    key: Option<HeaderValue>,
    secrets: Vec<String>,
    client: Client,
}

impl Service {
    pub fn new(connection: &Connection) -> Result<Self, ApiError> {
        let root = api_root(connection)?;
        let client = client_for(&root)?;
        let key = connection.api_key.as_deref().map(str::trim).filter(|key| !key.is_empty());
        Ok(Self {
            provider: connection.provider,
            address: shown(&root),
            key: key.map(|key| key_header(connection.provider, key)).transpose()?,
            secrets: secrets(&client, &root, key),
            root,
            client,
        })
    }

    pub fn has_key(&self) -> bool {
        self.key.is_some()
    }

    pub fn origin(&self, model_name: &str) -> Origin {
        Origin(format!("{:?} {} {model_name}", self.provider, self.address))
    }

    /// A segment stays one segment, whatever it holds.
    pub fn url(&self, segments: &[&str]) -> Url {
        let mut url = self.root.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        url
    }

    /// A path next to the API's own, as `/props` is to `/v1`.
    pub fn sibling_url(&self, segment: &str) -> Url {
        let mut url = self.root.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop().push(segment);
        }
        url
    }

    pub fn chat_url(&self, model_name: &str) -> Url {
        match self.provider {
            Api::OpenaiCompatible | Api::Openai => self.url(&["chat", "completions"]),
            Api::Anthropic => self.url(&["messages"]),
            Api::Ollama => self.url(&["chat"]),
            Api::Gemini => {
                let method = format!("{}:streamGenerateContent", model_name.trim_start_matches("models/"));
                let mut url = self.url(&["models", &method]);
                url.query_pairs_mut().append_pair("alt", "sse");
                url
            }
        }
    }

    pub fn shown_chat_url(&self, model_name: &str) -> String {
        shown(&self.chat_url(model_name))
    }

    pub fn request(&self, method: Method, url: Url) -> RequestBuilder {
        let request = self.client.request(method, url);
        let (request, key_name) = match self.provider {
            Api::Anthropic => (request.header("anthropic-version", ANTHROPIC_VERSION), "x-api-key"),
            Api::Gemini => (request, "x-goog-api-key"),
            _ => (request, "authorization"),
        };
        match &self.key {
            Some(key) => request.header(key_name, key),
            None => request,
        }
    }

    /// Makes a service's words fit to show and store: one short line, with no secret in it.
    pub fn quote(&self, words: &str) -> String {
        let words = self.secrets.iter().fold(words.to_owned(), |words, secret| words.replace(secret, HIDDEN));
        // Some services echo a key with only its middle starred out.
        let words = words.split_whitespace().map(|word| if word.contains("***") { HIDDEN } else { word });
        let mut line = words.collect::<Vec<_>>().join(" ");
        if let Some((end, _)) = line.char_indices().nth(MAX_QUOTE_CHARS) {
            line.replace_range(end.., "…");
        }
        line
    }
}

pub(super) fn shown_address(connection: &Connection) -> Option<String> {
    api_root(connection).ok().map(|root| shown(&root))
}

fn shown(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path().trim_end_matches('/'))
}

fn api_root(connection: &Connection) -> Result<Url, ApiError> {
    let (default, version, endpoint) = match connection.provider {
        Api::OpenaiCompatible => ("http://127.0.0.1:8080", "v1", "/chat/completions"),
        Api::Openai => ("https://api.openai.com", "v1", "/chat/completions"),
        Api::Anthropic => ("https://api.anthropic.com", "v1", "/messages"),
        Api::Gemini => ("https://generativelanguage.googleapis.com", "v1beta", "/models"),
        Api::Ollama => ("http://127.0.0.1:11434", "api", "/chat"),
    };
    let given = connection.base_url.as_deref().map(str::trim).filter(|url| !url.is_empty());
    let parsed = Url::parse(given.unwrap_or(default)).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = parsed.ok_or_else(|| {
        let message = "The model's base URL is not a web address. Write it like http://127.0.0.1:8080/v1.";
        ApiError::new(ErrorCode::ModelUnreachable, message)
    })?;
    let path = url.path().trim_end_matches('/');
    let is_version = |part: &str| part.strip_prefix('v').is_some_and(|rest| rest.starts_with(char::is_numeric));
    let stem = path.trim_end_matches("/v1");
    let path = match (path.strip_suffix(endpoint), connection.provider) {
        // The address of the endpoint itself is taken at its word, which reaches an API that has no `/v1`.
        (Some(root), _) => root.to_owned(),
        (None, Api::OpenaiCompatible | Api::Openai) if stem.split('/').any(is_version) => stem.to_owned(),
        _ => format!("{}/{version}", stem.trim_end_matches(&format!("/{version}"))),
    };
    url.set_path(&path);
    Ok(url)
}

fn key_header(provider: Api, key: &str) -> Result<HeaderValue, ApiError> {
    let scheme = if matches!(provider, Api::Anthropic | Api::Gemini) { "" } else { "Bearer " };
    let mut header = HeaderValue::from_str(&format!("{scheme}{key}")).map_err(|_| {
        ApiError::new(ErrorCode::ModelAuth, "The API key holds a line break or a control character. Copy it again.")
    })?;
    header.set_sensitive(true);
    Ok(header)
}

/// Every form in which a service could echo a credential, longest first.
fn secrets(client: &Client, root: &Url, key: Option<&str>) -> Vec<String> {
    let decoded = |text: &str| -> String {
        let mut probe = root.clone();
        probe.set_query(Some(&format!("={}", text.replace('+', "%2B").replace('&', "%26"))));
        probe.query_pairs().map(|(_, value)| value).collect()
    };
    let in_query = root.query().into_iter().flat_map(|query| query.split('&'));
    let in_url =
        in_query.filter_map(|pair| Some(pair.split_once('=')?.1)).chain(root.password()).chain([root.username()]);
    let mut secrets: Vec<String> = in_url.flat_map(|text| [text.to_owned(), decoded(text)]).collect();
    secrets.extend(key.map(str::to_owned));
    if let Ok(request) = client.get(root.clone()).build()
        && let Some(Ok(basic)) = request.headers().get(AUTHORIZATION).map(HeaderValue::to_str)
    {
        secrets.push(basic.trim_start_matches("Basic ").to_owned());
    }
    secrets.retain(|secret| secret.len() >= MIN_SECRET_BYTES);
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    secrets
}

fn client_for(url: &Url) -> Result<Client, ApiError> {
    type Shared = OnceLock<reqwest::Result<Client>>;
    static DIRECT: Shared = OnceLock::new();
    static PROXIED: Shared = OnceLock::new();

    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let is_local = match host.parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => host == "localhost" || host.ends_with(".localhost"),
    };
    let builder = || {
        // A redirect could carry the key to another host.
        let builder = Client::builder().redirect(redirect::Policy::none()).connect_timeout(CONNECT_TIMEOUT);
        let builder = builder.user_agent(concat!("skilldock/", env!("CARGO_PKG_VERSION")));
        if is_local { builder.no_proxy() } else { builder }
    };
    let client = if is_local { &DIRECT } else { &PROXIED }.get_or_init(|| {
        // It fails only when a provider is installed already.
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds with only a C compiler")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // A machine with no root certificates can still speak plain HTTP.
        builder().build().or_else(|_| builder().tls_certs_only([]).build())
    });
    let failure = |error| ApiError::new(ErrorCode::Internal, format!("The HTTP client could not start: {error}."));
    client.as_ref().cloned().map_err(failure)
}
