//! How many sockets may be open. A server with no file to spare could not even say that it is full.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use skilldock_protocol::ErrorCode;
use skilldock_protocol::limits::MAX_SOCKETS;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::Failure;

/// For the database, other requests and child processes.
const SPARE_FILES: usize = 128;

#[derive(Clone)]
pub(crate) struct ConnectionLimit {
    free: Arc<Semaphore>,
    count: usize,
}

impl ConnectionLimit {
    pub fn new() -> Self {
        let count = raise_open_files().saturating_sub(SPARE_FILES).clamp(1, MAX_SOCKETS);
        Self { free: Arc::new(Semaphore::new(count)), count }
    }
}

/// Held for as long as a socket is open.
pub(crate) struct ConnectionPermit {
    _permit: OwnedSemaphorePermit,
}

impl<S: Send + Sync> FromRequestParts<S> for ConnectionPermit {
    type Rejection = (StatusCode, Failure);

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Self::Rejection> {
        let ConnectionLimit { free, count } = parts.extensions.remove().expect("the socket's route has a limit");
        free.try_acquire_owned().map(|_permit| Self { _permit }).map_err(|_| {
            let message = format!("This server takes at most {count} sockets at once. Close one first.");
            (StatusCode::SERVICE_UNAVAILABLE, Failure::new(ErrorCode::TooLarge, message))
        })
    }
}

/// Gives how many files may now be open. A process often starts with 256 or 1,024, and may ask for more.
#[cfg(unix)]
fn raise_open_files() -> usize {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

    const WANTED: u64 = 2 * MAX_SOCKETS as u64;
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let (current, wanted) = (current.unwrap_or(WANTED), maximum.unwrap_or(WANTED).min(WANTED));
    let raised = current < wanted && setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum }).is_ok();
    usize::try_from(if raised { wanted } else { current }).unwrap_or(usize::MAX)
}

#[cfg(not(unix))]
fn raise_open_files() -> usize {
    usize::MAX
}
