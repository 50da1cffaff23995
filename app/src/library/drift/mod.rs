//! The copies of a skill, and copying one over another.

mod copies;
mod overwrite;

pub use copies::Copies;
