//! Builds the prompt and runs a turn against a model. It knows no storage.

mod arguments;
mod facts;
mod formats;
mod history;
mod items;
pub mod limits;
mod markup;
mod model;
mod placeholders;
mod policy;
mod prompt;
mod remote;
mod skills;
mod toolbox;
mod turn;
pub mod written_call;

pub use facts::{ListedModel, LongPrompt, ModelFacts, ThinkingOff};
pub use history::UNDONE_NOTE;
pub use items::{Attachments, attachment_path};
pub use markup::block as tagged_block;
pub use model::*;
pub use placeholders::{FORKED_SKILL, PLUGIN_VARIABLE, SKILL_VARIABLE};
pub use policy::ToolPolicy;
pub use prompt::{inlined, matches_note, system_prompt};
pub use remote::{Connection, connect, is_ollama, list_models};
pub use skills::{AutoSkills, EarlierSkill, ListedSkill, TurnSkill, TurnSkills, by_id, count_read};
pub use toolbox::*;
pub use turn::{CallIds, Steering, TurnEvent, TurnPlan, add_usage, run_turn};
