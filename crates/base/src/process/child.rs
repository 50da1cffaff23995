//! The process of an MCP server or an agent, which is spoken to over standard input and output.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::io::AsyncReadExt;
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::ProcessGroup;

/// How long a server has to end after its input closes, and again after SIGTERM.
const GRACE: Duration = Duration::from_secs(1);
const KEPT_ERROR_BYTES: usize = 16 * 1024;

/// What to start, and how.
pub struct Program {
    pub command: PathBuf,
    /// The command as the config has it, for messages.
    pub written_command: String,
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    /// The server's variables that it gets beside `env`.
    pub inherited: Vec<(OsString, OsString)>,
    pub cwd: Option<PathBuf>,
}

/// A running [`Program`]. Dropping it ends its whole process group.
pub struct Process {
    child: Child,
    group: Option<ProcessGroup>,
    errors: Arc<Mutex<Vec<u8>>>,
    error_reader: JoinHandle<()>,
}

impl Process {
    /// Starts the program, and gives its output and input. The error follows a colon in a message.
    pub fn start(program: &Program) -> Result<(Self, (ChildStdout, ChildStdin)), String> {
        if let Some(folder) = program.cwd.as_ref().filter(|folder| !folder.is_dir()) {
            return Err(format!("its `cwd`, {}, is not a folder", folder.display()));
        }
        let name = &program.written_command;
        Self::spawn(program).map_err(|error| match error.kind() {
            ErrorKind::NotFound if program.args.is_empty() && name.contains(' ') => {
                "its command was not found; `command` is the program alone, and the rest goes in `args`".to_owned()
            }
            ErrorKind::NotFound => format!("the command `{name}` was not found"),
            _ => format!("the command `{name}` could not be started: {error}"),
        })
    }

    fn spawn(program: &Program) -> io::Result<(Self, (ChildStdout, ChildStdin))> {
        let mut command = Command::new(&program.command);
        command.args(&program.args).env_clear();
        command.envs(program.inherited.iter().cloned()).envs(program.env.iter().cloned());
        if let Some(folder) = &program.cwd {
            command.current_dir(folder);
        }
        let group = Some(ProcessGroup::for_command(command.kill_on_drop(true).as_std_mut())?);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (Some(input), Some(output), Some(stderr)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(ErrorKind::BrokenPipe.into());
        };
        let errors = Arc::default();
        let error_reader = tokio::spawn(keep_end(stderr, Arc::clone(&errors)));
        Ok((Self { child, group, errors, error_reader }, (output, input)))
    }

    /// Ends the process, once its input has closed.
    /// Gives its status if it ended by itself, and the end of what it wrote to standard error.
    pub async fn end(&mut self) -> (Option<ExitStatus>, String) {
        let status = timeout(GRACE, self.ended()).await.ok().flatten();
        self.group = None;
        if !self.error_reader.is_finished() {
            let _ = timeout(GRACE, &mut self.error_reader).await;
        }
        (status, String::from_utf8_lossy(&self.errors.lock()).into_owned())
    }

    /// Waits until the process ends by itself.
    pub async fn ended(&mut self) -> Option<ExitStatus> {
        self.child.wait().await.ok()
    }

    pub fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }
}

/// Reads on to the end, as a server blocks when this pipe is full.
async fn keep_end(mut stderr: ChildStderr, errors: Arc<Mutex<Vec<u8>>>) {
    let mut chunk = vec![0; KEPT_ERROR_BYTES];
    while let Ok(count @ 1..) = stderr.read(&mut chunk).await {
        let mut kept = errors.lock();
        kept.extend_from_slice(&chunk[..count]);
        let excess = kept.len().saturating_sub(KEPT_ERROR_BYTES);
        kept.drain(..excess);
    }
}
