//! The composer without its view: `$skill` and `@file` in a draft.

mod items;
mod paths;
mod suggest;

pub use items::items_after_edit;
pub use paths::rank_paths;
pub use skilldock_protocol::{ActiveMention, MentionKind};
pub use suggest::{Suggestion, suggest_files, suggest_prompts, suggest_skills};
