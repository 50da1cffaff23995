//! What the turns of all sessions have used and cost.

use skilldock_protocol::{UsageQuery, UsageReport};
use skilldock_sessions::now_ms;
use skilldock_store::{Store, UsagePeriod};

use crate::Result;

/// The reports of tokens and cost.
pub struct UsageService {
    store: Store,
}

impl UsageService {
    pub(crate) fn new(store: Store) -> Self {
        Self { store }
    }

    /// Adds up the turns of a period, those of deleted sessions too.
    pub async fn report(&self, query: &UsageQuery) -> Result<UsageReport> {
        Ok(self.store.usage(&UsagePeriod::new(query, now_ms())?).await?)
    }
}
