//! Parses, discovers and watches skills.
//!
//! [`Sources`] name the roots. A scan walks them, parses each skill file's frontmatter and resolves
//! duplicates into a [`Library`], which a [`LiveLibrary`] keeps current.

mod commands;
mod copy;
mod filter;
mod finding;
mod folder;
mod index;
pub mod install;
mod json;
mod layout;
mod library;
mod live;
mod load;
mod missing;
mod names;
mod needs;
mod parallel;
mod parse;
mod plugins;
mod pool;
mod read;
mod resolve;
mod scan;
mod search;
mod snapshot;
mod sources;
mod starters;
mod subagents;
mod switches;
mod text;
mod toggle;
pub mod validate;
mod walk;

pub use copy::SkillCopy;
pub use filter::{Filter, FilterError, State};
pub use finding::{Finding, FindingKind, Position, Problem};
pub use json::{SkillJson, write_skills_json};
pub use library::Library;
pub use live::LiveLibrary;
pub use missing::Missing;
pub use names::{Hidden, NameError, unambiguous_names};
pub use needs::unmet_needs;
pub use parse::{Flags, Frontmatter, Parsed, parse_skill, split_frontmatter};
pub use read::{MAX_FILE_BYTES, ReadError, SkillText, bundled_files, read_bundled, read_bundled_bytes, read_skill};
pub use resolve::{Rule, Standing};
pub use search::Match;
pub use snapshot::{Difference, FileKind, FileState, Reach, Snapshot};
pub use sources::{Environment, Sources, project_skill_folders};
pub use starters::unpack_starter_skills;
pub use subagents::Subagent;
pub use toggle::set_enabled;
