use async_trait::async_trait;
use skilldock_protocol::{ApiError, Attributes, Replay, ReplaySetup};

#[async_trait]
pub trait CompareBackend: Send + Sync {
    async fn replay_setup(&self, session_id: String, turn_seq: u64) -> Result<ReplaySetup, ApiError>;
    async fn start_replay(&self, session_id: String, turn_seq: u64, choices: Attributes) -> Result<Replay, ApiError>;
    /// Makes the replay an ordinary fork, or deletes it. One that has been kept is left alone.
    async fn end_replay(&self, replay_id: String, keep: bool) -> Result<(), ApiError>;
}
