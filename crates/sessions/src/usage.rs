//! What the turns of all sessions have used and cost.

use skilldock_protocol::{UsageQuery, UsageReport};
use skilldock_store::UsagePeriod;

use crate::{Hub, Result, now_ms, storage_error};

impl Hub {
    pub async fn usage(&self, query: &UsageQuery) -> Result<UsageReport> {
        self.store.usage(&UsagePeriod::new(query, now_ms())?).await.map_err(storage_error)
    }
}
