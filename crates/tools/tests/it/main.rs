//! The tools, called through `Toolbox` as a turn calls them.
#![cfg(unix)]

mod checkpoints;
mod encodings;
mod files;
mod mcp;
mod project;
mod questions;
mod rules;
#[cfg(target_os = "linux")]
mod sandbox;
mod shell;
mod support;
mod web;
