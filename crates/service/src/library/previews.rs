//! Keeps what a person was shown until they act on it, so that nothing is fetched twice.

use std::sync::Arc;
use std::time::Duration;

use hashlink::LruCache;
use parking_lot::Mutex;

const LIFETIME: Duration = Duration::from_secs(15 * 60);
const CAPACITY: usize = 16;

/// A small cache whose entries are named by tickets. Each is dropped on time, since it may hold a cloned repository.
pub struct PreviewCache<T>(Arc<Mutex<LruCache<String, T>>>);

impl<T> Default for PreviewCache<T> {
    fn default() -> Self {
        Self(Arc::new(Mutex::new(LruCache::new(CAPACITY))))
    }
}

impl<T: Clone + Send + 'static> PreviewCache<T> {
    /// Adds an entry, and gives its ticket.
    pub fn insert(&self, value: T) -> String {
        // Random, so that a page left open over a restart cannot name something else.
        let ticket = format!("{:016x}", getrandom::u64().expect("the system has a source of random bytes"));
        self.0.lock().insert(ticket.clone(), value);
        let (entries, expiring) = (Arc::downgrade(&self.0), ticket.clone());
        tokio::spawn(async move {
            tokio::time::sleep(LIFETIME).await;
            tokio::task::spawn_blocking(move || {
                drop(entries.upgrade().map(|entries| entries.lock().remove(&expiring)))
            });
        });
        ticket
    }

    /// Gives an entry, unless it has expired or made way for newer ones.
    pub fn get(&self, ticket: &str) -> Option<T> {
        self.0.lock().get(ticket).cloned()
    }

    /// Drops an entry that has been acted on.
    pub fn remove(&self, ticket: &str) {
        self.0.lock().remove(ticket);
    }
}
