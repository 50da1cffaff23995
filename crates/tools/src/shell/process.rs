//! A command in a process group of its own, which ends with it.

use std::io::{self, Write};
use std::process::{ExitStatus, Stdio};
use std::thread;

use skilldock_base::process::ProcessGroup;
use tokio::net::unix::pipe::Receiver;
use tokio::process::{Child, Command};
use tokio::runtime::Handle;

use super::confinement::Confinement;
use crate::Permissions;

/// Waits for a line on its input before it runs `$1`.
const LAUNCHER: &str = r#"
read -r go || exit
exec </dev/null
command -v bash >/dev/null && exec bash -c -- "$1"
exec /bin/sh -c -- "$1"
"#;

pub(super) struct Running {
    child: Child,
    group: ProcessGroup,
}

impl Running {
    /// Blocks. The pipe carries standard output and standard error in the order in which they were written.
    pub fn start(
        script: &str,
        permissions: &Permissions,
        confinement: Option<Confinement>,
    ) -> io::Result<(Self, Receiver)> {
        let (input, mut go) = io::pipe()?;
        let (output, writer) = io::pipe()?;
        let variables =
            std::env::vars_os().filter(|(name, _)| !permissions.is_secret_variable(&name.to_string_lossy()));
        let mut command = Command::new("/bin/sh");
        command.args(["-c", LAUNCHER, "sh", script]).current_dir(&permissions.working_dir);
        command.stdin(input).stdout(Stdio::from(writer.try_clone()?)).stderr(writer);
        command.env_clear().envs(variables).env("TMPDIR", std::env::temp_dir());
        let group = ProcessGroup::for_command(command.as_std_mut())?;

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
        let running = Self { child, group };
        // Only now: while that thread lived, the command could have read the server's memory through it.
        go.write_all(b"\n")?;
        Ok((running, Receiver::from_owned_fd(output.into())?))
    }

    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.child.wait().await
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.group.kill();
    }
}
