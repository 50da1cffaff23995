//! A command in a process group of its own, which ends with it.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};

use skilldock_base::process::ProcessGroup;
use skilldock_protocol::CommandAccess;
use tokio::net::unix::pipe::Receiver;
use tokio::process::{Child, Command};

use super::environment;
use crate::sandbox::{self, Guard};
use crate::{Permissions, Workspace};

const SHELL: &str = "/bin/sh";
/// It stays as the parent, since the first process of a namespace takes no signals.
const LAUNCHER: &str = r#"
shell=/bin/sh
command -v bash >/dev/null && shell=bash
"$shell" -c -- "$1"
exit
"#;

/// A command that runs. Dropping it ends its processes, and then finishes its guard.
pub(super) struct Running {
    child: Child,
    group: ProcessGroup,
    guard: Option<Guard>,
    access: CommandAccess,
}

impl Running {
    /// Blocks. The pipe carries standard output and standard error in the order in which they were written.
    pub fn start(
        script: &str,
        workspace: &Workspace,
        skill_variables: &[(&str, PathBuf)],
        permissions: &Permissions,
        access: CommandAccess,
        loopback: Option<u32>,
    ) -> io::Result<(Self, Receiver)> {
        let (mut command, mut guard) = (std::process::Command::new(SHELL), None);
        if access == CommandAccess::Full {
            environment::set_plain(&mut command, workspace);
        } else {
            let (cache, network) =
                (environment::prepare_cache(workspace, permissions)?, access != CommandAccess::Sandbox);
            let (sandboxed, its_guard) = sandbox::sandboxed(SHELL, permissions, &cache, network, loopback)?;
            (command, guard) = (sandboxed, Some(its_guard));
            environment::add_sandboxed(&mut command, workspace, &cache, network);
        }
        command.envs(skill_variables.iter().cloned()).env("CLAUDE_PROJECT_DIR", &permissions.working_dir);
        let (output, writer) = io::pipe()?;
        command.args(["-c", LAUNCHER, "sh", script]).current_dir(&permissions.working_dir);
        command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
        leave_terminal(&mut command);
        let group = ProcessGroup::for_command(&mut command)?;
        let child = Command::from(command).spawn()?;
        Ok((Self { child, group, guard, access }, Receiver::from_owned_fd(output.into())?))
    }

    /// Its process, if it may have a loopback of its own.
    pub fn loopback(&self) -> Option<u32> {
        self.child.id().filter(|_| self.access == CommandAccess::Sandbox)
    }

    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.child.wait().await
    }

    /// Ends what is left of the command, and gives the guarded paths that it had changed. It blocks.
    pub fn finish(mut self) -> Vec<PathBuf> {
        self.group.kill();
        self.guard.as_mut().map(Guard::finish).unwrap_or_default()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.group.kill();
    }
}

/// A prompt for a password would otherwise wait on the terminal in which Skilldock was started.
#[allow(unsafe_code, reason = "a process can only leave its terminal by itself")]
fn leave_terminal(command: &mut std::process::Command) {
    // SAFETY: between fork and exec this only makes system calls, with a constant C string.
    unsafe {
        command.pre_exec(|| {
            let terminal = libc::open(c"/dev/tty".as_ptr(), libc::O_RDONLY | libc::O_CLOEXEC | libc::O_NOCTTY);
            if terminal >= 0 {
                libc::ioctl(terminal, libc::TIOCNOTTY as _);
            }
            Ok(())
        });
    }
}
