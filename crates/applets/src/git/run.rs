//! Starts git with no prompts, no secrets, a time limit and bounded output.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command};
use std::thread;
use std::time::{Duration, Instant};

use skilldock_protocol::{ApiError, ErrorCode};
use skilldock_tools::Permissions;

pub(super) const VIEW_TIME: Duration = Duration::from_secs(30);
const POLL: Duration = Duration::from_millis(2);
const TIME_TO_UNLOCK: Duration = Duration::from_millis(300);
const MAX_OUTPUT_BYTES: u64 = 64 * 1024 * 1024;
const MAX_WORDS_BYTES: usize = 8 * 1024;
const EMPTY_VARIABLE: &str = "SKILLDOCK_GIT_EMPTY";
/// With these, whatever started the server would point git at another repository or change how it reads paths.
const WITHHELD_VARIABLES: [&str; 12] = [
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

pub(super) struct Output {
    pub succeeded: bool,
    pub stdout: Vec<u8>,
    stderr: Vec<u8>,
}

impl Output {
    /// The end of what git said, which is where a hook gives its verdict.
    pub fn words(&self) -> String {
        let all = [self.stdout.as_slice(), &self.stderr].concat();
        String::from_utf8_lossy(&all[all.len().saturating_sub(MAX_WORDS_BYTES)..]).trim().to_owned()
    }

    pub fn checked(mut self) -> Result<Vec<u8>, ApiError> {
        if self.succeeded {
            return Ok(self.stdout);
        }
        self.stdout.clear();
        Err(ApiError::new(ErrorCode::Conflict, format!("git cannot read the repository:\n{}", self.words())))
    }
}

/// Git as the person has set it up.
pub(super) fn git(permissions: &Permissions, folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder).arg("--no-pager");
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if WITHHELD_VARIABLES.contains(&&*text) || permissions.is_secret_variable(&text) {
            command.env_remove(&name);
        }
    }
    command.envs([("GIT_TERMINAL_PROMPT", "0"), ("GIT_ASKPASS", ""), ("GCM_INTERACTIVE", "never")]);
    command.envs([("SSH_ASKPASS", "false"), ("SSH_ASKPASS_REQUIRE", "force")]);
    command
}

/// Git that writes nothing, fetches nothing and starts no hook or monitor. `blanked` names more settings to empty.
pub(super) fn viewer(permissions: &Permissions, folder: &Path, blanked: &[OsString]) -> Command {
    let mut command = git(permissions, folder);
    command.args(["--no-optional-locks", "--literal-pathspecs", "-c", "core.hooksPath=/dev/null"]);
    command.args(["-c", "core.fsmonitor="]);
    for key in blanked {
        // `-c` would cut a filter's name at its first `=`.
        let mut option = OsString::from("--config-env=");
        option.push(key);
        option.push(format!("={EMPTY_VARIABLE}"));
        command.arg(option);
    }
    command.envs([(EMPTY_VARIABLE, ""), ("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", ""), ("LC_ALL", "C")]);
    command
}

pub(super) fn run(command: &mut Command, input: &[u8], time_limit: Duration) -> Result<Output, ApiError> {
    // Files, since a pipe stays open for as long as any of git's own children lives.
    let file = || tempfile::tempfile().map_err(not_run);
    let (mut stdin, stdout, stderr) = (file()?, file()?, file()?);
    stdin.write_all(input).and_then(|()| stdin.rewind()).map_err(not_run)?;
    command.stdin(stdin).stdout(stdout.try_clone().map_err(not_run)?).stderr(stderr.try_clone().map_err(not_run)?);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let mut child = command.spawn().map_err(|error| match error.kind() {
        ErrorKind::NotFound => {
            ApiError::new(ErrorCode::NotFound, "git is not installed, or not on Skilldock's PATH. Install it to go on.")
        }
        _ => not_run(error),
    })?;
    let started = Instant::now();
    let is_full = |file: &File| file.metadata().is_ok_and(|metadata| metadata.len() > MAX_OUTPUT_BYTES);
    loop {
        let status = child.try_wait().map_err(not_run)?;
        let excess = match status {
            _ if is_full(&stdout) || is_full(&stderr) => format!("wrote over {} MiB", MAX_OUTPUT_BYTES >> 20),
            Some(status) => {
                return Ok(Output { succeeded: status.success(), stdout: read(stdout)?, stderr: read(stderr)? });
            }
            None if started.elapsed() > time_limit => format!("took over {} s", time_limit.as_secs()),
            None => {
                thread::sleep(POLL);
                continue;
            }
        };
        if status.is_none() {
            stop(&mut child);
        }
        return Err(ApiError::new(ErrorCode::TooLarge, format!("git {excess} and was stopped. Use a terminal.")));
    }
}

fn stop(child: &mut Child) {
    // Asked first, git removes its lock files. The group holds its hooks too.
    #[cfg(unix)]
    for signal in [rustix::process::Signal::TERM, rustix::process::Signal::KILL] {
        let _ = rustix::process::kill_process_group(rustix::process::Pid::from_child(child), signal);
        thread::sleep(TIME_TO_UNLOCK);
    }
    let _ = child.kill().and_then(|()| child.wait());
}

fn read(mut file: File) -> Result<Vec<u8>, ApiError> {
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)).map_err(not_run)?;
    Ok(bytes)
}

fn not_run(cause: io::Error) -> ApiError {
    ApiError::new(ErrorCode::Internal, format!("git cannot be run: {cause}."))
}

/// A name as git wrote it, which on Unix need not be UTF-8.
pub(super) fn os_string(bytes: &[u8]) -> OsString {
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(bytes.to_vec());
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}

/// The fields of output that was asked for with `-z`.
pub(super) fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|field| !field.is_empty())
}
