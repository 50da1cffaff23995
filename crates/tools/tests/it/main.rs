//! The tools, called through `Toolbox` as a turn calls them.
#![cfg(unix)]

mod encodings;
mod files;
mod mcp;
mod project;
mod shell;
mod support;
