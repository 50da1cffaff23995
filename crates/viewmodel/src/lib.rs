//! What views compute: picker search and grouping, and Markdown as a typed tree.

pub mod format;
pub mod markdown;
pub mod picker;
