//! The status and the changes of a git repository. Viewing runs none of its programs and writes nothing.

mod act;
mod contents;
mod diff;
mod hunks;
mod porcelain;
mod repo;
mod run;
mod status;

pub use act::act;
pub use diff::diff;
pub use hunks::diff_texts;
pub use porcelain::{Entry, Version, parse_status};
pub use status::status;
