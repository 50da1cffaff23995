use async_trait::async_trait;
use skilldock_app::CompareBackend;
use skilldock_protocol::{ApiError, Attributes, Replay, ReplaySetup};

use super::HubBackend;

#[async_trait]
impl CompareBackend for HubBackend {
    async fn replay_setup(&self, session_id: String, turn_seq: u64) -> Result<ReplaySetup, ApiError> {
        self.0.replay_setup(&session_id, turn_seq).await
    }

    async fn start_replay(&self, session_id: String, turn_seq: u64, choices: Attributes) -> Result<Replay, ApiError> {
        self.0.start_replay(&session_id, turn_seq, choices).await
    }

    async fn end_replay(&self, replay_id: String, keep: bool) -> Result<(), ApiError> {
        if keep { self.0.keep_replay(&replay_id).await } else { self.0.drop_replay(&replay_id).await }
    }
}
