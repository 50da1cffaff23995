//! What must hold of each parser for any input. Each `check` panics if it does not.

pub mod filters;
pub mod frontmatter;
pub mod git;
pub mod markdown;
