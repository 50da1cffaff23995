//! The tool that runs a command.

mod advice;
mod check;
mod detached;
mod environment;
mod output;
mod process;
mod secrets;

use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use skilldock_agent::{CallContext, SHELL, ToolOutput, ToolSpec};
use skilldock_protocol::{CommandAccess, ToolCall};
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe::Receiver;
use tokio::time::{MissedTickBehavior, interval, timeout};

pub use self::check::run_check;
use self::output::Output;
use self::process::Running;
use crate::toolbox::{arguments_of, run_blocking, tool_spec};
use crate::{Background, Permissions, Question, TurnCheckpoint, Workspace, why_no_sandbox};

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
    access: Option<CommandAccess>,
    background: Option<bool>,
}

/// `no_sandbox` is why there is none.
pub(crate) fn spec(working_dir: &str, no_sandbox: Option<&str>) -> ToolSpec {
    let limits = match no_sandbox {
        None => "Its sandbox writes only there and in $TMPDIR, and has no network or credentials.".to_owned(),
        Some(reason) => format!("It has no sandbox, because {reason}, so the user is asked about each one."),
    };
    let description = format!("Run a bash command in the project folder, {working_dir}. It gets no input. {limits}");
    let properties = json!({
        "command": { "type": "string" },
        "access": {
            "type": "string",
            "enum": ["sandbox", "network", "full"],
            "description": "network to download or install; full for no sandbox. Both ask the user.",
        },
        "background": { "type": "boolean", "description": "Keep it running, as for a server. Else all ends with the call." },
        "timeoutSeconds": {
            "type": "integer",
            "description": format!("Default {DEFAULT_SECONDS}, at most {MAX_SECONDS}."),
        },
    });
    tool_spec(SHELL, &description, properties, &["command"])
}

pub(crate) async fn call(
    workspace: Workspace,
    skill_variables: Vec<(&'static str, PathBuf)>,
    checkpoint: Arc<TurnCheckpoint>,
    background: &Background,
    call: &ToolCall,
    context: &CallContext,
) -> Result<ToolOutput, String> {
    let Arguments { command, timeout_seconds, access, background: stays } = arguments_of(call)?;
    if stays == Some(true) {
        background.check_room()?;
    }
    if command.trim().is_empty() || command.contains('\0') || command.len() > MAX_COMMAND_BYTES {
        return Err(format!("A command must be text of 1 to {MAX_COMMAND_BYTES} bytes, with no NUL."));
    }
    let seconds = timeout_seconds.filter(|seconds| *seconds > 0).unwrap_or(DEFAULT_SECONDS).min(MAX_SECONDS);
    let (workspace, permissions, no_sandbox) = run_blocking(move || {
        let permissions = Permissions::new(&workspace);
        permissions.make_scratch()?;
        if !permissions.working_dir.is_dir() {
            return Err(format!("The project folder, {}, does not exist.", permissions.working_dir.display()));
        }
        let no_sandbox = why_no_sandbox(&permissions);
        Ok((workspace, permissions, no_sandbox))
    })
    .await??;
    let access = if no_sandbox.is_some() { CommandAccess::Full } else { access.unwrap_or_default() };
    let secret = secrets::named_secret(&command).map(str::to_owned);
    Question::for_command(&permissions, &command, access, no_sandbox, secret.as_deref()).ask(call, context).await?;

    // Apart from the start, so that Stop during a first checkpoint keeps the command from running.
    run_blocking(move || checkpoint.before_command()).await?;
    let (for_start, script, loopback) = (permissions.clone(), command.clone(), background.loopback());
    let (mut running, mut pipe) =
        run_blocking(move || Running::start(&script, &workspace, &skill_variables, &for_start, access, loopback))
            .await?
            .map_err(|error| format!("The command could not be started: {error}."))?;
    if stays == Some(true) {
        return detached::detach(background, command, (running, pipe), permissions).await;
    }
    let mut output = Output::new();
    let ending =
        timeout(Duration::from_secs(seconds), watch(&mut running, &mut pipe, &mut output, Some(context))).await;
    let put_back = run_blocking(move || running.finish()).await?;
    read_rest(&mut pipe, &mut output).await;
    show(&mut output, Some(context)).await;

    let failure = match ending {
        Ok(Ok(status)) => failure_of(status),
        Ok(Err(error)) => Some(format!("The command was lost track of: {error}.")),
        Err(_) => Some(format!("The command was stopped at its time limit of {seconds} s.")),
    };
    let undone = set_aside_note(&put_back, &permissions);
    let mut text = run_blocking(move || {
        // The person has agreed to a command that names the file.
        if secret.is_none() {
            output.hide_values(&permissions.working_dir);
        }
        output.into_result(&permissions)
    })
    .await?;
    let ok = failure.is_none() && put_back.is_empty();
    let advice = advice::way_out(&text, access).filter(|_| failure.is_some()).map(str::to_owned);
    let silence = (ok && text.is_empty()).then(|| "The command succeeded, with no output.".to_owned());
    for note in [undone, advice, failure, silence].into_iter().flatten() {
        let line_end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        text.push_str(&format!("{line_end}[{note}]"));
    }
    Ok(ToolOutput { ok, text, ..ToolOutput::default() })
}

fn set_aside_note(put_back: &[PathBuf], permissions: &Permissions) -> Option<String> {
    let paths: Vec<String> = put_back.iter().map(|path| format!("`{}`", permissions.shown(path))).collect();
    (!paths.is_empty()).then(|| {
        format!(
            "The sandbox set aside what this command wrote to {}, since it could run programs later. To keep such a \
             change, run the command with access \"full\", and the user will be asked.",
            paths.join(", ")
        )
    })
}

/// Reads the output until the command ends. With a `context`, the person sees it as it comes.
async fn watch(
    running: &mut Running,
    pipe: &mut Receiver,
    output: &mut Output,
    context: Option<&CallContext>,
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

/// Reads what is left in the pipe once the command has ended.
async fn read_rest(pipe: &mut Receiver, output: &mut Output) {
    let _ = timeout(LAST_OUTPUT_WAIT, async { while read_some(pipe, output).await {} }).await;
}

async fn show(output: &mut Output, context: Option<&CallContext>) {
    if let Some(context) = context
        && let Some(batch) = output.next_batch()
    {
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
