use std::io;
use std::process::{Child, Command};
use std::thread;

/// A process group that ends when this is dropped: by SIGTERM, and by SIGKILL a second later.
///
/// Its leader is a small shell that does so once its input closes. The system closes that pipe however Skilldock
/// ends, so nothing is left running even after a crash. Only Unix has groups; elsewhere this does nothing.
#[derive(Debug)]
pub struct ProcessGroup {
    leader: Option<Child>,
}

impl ProcessGroup {
    /// Starts a group, which `command` joins when it is spawned.
    #[cfg(unix)]
    pub fn for_command(command: &mut Command) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        const SCRIPT: &str = "trap '' HUP TERM TTIN TTOU; read -r line; kill -s TERM 0; sleep 1; kill -s KILL 0";
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SCRIPT]).env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        shell.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let leader = shell.spawn().map_err(|error| io::Error::other(format!("/bin/sh: {error}")))?;
        command.process_group(leader.id().cast_signed());
        Ok(Self { leader: Some(leader) })
    }

    #[cfg(not(unix))]
    pub fn for_command(_: &mut Command) -> io::Result<Self> {
        Ok(Self { leader: None })
    }

    /// Ends the group as a drop does, and blocks until that is done.
    pub fn terminate(mut self) {
        let _ = self.leader.take().map(|mut leader| leader.wait());
    }

    /// Ends the group at once, by SIGKILL.
    pub fn kill(&self) {
        #[cfg(unix)]
        if let Some(leader) = &self.leader {
            use rustix::process::{Pid, Signal, kill_process_group};
            // It fails only when the group is gone already.
            let _ = kill_process_group(Pid::from_child(leader), Signal::KILL);
        }
    }

    /// Lets what is left of the group run on.
    pub fn release(mut self) {
        let _ = self.leader.take().map(|mut leader| leader.kill().and_then(|()| leader.wait()));
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        if let Some(mut leader) = self.leader.take() {
            drop(leader.stdin.take());
            // Without a wait, the leader would stay as a zombie.
            let _ = thread::Builder::new().spawn(move || leader.wait());
        }
    }
}
