//! The tools that a model may call.

mod policy;
mod read_skill;
mod toolbox;

pub use policy::ToolPolicy;
pub use toolbox::SessionTools;
