//! The git commands of the applets, which get none of the server's secrets.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use skilldock_base::git::{self, GitError, Output};
pub(super) use skilldock_base::git::{fields, os_string};
use skilldock_base::permissions::Permissions;
use skilldock_protocol::{ApiError, ErrorCode};

pub(super) const VIEW_TIME: Duration = Duration::from_secs(30);
const EMPTY_VARIABLE: &str = "SKILLDOCK_GIT_EMPTY";

/// Git as the person has set it up.
pub(super) fn git(permissions: &Permissions, folder: &Path) -> Command {
    let mut command = git::command(folder);
    for (name, _) in std::env::vars_os().filter(|(name, _)| permissions.is_secret_variable(&name.to_string_lossy())) {
        command.env_remove(name);
    }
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
    git::run(command, input, time_limit).map_err(|error| match &error {
        GitError::NotRun(cause) if cause.kind() == ErrorKind::NotFound => {
            ApiError::new(ErrorCode::NotFound, "git is not installed, or not on Skilldock's PATH. Install it to go on.")
        }
        GitError::NotRun(_) => ApiError::new(ErrorCode::Internal, format!("{error}.")),
        _ => ApiError::new(ErrorCode::TooLarge, format!("{error}. Use a terminal.")),
    })
}

/// The standard output of a git that succeeded.
pub(super) fn stdout_of(mut output: Output) -> Result<Vec<u8>, ApiError> {
    if output.succeeded {
        return Ok(output.stdout);
    }
    output.stdout.clear();
    Err(ApiError::new(ErrorCode::Conflict, format!("git cannot read the repository:\n{}", output.message())))
}
