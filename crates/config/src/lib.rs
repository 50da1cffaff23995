//! Reads and checks config.json.
