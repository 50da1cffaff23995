//! The tools that a model may call.

mod background;
mod checkpoints;
mod conversation;
mod files;
mod guidance;
mod instructions;
mod list_files;
mod mention;
mod prefix;
mod question;
mod rules;
#[cfg(unix)]
mod sandbox;
#[cfg(unix)]
mod shell;
mod skills;
mod toolbox;
mod web;

pub use background::Background;
pub use checkpoints::{CheckpointStore, TurnCheckpoint};
pub use conversation::ConversationTools;
pub use files::SeenFiles;
pub use guidance::our_tool_name;
pub use instructions::{Instructions, project_instructions};
pub use list_files::list_files;
pub use mention::{attachable_files, read_mentioned_file};
pub use question::Question;
pub use rules::ruling_on;
#[cfg(unix)]
pub use sandbox::why_no_sandbox;
#[cfg(unix)]
pub use shell::run_check;
pub use skilldock_base::permissions::{Access, CheckedPath, Permissions, Workspace};
pub use skills::{ReachableSkills, listed, load_skill};
pub use toolbox::{SessionTools, arguments_of};
pub use web::is_public_address;

/// Why commands have no sandbox, as the end of a sentence.
#[cfg(not(unix))]
pub fn why_no_sandbox(_: &Permissions) -> Option<&'static str> {
    Some("only Linux and macOS have one")
}

/// Commands do not run on this system.
#[cfg(not(unix))]
pub async fn run_check(_: Workspace, _: std::path::PathBuf, _: String) -> Result<(i32, String), String> {
    Err("Commands do not run on this system.".to_owned())
}
