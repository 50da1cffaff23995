//! A command in a process group of its own, which ends with it.

use std::io::{self, PipeWriter, Write};
use std::process::{ExitStatus, Stdio};
use std::thread;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::net::unix::pipe::Receiver;
use tokio::process::{Child, Command};
use tokio::runtime::Handle;

use super::confinement::Confinement;
use crate::Permissions;
use crate::workspace::is_secret_variable;

/// Waits for a line on its input before it runs `$1`. It leaves a watcher that ends the group when that input
/// closes, so that not even a crash of the server leaves the command running.
const LAUNCHER: &str = r#"
read -r go || exit
exec 3<&0 </dev/null
( { read -r never <&3; kill -s KILL 0; } >/dev/null 2>&1 & )
exec 3<&-
command -v bash >/dev/null && exec bash -c -- "$1"
exec /bin/sh -c -- "$1"
"#;

pub(super) struct Running {
    child: Child,
    group: Option<Pid>,
    lifeline: PipeWriter,
}

impl Running {
    /// Blocks. The pipe carries standard output and standard error in the order in which they were written.
    pub fn start(
        script: &str,
        permissions: &Permissions,
        secret_variables: &[String],
        confinement: Option<Confinement>,
    ) -> io::Result<(Self, Receiver)> {
        let (input, lifeline) = io::pipe()?;
        let (output, writer) = io::pipe()?;
        let variables =
            std::env::vars_os().filter(|(name, _)| !is_secret_variable(&name.to_string_lossy(), secret_variables));
        let mut command = Command::new("/bin/sh");
        command.args(["-c", LAUNCHER, "sh", script]).current_dir(&permissions.working_dir).process_group(0);
        command.stdin(input).stdout(Stdio::from(writer.try_clone()?)).stderr(writer);
        command.env_clear().envs(variables).env("TMPDIR", std::env::temp_dir());

        // Confinement is for good, so it is put on a thread that does nothing else.
        let (runtime, permissions) = (Handle::current(), permissions.clone());
        let spawner = thread::Builder::new().spawn(move || {
            let _context = runtime.enter();
            if let Some(confinement) = confinement {
                confinement.enter(&permissions, &mut command)?;
            }
            command.spawn()
        })?;
        let child = spawner.join().map_err(|_| io::Error::other("its thread failed"))??;
        let group = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
        let mut running = Self { child, group, lifeline };
        // Only now: while that thread lived, the command could have read the server's memory through it.
        running.lifeline.write_all(b"\n")?;
        Ok((running, Receiver::from_owned_fd(output.into())?))
    }

    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.child.wait().await
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(group) = self.group {
            // It fails only when the group is gone already.
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}
