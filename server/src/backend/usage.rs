use async_trait::async_trait;
use skilldock_app::UsageBackend;
use skilldock_protocol::{ApiError, UsageQuery, UsageReport};

use super::HubBackend;

#[async_trait]
impl UsageBackend for HubBackend {
    async fn usage(&self, query: UsageQuery) -> Result<UsageReport, ApiError> {
        self.0.usage(&query).await
    }
}
