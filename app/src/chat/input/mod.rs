//! What a message holds besides its text: skills, files and images.

mod attach;
mod chips;
mod completer;
mod completion_list;
mod lasting;
mod suggested;
mod uploads;

use leptos::html;
use leptos::prelude::*;

pub use attach::{AttachButton, DropHint};
pub use chips::{DraftItems, MessageItems};
pub use completer::Completer;
pub use completion_list::CompletionList;
pub use lasting::LastingSkills;
pub use suggested::SuggestedSkills;
pub use uploads::Uploads;

/// The composer's text field.
type Field = NodeRef<html::Textarea>;
