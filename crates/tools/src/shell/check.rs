//! A command that checks the result of an eval's run.

use std::path::PathBuf;
use std::time::Duration;

use skilldock_agent::SKILL_VARIABLE;
use skilldock_base::blocking;
use skilldock_protocol::CommandAccess;
use tokio::time::timeout;

use super::output::Output;
use super::process::Running;
use super::{DEFAULT_SECONDS, read_rest, read_some};
use crate::toolbox::crashed;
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
    let ((mut running, mut pipe), mut output) = (blocking(start).await.map_err(crashed)??, Output::new());
    let follow = async {
        let mut is_open = true;
        loop {
            tokio::select! {
                status = running.wait() => return status,
                more = read_some(&mut pipe, &mut output), if is_open => is_open = more,
            }
        }
    };
    let ending = timeout(Duration::from_secs(DEFAULT_SECONDS), follow).await;
    blocking(move || running.finish()).await.map_err(crashed)?;
    read_rest(&mut pipe, &mut output).await;
    let status = ending.map_err(|_| format!("The command was stopped at its time limit of {DEFAULT_SECONDS} s."))?;
    let code = status.ok().and_then(|status| status.code()).ok_or("The command was ended by a signal.")?;
    let hide = move || {
        output.hide_values(&folder);
        (code, output.end().to_owned())
    };
    blocking(hide).await.map_err(crashed)
}
