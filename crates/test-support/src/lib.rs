//! A scripted model server, for tests alone.

mod reply;
mod server;

pub use reply::{Hold, Reply};
pub use server::{Recorded, ScriptedModel};
