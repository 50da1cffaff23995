//! What the page computes without the DOM, so that it can be tested without a browser.

pub mod applet_bridge;
pub mod applets;
pub mod chat;
pub mod composer;
pub mod diff;
pub mod editor;
pub mod evals;
pub mod files;
pub mod format;
pub mod git;
pub mod intents;
pub mod markdown;
pub mod models;
pub mod picker;
pub mod search;
pub mod sidebar;
pub mod tool_call;
pub mod usage;
pub mod zoom;
