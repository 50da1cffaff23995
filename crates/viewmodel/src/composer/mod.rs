//! The composer without its view: `$skill` and `@file` in a draft, and which files may be attached.

mod attachment;
mod items;
mod mention;
mod paths;
mod suggest;

pub use attachment::{attachment_limits, check_attachment};
pub use items::items_after_edit;
pub use mention::{ActiveMention, MentionKind, Replacement};
pub use paths::rank_paths;
pub use suggest::{Suggestion, suggest_files, suggest_skills};
