//! Keeps what a person was shown until they act on it, so that nothing is fetched twice.

use std::any::Any;
use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use skilldock_protocol::{ApiError, ErrorCode};

pub const KEPT_FOR: Duration = Duration::from_secs(15 * 60);
const MAX_KEPT: usize = 16;

type Kept = VecDeque<(String, Arc<dyn Any + Send + Sync>)>;

/// The most recently used first.
#[derive(Default)]
pub struct Shown(Mutex<Kept>);

impl Shown {
    /// Gives its ticket, which the caller must `forget` once [`KEPT_FOR`] has passed.
    pub fn keep(&self, value: Arc<dyn Any + Send + Sync>) -> String {
        // Random, so that a page left open over a restart cannot name something else.
        let ticket = format!("{:016x}", RandomState::new().hash_one(Instant::now()));
        let mut kept = self.0.lock();
        kept.push_front((ticket.clone(), value));
        kept.truncate(MAX_KEPT);
        ticket
    }

    pub fn get<T: Any + Send + Sync>(&self, ticket: &str) -> Result<Arc<T>, ApiError> {
        let mut kept = self.0.lock();
        let found = kept.iter().position(|(known, _)| known == ticket).and_then(|index| kept.remove(index));
        kept.extend(found.clone());
        let used = usize::from(found.is_some());
        kept.rotate_right(used);
        found.and_then(|(_, value)| value.downcast().ok()).ok_or_else(|| {
            ApiError::new(ErrorCode::NotFound, "What was fetched is no longer kept. Fetch the source again.")
        })
    }

    pub fn forget(&self, ticket: &str) {
        self.0.lock().retain(|(known, _)| known != ticket);
    }
}
