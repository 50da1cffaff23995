//! What views compute: picker search and grouping, the composer's mentions, panels' intents, and Markdown as a typed tree.

pub mod composer;
pub mod format;
pub mod intents;
pub mod markdown;
pub mod picker;
