//! A scripted model server, and clients for a Skilldock under test. It is for tests alone.

mod client;
mod fixture;
mod reply;
mod server;

use std::time::Duration;

pub use client::Client;
pub use fixture::{Fixture, TOKEN};
pub use reply::{Hold, Reply};
use serde_json::Value;
pub use server::{Recorded, ScriptedModel};

/// How long a test waits. It is only so that a broken test ends; nothing asserts on time.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// The system prompt of a request to the model, or nothing.
pub fn system_prompt(request: &Recorded) -> String {
    let first = &request.body["messages"][0];
    if first["role"] == "system" { first["content"].as_str().unwrap().to_owned() } else { String::new() }
}

/// The `type` of each event.
pub fn types(events: &[Value]) -> Vec<&str> {
    events.iter().map(|event| event["type"].as_str().unwrap()).collect()
}
