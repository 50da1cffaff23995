//! Panels teach the chat their commands: the registry of manifests, the router of intents, and the built-in panels.

mod answer;
mod builtin;
mod files;
pub mod limits;
mod manifest;
mod mention;
mod model;
mod panels;
mod params;
mod registry;
mod router;
mod service;
mod text;

pub use builtin::RecentKind;
pub use model::{model_text, parse_call, tool_parameters};
pub use panels::{PanelChange, Panels};
pub use registry::Registry;
pub use router::{Caller, Routed, Router};
