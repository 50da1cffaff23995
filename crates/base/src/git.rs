//! Runs git with no prompts, a time limit and bounded output.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use crate::process::{ProcessGroup, TOKEN_VARIABLE};

const POLL: Duration = Duration::from_millis(2);
const MAX_OUTPUT_BYTES: u64 = 64 * 1024 * 1024;
const MAX_MESSAGE_BYTES: usize = 8 * 1024;
/// Our token, and those by which whatever started us would point git at another repository or change how it reads paths.
const WITHHELD_VARIABLES: [&str; 13] = [
    TOKEN_VARIABLE,
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_NAMESPACE",
    "GIT_CONFIG",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_LITERAL_PATHSPECS",
];

/// What a git that ended by itself wrote.
#[derive(Debug)]
pub struct Output {
    pub succeeded: bool,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Output {
    /// The end of all that git wrote, which is where a hook gives its verdict.
    pub fn message(&self) -> String {
        let all = [self.stdout.as_slice(), &self.stderr].concat();
        String::from_utf8_lossy(&all[all.len().saturating_sub(MAX_MESSAGE_BYTES)..]).trim().to_owned()
    }
}

/// Why git gave no [`Output`].
#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("git cannot be run: {0}")]
    NotRun(#[from] io::Error),
    #[error("git took over {} s and was stopped", .0.as_secs())]
    TimedOut(Duration),
    #[error("git wrote over {} MiB and was stopped", MAX_OUTPUT_BYTES >> 20)]
    TooMuchOutput,
}

/// A command for the person's own git in `folder`, so that their credentials and proxies apply.
pub fn command(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder).arg("--no-pager");
    for name in WITHHELD_VARIABLES {
        command.env_remove(name);
    }
    command.envs([("GIT_TERMINAL_PROMPT", "0"), ("GIT_ASKPASS", ""), ("GCM_INTERACTIVE", "never")]);
    // Silences ssh's questions and, unlike GIT_SSH_COMMAND, leaves the person's own ssh command in place.
    command.envs([("SSH_ASKPASS", "false"), ("SSH_ASKPASS_REQUIRE", "force")]);
    command
}

/// Runs a [`command`] to its end. One that passes a limit is stopped, along with its hooks and helpers.
pub fn run(command: &mut Command, input: &[u8], time_limit: Duration) -> Result<Output, GitError> {
    // Files, since a pipe stays open for as long as any of git's own children lives.
    let (mut stdin, stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input).and_then(|()| stdin.rewind())?;
    command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let group = ProcessGroup::for_command(command)?;
    let (mut child, started) = (command.spawn()?, Instant::now());
    let is_full = |file: &File| file.metadata().is_ok_and(|metadata| metadata.len() > MAX_OUTPUT_BYTES);
    let error = loop {
        match child.try_wait()? {
            _ if is_full(&stdout) || is_full(&stderr) => break GitError::TooMuchOutput,
            Some(status) => {
                // A hook may leave work running on purpose.
                group.release();
                return Ok(Output { succeeded: status.success(), stdout: read(stdout)?, stderr: read(stderr)? });
            }
            None if started.elapsed() > time_limit => break GitError::TimedOut(time_limit),
            None => thread::sleep(POLL),
        }
    };
    // Asked to end before it is killed, git removes its lock files.
    group.terminate();
    let _ = child.kill().and_then(|()| child.wait());
    Err(error)
}

fn read(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes))?;
    Ok(bytes)
}

/// A name as git wrote it, which on Unix need not be UTF-8.
pub fn os_string(bytes: &[u8]) -> OsString {
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(bytes.to_vec());
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}

/// The fields of output that was asked for with `-z`.
pub fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|field| !field.is_empty())
}
