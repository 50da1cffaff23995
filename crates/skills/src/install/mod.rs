//! Copies skills from a source into skill folders.
//!
//! An [`Address`] is opened as a [`Source`], whose candidates [`SourceSkills`] lists. A [`Plan`] compares the chosen
//! ones with what each [`Destination`] holds, and changes nothing until its steps are applied. An [`Updater`] later
//! compares what is [`Installed`] with its source.

mod address;
mod archive;
mod candidates;
mod contents;
mod destination;
mod error;
mod facts;
mod git;
mod installed;
mod inventory;
mod lock;
mod lock_hash;
mod merge;
mod overwrite;
mod plan;
mod plugin_files;
mod record;
mod source;
mod stage;
mod sync;
mod update;
mod updater;
mod write;

pub(crate) use self::record::short_source;
pub use address::Address;
pub use archive::is_archive;
pub use candidates::{Candidate, SourceSkills};
pub use contents::{MAX_SKILL_BYTES, MAX_SKILL_FILES};
pub use destination::{Destination, Scope};
pub use error::{InstallError, Refusal};
pub use facts::is_script;
pub use installed::{Edit, EditKind, Installed, delete_folder};
pub use inventory::Inventory;
pub use lock::{LOCK_FILE, Lock, LockedSkill};
pub use overwrite::Overwrite;
pub use plan::{Action, Plan, Step};
pub use plugin_files::PLUGIN_FILES;
pub use record::{Origin, RECORD_FILE, Record};
pub use source::{Source, SourceOptions};
pub use sync::{LockState, SyncStep, Syncer};
pub use update::{Change, Conflicts, Update, Version};
pub use updater::Updater;
