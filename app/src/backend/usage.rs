use async_trait::async_trait;
use skilldock_protocol::{ApiError, UsageQuery, UsageReport};

#[async_trait]
pub trait UsageBackend: Send + Sync {
    async fn usage(&self, query: UsageQuery) -> Result<UsageReport, ApiError>;
}
