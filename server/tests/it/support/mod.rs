mod app;
mod client;

use std::time::Duration;

pub use app::{App, TOKEN};
pub use client::Client;
use serde_json::Value;
use skilldock_test_support::Recorded;

/// Only so that a broken test ends; nothing asserts on time.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub fn system_prompt(request: &Recorded) -> String {
    let first = &request.body["messages"][0];
    if first["role"] == "system" { first["content"].as_str().unwrap().to_owned() } else { String::new() }
}

pub fn types(events: &[Value]) -> Vec<&str> {
    events.iter().map(|event| event["type"].as_str().unwrap()).collect()
}
