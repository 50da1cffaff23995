//! Types that cross the wire, and the fold from events to a transcript.

mod agent;
mod applet;
mod approval;
mod builtin;
pub mod calls;
mod code;
mod compare;
mod content;
mod diff;
mod drift;
mod error;
mod evals;
mod event;
mod files;
mod git;
mod id;
mod import;
mod input;
mod intent;
mod job;
mod lasting;
mod library;
pub mod limits;
mod mcp;
mod mention;
mod panel;
mod preset;
mod preview;
mod prices;
mod selection;
mod session;
mod settings;
mod skill;
mod skill_page;
mod socket;
mod source;
mod text;
mod todo;
mod tokens;
mod transcript;
mod usage;
mod vendor;
mod workspace;

pub use agent::*;
pub use applet::*;
pub use approval::*;
pub use builtin::*;
pub use code::*;
pub use compare::*;
pub use content::*;
pub use diff::*;
pub use drift::*;
pub use error::*;
pub use evals::*;
pub use event::*;
pub use files::*;
pub use git::*;
pub use id::*;
pub use import::*;
pub use input::*;
pub use intent::*;
pub use job::*;
pub use lasting::*;
pub use library::*;
pub use mcp::*;
pub use mention::*;
pub use panel::*;
pub use preset::*;
pub use preview::*;
pub use prices::*;
pub use selection::*;
pub use session::*;
pub use settings::*;
pub use skill::*;
pub use skill_page::*;
pub use socket::*;
pub use source::*;
pub use text::*;
pub use todo::*;
pub use tokens::*;
pub use transcript::*;
pub use usage::*;
pub use vendor::*;
pub use workspace::*;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn no_params() -> serde_json::Value {
    serde_json::Value::Object(serde_json::Map::new())
}

/// Tells a field that is null from one that is left out.
fn present<'de, D, T>(deserializer: D) -> Result<Option<T>, D::Error>
where
    D: serde::Deserializer<'de>,
    T: serde::Deserialize<'de>,
{
    T::deserialize(deserializer).map(Some)
}
