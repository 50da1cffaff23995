//! The installer and the updater, for the page. Every function here blocks.

mod install;
mod update;

use skilldock_protocol::{ApiError, ErrorCode, SourceVersion};
use skilldock_skills::install::{Origin, Refusal};

pub use install::{Opened, Preview};
pub use update::{check, check_all, delete, origin, remove};

pub(super) fn refused(refusal: Refusal) -> ApiError {
    ApiError::new(ErrorCode::Conflict, refusal.to_string())
}

fn version_of(origin: &Origin) -> SourceVersion {
    SourceVersion { source: origin.shown_source(), branch: origin.branch.clone(), commit: origin.commit.clone() }
}
