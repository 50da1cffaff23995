//! Requests to the hub, and its faults in plain words.

use std::time::Duration;

use reqwest::header::{AUTHORIZATION, HeaderValue, LOCATION, RANGE};
use reqwest::{Client, Response, StatusCode, Url};
use skilldock_base::http::{client_for, root_cause};
use tokio_util::sync::CancellationToken;

use super::{DownloadError, HubSettings};
use crate::catalog::{PUBLISHER, Size};

const MAX_REDIRECTS: usize = 10;

pub struct HubClient<'a> {
    pub cancel: &'a CancellationToken,
    client: Client,
    root: Url,
    authorization: Option<HeaderValue>,
    stall_timeout: Duration,
    model: &'static str,
}

pub struct RemoteFile {
    pub response: Response,
    /// Changes when the file does.
    pub version: Option<String>,
    pub sha256: Option<String>,
}

impl<'a> HubClient<'a> {
    pub fn new(settings: &HubSettings, size: &Size, cancel: &'a CancellationToken) -> Result<Self, DownloadError> {
        let failed = |message: &str| DownloadError::Failed(message.into());
        if settings.offline {
            return Err(failed("HF_HUB_OFFLINE forbids downloads. Start the server without it, or use a folder."));
        }
        let root = Url::parse(&settings.endpoint).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let root =
            root.ok_or_else(|| failed("HF_ENDPOINT is not a web address. Write it like https://example.com."))?;
        let authorization = settings.token().map(|token| HeaderValue::from_str(&format!("Bearer {token}")));
        let mut authorization = authorization
            .transpose()
            .map_err(|_| failed("The Hugging Face token holds a line break or a control character. Copy it again."))?;
        if let Some(header) = &mut authorization {
            header.set_sensitive(true);
        }
        let client =
            client_for(&root).map_err(|error| failed(&format!("The HTTP client could not start: {error}.")))?;
        Ok(Self { cancel, client, root, authorization, stall_timeout: settings.stall_timeout, model: size.id })
    }

    /// Asks for a file from byte `start` on. Redirects are followed here because they carry the checksum.
    pub async fn get(&self, name: &str, start: u64) -> Result<RemoteFile, DownloadError> {
        let mut url = self.root.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend([PUBLISHER, self.model, "resolve", "main", name]);
        }
        let mut linked = None;
        for _ in 0..=MAX_REDIRECTS {
            let is_hub = url.origin() == self.root.origin();
            let mut request = self.client.get(url.clone());
            if let Some(authorization) = self.authorization.as_ref().filter(|_| is_hub) {
                request = request.header(AUTHORIZATION, authorization);
            }
            if start > 0 {
                request = request.header(RANGE, format!("bytes={start}-"));
            }
            let response = self.wait(request.send(), "could not be reached").await?;
            let header = |name: &str| response.headers().get(name).and_then(|value| value.to_str().ok());
            let tag = |name| header(name).map(|tag| tag.trim_start_matches("W/").trim_matches('"').to_owned());
            linked = linked.or_else(|| tag("x-linked-etag"));
            let status = response.status();
            if let Some(next) = header(LOCATION.as_str()).and_then(|to| url.join(to).ok())
                && status.is_redirection()
            {
                url = next;
            } else if status.is_success() || (status == StatusCode::RANGE_NOT_SATISFIABLE && start > 0) {
                // A storage host's own tag can look like a SHA-256 without being the file's.
                let is_from_hub = linked.is_some() || is_hub;
                let version = linked.or_else(|| tag("etag"));
                let sha256 = version.clone().filter(|tag| is_from_hub && tag.len() == 64 && hex::decode(tag).is_ok());
                return Ok(RemoteFile { response, version, sha256 });
            } else {
                return Err(self.rejection(status, name));
            }
        }
        Err(DownloadError::Failed(format!("{} redirects in a circle. Check HF_ENDPOINT and your proxy.", self.host())))
    }

    /// Waits for the network until a pause or a stall.
    pub async fn wait<T>(
        &self,
        step: impl Future<Output = reqwest::Result<T>>,
        fault: &str,
    ) -> Result<T, DownloadError> {
        let outcome = self.cancel.run_until_cancelled(tokio::time::timeout(self.stall_timeout, step)).await;
        let fault = match outcome.ok_or(DownloadError::Paused)? {
            Ok(Ok(value)) => return Ok(value),
            Ok(Err(error)) => format!("{fault} ({})", root_cause(&error.without_url())),
            Err(_) => format!("sent nothing for {} s", self.stall_timeout.as_secs_f64()),
        };
        Err(DownloadError::Failed(format!(
            "{} {fault}. Check the connection and try again; what has come is kept.",
            self.host()
        )))
    }

    fn host(&self) -> &str {
        self.root.host_str().unwrap_or_default()
    }

    fn rejection(&self, status: StatusCode, name: &str) -> DownloadError {
        let (host, model, code) = (self.host(), self.model, status.as_u16());
        match code {
            401 if self.authorization.is_some() => DownloadError::Refused(format!(
                "{host} did not accept your Hugging Face token (HTTP 401). Renew or remove it, or use a folder."
            )),
            401 | 403 => {
                DownloadError::Refused(format!("{host} does not allow {model} to be downloaded here (HTTP {code})."))
            }
            404 => DownloadError::Refused(format!("{host} does not have {name} of {model} (HTTP 404).")),
            _ => DownloadError::Failed(format!("{host} could not send {model} (HTTP {code}). Try again in a while.")),
        }
    }
}
