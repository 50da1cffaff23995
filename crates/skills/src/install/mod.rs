//! Copies skills from a source into skill folders.
//!
//! An [`Address`] is opened as a [`Source`], which [`SourceSkills`]s candidates. A [`Plan`] compares the chosen ones with what
//! each [`Destination`] holds, and changes nothing until its steps are applied. An [`Updater`] later compares
//! what is [`Installed`] with its source.

mod address;
mod candidates;
mod contents;
mod destination;
mod error;
mod git;
mod installed;
mod inventory;
mod overwrite;
mod plan;
mod record;
mod source;
mod update;
mod write;

pub(crate) use self::record::short_source;
pub use address::Address;
pub use candidates::{Candidate, SourceSkills};
pub use contents::{MAX_SKILL_BYTES, MAX_SKILL_FILES};
pub use destination::{Destination, Scope};
pub use error::{InstallError, Refusal};
pub use installed::{Edit, EditKind, Installed};
pub use inventory::Inventory;
pub use overwrite::Overwrite;
pub use plan::{Action, Plan, Step};
pub use record::{Origin, RECORD_FILE, Record};
pub use source::{Source, SourceOptions};
pub use update::{Change, Update, Updater, Version};
