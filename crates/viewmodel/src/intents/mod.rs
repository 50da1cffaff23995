//! Panels' intents without their views: the list under `/`, forms for params, and where a result may lead.

mod commands;
mod destination;
mod form;

pub use commands::{Command, command_text, intent_label, is_command, suggest_commands};
pub use destination::Destination;
pub use form::{Field, FieldKind, fields, fill, lacks_params, missing_labels};
