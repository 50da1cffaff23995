//! Where a service is, and how requests reach it.

use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, RequestBuilder, Url};
use serde_json::Value;
use skilldock_protocol::{ApiError, ErrorCode, Vendor};

use super::Connection;
use crate::formats::{self, Dialect, Origin, Path, WireFormat};

const MAX_QUOTE_CHARS: usize = 500;
/// Anything shorter is a placeholder, and hiding it would garble ordinary words.
const MIN_SECRET_BYTES: usize = 4;
const MIN_UNMISTAKABLE_BYTES: usize = 8;
const HIDDEN: &str = "[hidden]";

pub(super) struct Service {
    pub format: &'static dyn WireFormat,
    /// The address without credentials or query, fit to be shown.
    pub address: String,
    root: Url,
    headers: HeaderMap,
    secrets: Vec<String>,
    client: Client,
}

impl Service {
    pub fn new(connection: &Connection) -> Result<Self, ApiError> {
        let (format, root) = api_root(connection)?;
        let failure = |error| ApiError::new(ErrorCode::Internal, format!("The HTTP client could not start: {error}."));
        let client = skilldock_base::http::client_for(&root).map_err(failure)?;
        let key = connection.api_key.as_deref().map(str::trim).filter(|key| !key.is_empty());
        let in_headers = connection.headers.iter().map(|(_, value)| without_scheme(value.trim()));
        Ok(Self {
            format,
            address: shown(&root),
            headers: headers(format.dialect(), key, &connection.headers)?,
            secrets: secrets(&client, &root, key.into_iter().chain(in_headers)),
            root,
            client,
        })
    }

    pub fn has_key(&self) -> bool {
        self.headers.keys().any(|name| ["auth", "key", "token"].iter().any(|word| name.as_str().contains(word)))
    }

    pub fn origin(&self, model_name: &str) -> Origin {
        Origin(format!("{} {} {model_name}", self.format.dialect().name, self.address))
    }

    /// A segment stays one segment, whatever it holds.
    fn url(&self, path: &Path) -> Url {
        let mut url = self.root.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(&path.segments);
        }
        if let Some((name, value)) = path.query {
            url.query_pairs_mut().append_pair(name, value);
        }
        url
    }

    pub fn shown_url(&self, path: &Path) -> String {
        shown(&self.url(path))
    }

    pub fn get(&self, path: &Path) -> RequestBuilder {
        self.client.get(self.url(path)).headers(self.headers.clone())
    }

    /// Asks for a path next to the API's own, as `/props` is to `/v1`.
    pub fn get_beside(&self, path: &[&str]) -> RequestBuilder {
        let mut url = self.root.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop().extend(path);
        }
        self.client.get(url).headers(self.headers.clone())
    }

    pub fn post(&self, path: &Path, body: &Value) -> RequestBuilder {
        self.client.post(self.url(path)).headers(self.headers.clone()).json(body)
    }

    /// Makes a service's words fit to show and store: one short line, with no secret in it.
    pub fn quote(&self, words: &str) -> String {
        let words = self.secrets.iter().fold(words.to_owned(), |words, secret| hide(words, secret));
        // Some services echo a key with only its middle starred out.
        let words = words.split_whitespace().map(|word| if word.contains("***") { HIDDEN } else { word });
        let mut line = words.collect::<Vec<_>>().join(" ");
        if let Some((end, _)) = line.char_indices().nth(MAX_QUOTE_CHARS) {
            line.replace_range(end.., "…");
        }
        line
    }
}

fn shown(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path().trim_end_matches('/'))
}

