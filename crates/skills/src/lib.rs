//! Parses, discovers and watches skills.
//!
//! [`Sources`] name the roots. A scan walks them, parses each skill file's frontmatter and resolves
//! duplicates into a [`Library`], which a [`LiveLibrary`] keeps current.

mod finding;
mod layout;
mod library;
mod live;
mod load;
mod parallel;
mod parse;
mod read;
mod resolve;
mod scan;
mod sources;
mod starters;
mod text;
mod walk;

pub use finding::{Finding, FindingKind, Position, Problem};
pub use library::Library;
pub use live::LiveLibrary;
pub use parse::{Flags, Frontmatter, Parsed, parse_skill};
pub use read::{MAX_FILE_BYTES, ReadError, SkillText, read_bundled, read_skill};
pub use resolve::Standing;
pub use scan::SkillCopy;
pub use sources::{Environment, Sources};
pub use starters::unpack_starter_skills;
