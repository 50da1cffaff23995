//! What can go wrong with a request, and how it is put to a person.

use std::time::Duration;

use skilldock_base::http::root_cause;
use skilldock_protocol::{ApiError, ErrorCode};

use super::refusal::Refusal;
use super::service::Service;

pub(super) enum Fault {
    /// An error status, or an error object inside a stream.
    Refused(Refusal),
    /// The model wrote something that its own service could not read. It holds the service's word for that.
    Slipped(String),
    Unreachable(String),
    /// The connection or the stream ended before the answer did.
    Cut,
    Stalled(Duration),
    Malformed,
    WrongApi,
    /// Holds the limit in words.
    TooLarge(String),
}

impl From<reqwest::Error> for Fault {
    fn from(error: reqwest::Error) -> Self {
        if !error.is_connect() && !error.is_builder() {
            return Self::Cut;
        }
        Self::Unreachable(root_cause(&error.without_url()))
    }
}

impl Fault {
    /// What to tell a person while waiting to try again, when that may help.
    pub fn passing_cause(&self) -> Option<&'static str> {
        match self {
            Self::Cut => Some("The connection to the model broke"),
            Self::Slipped(_) => Some("The model wrote a call that could not be read"),
            Self::Refused(refusal) if refusal.lasting_limit().is_some() => None,
            Self::Refused(refusal) => match (refusal.code(), refusal.status) {
                (ErrorCode::ModelRateLimited, _) => Some("The model's service is limiting requests"),
                (ErrorCode::ModelError | ErrorCode::ModelTimeout, 408 | 500..) => Some("The model's service failed"),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn explain(&self, service: &Service) -> ApiError {
        let (code, rest) = match self {
            Self::Refused(refusal) => return refusal.explain(service),
            Self::Slipped(reason) => (
                ErrorCode::ModelError,
                format!(
                    "could not read the model's own call ({}). Retry, or choose another model.",
                    service.quote(reason)
                ),
            ),
            Self::Unreachable(cause) => (
                ErrorCode::ModelUnreachable,
                format!(
                    "could not be reached: {}. Check that it is running and that the base URL is right, then retry.",
                    service.quote(cause)
                ),
            ),
            Self::Cut => (ErrorCode::ModelError, "broke off before the answer was complete. Retry.".to_owned()),
            Self::Stalled(wait) => (
                ErrorCode::ModelTimeout,
                format!("timed out, with no output for {wait:?}. Check that it is working, then retry."),
            ),
            Self::Malformed => (
                ErrorCode::ModelError,
                "sent something that could not be read. Retry, and if it happens again check the service.".to_owned(),
            ),
            Self::WrongApi => (
                ErrorCode::ModelUnreachable,
                "answered, but not as this service's API does. Check the agent's service and address.".to_owned(),
            ),
            Self::TooLarge(limit) => (
                ErrorCode::ModelError,
                format!("went past the limit of {limit}, so it was stopped. Retry, or ask for less at once."),
            ),
        };
        ApiError::new(code, format!("The model's service at {} {rest}", service.address))
    }
}