pub(super) fn api_root(connection: &Connection) -> Result<(&'static dyn WireFormat, Url), ApiError> {
    let format = formats::of(connection.provider)
        .ok_or_else(|| ApiError::invalid("This agent runs on this machine, and has no address."))?;
    let Dialect { version, takes_any_version, endpoints, .. } = format.dialect();
    let default = Vendor::of(connection.provider, None).map_or("", |vendor| vendor.address);
    let given = connection.base_url.as_deref().map(str::trim).filter(|url| !url.is_empty());
    let parsed = Url::parse(given.unwrap_or(default)).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = parsed.ok_or_else(|| {
        let message = "The model's base URL is not a web address. Write it like http://127.0.0.1:8080/v1.";
        ApiError::new(ErrorCode::ModelUnreachable, message)
    })?;
    let path = url.path().trim_end_matches('/');
    let is_version = |part: &str| part.strip_prefix('v').is_some_and(|rest| rest.starts_with(char::is_numeric));
    let stem = path.trim_end_matches("/v1");
    let path = match endpoints.iter().find_map(|endpoint| path.strip_suffix(endpoint)) {
        // The address of the endpoint itself is taken at its word, which reaches an API that has no `/v1`.
        Some(root) => root.to_owned(),
        None if takes_any_version && stem.split('/').any(is_version) => stem.to_owned(),
        None => format!("{}/{version}", stem.trim_end_matches(&format!("/{version}"))),
    };
    url.set_path(&path);
    Ok((format, url))
}

/// The person's own come last, and so replace any of the same name.
fn headers(dialect: Dialect, key: Option<&str>, own: &[(String, String)]) -> Result<HeaderMap, ApiError> {
    let secret = |value: &str, what: &str| {
        let mut header = HeaderValue::from_str(value.trim()).map_err(|_| {
            let message = format!("{what} holds a line break or a control character. Copy it again.");
            ApiError::new(ErrorCode::ModelAuth, message)
        })?;
        header.set_sensitive(true);
        Ok::<_, ApiError>(header)
    };
    let mut headers = HeaderMap::new();
    for &(name, value) in dialect.headers {
        headers.insert(name, HeaderValue::from_static(value));
    }
    if let Some(key) = key {
        let (name, scheme) = dialect.key_header;
        headers.insert(name, secret(&format!("{scheme}{key}"), "The API key")?);
    }
    for (name, value) in own {
        let name = HeaderName::try_from(name.trim())
            .map_err(|_| ApiError::invalid("An extra header has no valid name. Write each as `Name: value`."))?;
        let value = secret(value, &format!("The header {name}"))?;
        headers.insert(name, value);
    }
    Ok(headers)
}

/// A value such as "Bearer abc" may be echoed without its first word.
fn without_scheme(value: &str) -> &str {
    let is_scheme = |word: &str| ["bearer", "basic", "token"].contains(&word.to_lowercase().as_str());
    value.split_once(' ').filter(|(word, _)| is_scheme(word)).map_or(value, |(_, rest)| rest.trim())
}

/// A short secret is hidden only where it is a whole word, so that "prod" leaves "production" alone.
fn hide(words: String, secret: &str) -> String {
    if secret.len() >= MIN_UNMISTAKABLE_BYTES {
        return words.replace(secret, HIDDEN);
    }
    let (mut shown, mut from) = (String::new(), 0);
    for (at, _) in words.match_indices(secret) {
        let end = at + secret.len();
        if !words[..at].ends_with(char::is_alphanumeric) && !words[end..].starts_with(char::is_alphanumeric) {
            shown.extend([&words[from..at], HIDDEN]);
            from = end;
        }
    }
    shown + &words[from..]
}

/// Every form in which a service could echo a credential, longest first.
fn secrets<'a>(client: &Client, root: &Url, given: impl Iterator<Item = &'a str>) -> Vec<String> {
    let decoded = |text: &str| -> String {
        let mut probe = root.clone();
        probe.set_query(Some(&format!("={}", text.replace('+', "%2B").replace('&', "%26"))));
        probe.query_pairs().map(|(_, value)| value).collect()
    };
    let in_query = root.query().into_iter().flat_map(|query| query.split('&'));
    let in_url =
        in_query.filter_map(|pair| Some(pair.split_once('=')?.1)).chain(root.password()).chain([root.username()]);
    let mut secrets: Vec<String> = in_url.flat_map(|text| [text.to_owned(), decoded(text)]).collect();
    secrets.extend(given.map(str::to_owned));
    if let Ok(request) = client.get(root.clone()).build()
        && let Some(Ok(basic)) = request.headers().get(AUTHORIZATION).map(HeaderValue::to_str)
    {
        secrets.push(basic.trim_start_matches("Basic ").to_owned());
    }
    secrets.retain(|secret| secret.len() >= MIN_SECRET_BYTES);
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    secrets
}
