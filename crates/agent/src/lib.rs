//! Builds the prompt and runs a turn against a model. It knows no storage.

mod api;
mod formats;
mod history;
mod items;
pub mod limits;
mod markup;
mod model;
mod prompt;
mod remote;
mod toolbox;
mod turn;
mod written_call;

pub use api::Api;
pub use model::*;
pub use prompt::{TurnSkill, planned_receipt};
pub use remote::{Connection, connect, is_ollama, list_models};
pub use toolbox::*;
pub use turn::{TurnEvent, TurnPlan, run_turn};
