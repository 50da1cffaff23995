//! The tool that runs a command.

#[cfg_attr(not(target_os = "linux"), path = "no_confinement.rs")]
mod confinement;
mod output;
mod process;

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use skilldock_agent::{CallContext, ToolOutput, ToolSpec};
use skilldock_base::blocking;
use skilldock_protocol::ToolCall;
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe::Receiver;
use tokio::time::{MissedTickBehavior, interval, timeout};

use self::confinement::Confinement;
use self::output::Output;
use self::process::Running;
use crate::toolbox::{arguments_of, crashed};
use crate::{Permissions, Question, Workspace};

pub(crate) const NAME: &str = "shell";
const DEFAULT_SECONDS: u64 = 120;
const MAX_SECONDS: u64 = 600;
/// Linux takes no argument over 128 KB.
const MAX_COMMAND_BYTES: usize = 100 * 1024;
const BATCH_INTERVAL: Duration = Duration::from_millis(100);
/// How long to wait for the pipe to close, which a process that left the group may hold for ever.
const LAST_OUTPUT_WAIT: Duration = Duration::from_millis(500);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Arguments {
    command: String,
    #[serde(alias = "timeout_seconds")]
    timeout_seconds: Option<u64>,
}

pub(crate) fn spec(working_dir: &str) -> ToolSpec {
    ToolSpec {
        name: NAME.to_owned(),
        description: format!(
            "Run a bash command in the working folder, {working_dir}. It gets no input, may write only there and in \
             $TMPDIR, and leaves nothing running when it ends."
        ),
        parameters: json!({
            "type": "object",
            "properties": {
                "command": { "type": "string" },
                "timeoutSeconds": {
                    "type": "integer",
                    "description": format!("Default {DEFAULT_SECONDS}, at most {MAX_SECONDS}."),
                },
            },
            "required": ["command"],
        }),
    }
}

pub(crate) async fn call(workspace: Workspace, call: &ToolCall, context: &CallContext) -> Result<ToolOutput, String> {
    let Arguments { command, timeout_seconds } = arguments_of(call)?;
    if command.trim().is_empty() || command.contains('\0') || command.len() > MAX_COMMAND_BYTES {
        return Err(format!("A command must be text of 1 to {MAX_COMMAND_BYTES} bytes, with no NUL."));
    }
    let seconds = timeout_seconds.filter(|seconds| *seconds > 0).unwrap_or(DEFAULT_SECONDS).min(MAX_SECONDS);
    let (permissions, confinement) = blocking(move || {
        let permissions = Permissions::new(&workspace);
        if !permissions.working_dir.is_dir() {
            return Err(format!("The working folder, {}, does not exist.", permissions.working_dir.display()));
        }
        let confinement = Confinement::prepare(&permissions);
        Ok((permissions, confinement))
    })
    .await
    .map_err(crashed)??;
    Question::for_command(&permissions, command.clone(), confinement.as_ref().err().copied())
        .ask(call, context)
        .await?;

    let for_start = permissions.clone();
    let (mut running, mut pipe) = blocking(move || {
        for_start.make_scratch()?;
        Running::start(&command, &for_start, confinement.ok())
            .map_err(|error| format!("The command could not be started: {error}."))
    })
    .await
    .map_err(crashed)??;
    let mut output = Output::new();
    let ending = timeout(Duration::from_secs(seconds), watch(&mut running, &mut pipe, &mut output, context)).await;
    drop(running);
    let _ = timeout(LAST_OUTPUT_WAIT, async { while read_some(&mut pipe, &mut output).await {} }).await;
    show(&mut output, context).await;

    let failure = match ending {
        Ok(Ok(status)) => failure_of(status),
        Ok(Err(error)) => Some(format!("The command was lost track of: {error}.")),
        Err(_) => Some(format!("The command was stopped at its time limit of {seconds} s.")),
    };
    let mut text = blocking(move || output.into_result(&permissions)).await.map_err(crashed)?;
    if let Some(failure) = &failure {
        let line_end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        text.push_str(&format!("{line_end}[{failure}]"));
    } else if text.is_empty() {
        text.push_str("[The command succeeded, with no output.]");
    }
    Ok(ToolOutput { ok: failure.is_none(), text, ..ToolOutput::default() })
}

async fn watch(
    running: &mut Running,
    pipe: &mut Receiver,
    output: &mut Output,
    context: &CallContext,
) -> std::io::Result<ExitStatus> {
    let mut batches = interval(BATCH_INTERVAL);
    batches.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut is_open = true;
    loop {
        tokio::select! {
            status = running.wait() => return status,
            more = read_some(pipe, output), if is_open => is_open = more,
            _ = batches.tick() => show(output, context).await,
        }
    }
}

/// False at the end of the output.
async fn read_some(pipe: &mut Receiver, output: &mut Output) -> bool {
    let mut bytes = [0; 16 * 1024];
    let count = pipe.read(&mut bytes).await.unwrap_or(0);
    output.push(&bytes[..count]);
    count > 0
}

async fn show(output: &mut Output, context: &CallContext) {
    if let Some(batch) = output.next_batch() {
        context.show_output(batch).await;
    }
}

fn failure_of(status: ExitStatus) -> Option<String> {
    match status.code() {
        Some(0) => None,
        Some(code) => Some(format!("Exit code {code}.")),
        None => Some(format!("The command was ended by signal {}.", status.signal().unwrap_or_default())),
    }
}
