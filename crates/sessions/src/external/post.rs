//! Handing one message to an external agent.

use std::sync::OnceLock;
use std::time::Duration;

use reqwest::{Client, Url};
use serde_json::Value;
use skilldock_base::http;
use skilldock_protocol::{ApiError, ErrorCode};

use crate::Result;

/// For taking the message. The reply may take any time.
const TIME_LIMIT: Duration = Duration::from_secs(30);

pub(crate) struct Post {
    pub name: String,
    pub url: Url,
    pub body: Value,
}

impl Post {
    pub async fn send(self) -> Result<()> {
        // The rest of the address may hold a secret.
        let place = self.url.origin().ascii_serialization();
        let failure = |code, what: String| Err(ApiError::new(code, format!("{} at {place} {what}", self.name)));
        match client()?.post(self.url.clone()).json(&self.body).send().await.map(|response| response.status()) {
            Ok(status) if status.is_success() => Ok(()),
            Ok(status) if status.is_redirection() => failure(
                ErrorCode::ModelError,
                format!("answered {status}. Redirects are not followed: put the final address in external.inputUrl."),
            ),
            Ok(status) => failure(ErrorCode::ModelError, format!("refused the message with {status}.")),
            Err(error) if error.is_timeout() => failure(
                ErrorCode::ModelTimeout,
                format!("did not confirm the message in {} seconds. It may still reply.", TIME_LIMIT.as_secs()),
            ),
            Err(error) => {
                let cause = http::root_cause(&error.without_url());
                failure(
                    ErrorCode::ModelUnreachable,
                    format!("cannot be reached: {cause}. Start it, or correct external.inputUrl, and retry."),
                )
            }
        }
    }
}

fn client() -> Result<&'static Client> {
    static CLIENT: OnceLock<reqwest::Result<Client>> = OnceLock::new();
    let client = CLIENT.get_or_init(|| {
        // An agent that was restarted would leave a dead connection in the pool.
        http::client(|builder| builder.no_proxy().timeout(TIME_LIMIT).pool_max_idle_per_host(0))
    });
    client
        .as_ref()
        .map_err(|error| ApiError::new(ErrorCode::Internal, format!("The HTTP client did not start: {error}.")))
}
