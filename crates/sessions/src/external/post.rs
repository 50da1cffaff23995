//! Handing one message to an external agent.

use std::sync::OnceLock;
use std::time::Duration;

use reqwest::{Client, Url, redirect};
use serde_json::Value;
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
                let error = error.without_url();
                let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
                let cause = causes.last().map(ToString::to_string).unwrap_or_default();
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
        // It fails only when a provider is installed already.
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds with only a C compiler")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let builder = || {
            let builder = Client::builder().no_proxy().redirect(redirect::Policy::none()).timeout(TIME_LIMIT);
            // An agent that was restarted would leave a dead connection in the pool.
            builder.pool_max_idle_per_host(0).user_agent(concat!("skilldock/", env!("CARGO_PKG_VERSION")))
        };
        // A machine with no root certificates can still speak plain HTTP.
        builder().build().or_else(|_| builder().tls_certs_only([]).build())
    });
    client
        .as_ref()
        .map_err(|error| ApiError::new(ErrorCode::Internal, format!("The HTTP client did not start: {error}.")))
}
