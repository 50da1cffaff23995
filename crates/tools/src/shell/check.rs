//! A command that checks the result of an eval's run.

use std::path::PathBuf;
use std::time::Duration;

use skilldock_agent::SKILL_VARIABLE;
use skilldock_protocol::CommandAccess;
use tokio::time::timeout;

use super::output::Output;
use super::process::Running;
use super::{DEFAULT_SECONDS, read_rest, watch};
use crate::toolbox::run_blocking;
use crate::{Permissions, Workspace, why_no_sandbox};

/// Runs it in the sandbox, and gives its exit status and the end of its output. Nobody is asked, so it never runs without.
pub async fn run_check(workspace: Workspace, skill_folder: PathBuf, command: String) -> Result<(i32, String), String> {
    let folder = workspace.working_dir.clone();
    let start = move || {
        let permissions = Permissions::new(&workspace);
        if let Some(reason) = why_no_sandbox(&permissions) {
            return Err(format!("The command was not run. It would have no sandbox, because {reason}."));
        }
        let variables = [(SKILL_VARIABLE, skill_folder)];
        Running::start(&command, &workspace, &variables, &permissions, CommandAccess::Sandbox, None)
            .map_err(|error| format!("The command could not be started: {error}."))
    };
    let ((mut running, mut pipe), mut output) = (run_blocking(start).await??, Output::new());
    let ending = timeout(Duration::from_secs(DEFAULT_SECONDS), watch(&mut running, &mut pipe, &mut output, None)).await;
    run_blocking(move || running.finish()).await?;
    read_rest(&mut pipe, &mut output).await;
    let status = ending.map_err(|_| format!("The command was stopped at its time limit of {DEFAULT_SECONDS} s."))?;
    let code = status.ok().and_then(|status| status.code()).ok_or("The command was ended by a signal.")?;
    let hide = move || {
        output.hide_values(&folder);
        (code, output.end().to_owned())
    };
    run_blocking(hide).await
}
