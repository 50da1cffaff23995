use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use skilldock_protocol::{Attributes, Replay, ReplaySetup};

#[cfg(feature = "ssr")]
use super::backend;
use crate::transport::{CallError, SecretClient};

#[server(prefix = "/api/fn", endpoint = "replay_setup", input = Json, client = SecretClient)]
pub async fn load_replay_setup(session_id: String, turn_seq: u64) -> Result<ReplaySetup, CallError> {
    Ok(backend().replay_setup(session_id, turn_seq).await?)
}

#[server(prefix = "/api/fn", endpoint = "start_replay", input = Json, client = SecretClient)]
pub async fn start_replay(session_id: String, turn_seq: u64, choices: Attributes) -> Result<Replay, CallError> {
    Ok(backend().start_replay(session_id, turn_seq, choices).await?)
}

#[server(prefix = "/api/fn", endpoint = "end_replay", input = Json, client = SecretClient)]
pub async fn end_replay(replay_id: String, keep: bool) -> Result<(), CallError> {
    Ok(backend().end_replay(replay_id, keep).await?)
}
