//! What views compute: picker search and grouping, the composer's mentions, panels' intents, and Markdown as a typed tree.

pub mod applet_bridge;
pub mod applets;
pub mod composer;
pub mod diff;
pub mod editor;
pub mod files;
pub mod format;
pub mod git;
pub mod intents;
pub mod markdown;
pub mod models;
pub mod picker;
pub mod tool_call;
pub mod usage;
pub mod zoom;
