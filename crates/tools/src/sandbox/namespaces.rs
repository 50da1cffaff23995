//! Namespaces for one command: a loopback of its own, processes that end with it, and its own view of the mounts.
#![allow(unsafe_code, reason = "these are system calls that the standard library lacks")]

use std::ffi::{CStr, CString, c_int, c_long, c_ulong};
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::ptr::null;

use rustix::process::{getegid, geteuid};

use super::Policy;

/// All that entering needs, made beforehand, since the child of a fork must not allocate.
pub(super) struct Namespaces {
    flags: c_int,
    /// Those of a background command, to enter in place of new ones.
    shared: Vec<File>,
    /// For a user namespace: each file in `/proc/self`, and what is written to it.
    id_maps: Vec<(&'static CStr, String)>,
    /// Folders that are covered with an empty one.
    masked: Vec<CString>,
    kept: Vec<KeptFolder>,
    read_only: Vec<CString>,
    working_dir: CString,
}

/// A folder that stays in reach within a masked one.
struct KeptFolder {
    path: CString,
    /// From the top down, and with `path` itself.
    folders_to_make: Vec<CString>,
    /// A copy of its mount, taken before the mask goes on.
    mount: c_long,
}

impl Namespaces {
    /// None where the system refuses them, as containers and Ubuntu's default AppArmor policy do.
    pub fn if_allowed(policy: &Policy) -> io::Result<Option<Self>> {
        // Root goes without a user namespace if it can, since in one it would lose its rights to others' files.
        for with_user in [false, true].into_iter().filter(|with_user| *with_user || geteuid().is_root()) {
            let mut trial = Self::new(policy, with_user)?;
            let mut probe = Command::new("/bin/sh");
            probe.args(["-c", ":"]).env_clear().stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
            // SAFETY: `enter` only makes system calls.
            if unsafe { probe.pre_exec(move || trial.enter()) }.status().is_ok_and(|status| status.success()) {
                return Self::new(policy, with_user).map(Some);
            }
        }
        Ok(None)
    }

    fn new(policy: &Policy, with_user: bool) -> io::Result<Self> {
        let text = |path: &Path| CString::new(path.as_os_str().as_bytes()).map_err(io::Error::from);
        let is_outermost =
            |path: &&PathBuf| !policy.hidden.iter().any(|other| *path != other && path.starts_with(other));
        let mut masked: Vec<&PathBuf> = policy.hidden.iter().filter(is_outermost).collect();
        masked.retain(|path| path.symlink_metadata().is_ok_and(|it| it.is_dir()));
        masked.sort();
        masked.dedup();
        let is_masked = |path: &Path| masked.iter().any(|folder| path.starts_with(folder));
        let keep = |path: &PathBuf| {
            let mut folders_to_make: Vec<CString> =
                path.ancestors().take_while(|above| is_masked(above)).map(text).collect::<io::Result<_>>()?;
            folders_to_make.reverse();
            Ok(KeptFolder { path: text(path)?, folders_to_make, mount: -1 })
        };
        let (user, group) = (geteuid().as_raw(), getegid().as_raw());
        let id_maps = [
            (c"/proc/self/setgroups", "deny".to_owned()),
            (c"/proc/self/uid_map", format!("{user} {user} 1")),
            (c"/proc/self/gid_map", format!("{group} {group} 1")),
        ];
        let shared = policy.loopback.filter(|_| !policy.network).and_then(|it| shared_with(it, with_user));
        let (is_shared, with_user) = (shared.is_some(), with_user && shared.is_none());
        let optional = |flag: c_int, is_wanted: bool| if is_wanted { flag } else { 0 };
        Ok(Self {
            flags: libc::CLONE_NEWNS
                | libc::CLONE_NEWPID
                | libc::CLONE_NEWIPC
                | optional(libc::CLONE_NEWNET, !policy.network && !is_shared)
                | optional(libc::CLONE_NEWUSER, with_user),
            shared: shared.unwrap_or_default(),
            id_maps: if with_user { id_maps.into() } else { Vec::new() },
            kept: policy.writable.iter().filter(|path| is_masked(path)).map(keep).collect::<io::Result<_>>()?,
            masked: masked.iter().map(|path| text(path)).collect::<io::Result<_>>()?,
            read_only: policy.read_only.iter().map(|path| text(path)).collect::<io::Result<_>>()?,
            working_dir: text(&policy.working_dir)?,
        })
    }

    /// Call it between fork and exec. It returns in the first process of the new namespaces.
    pub fn enter(&mut self) -> io::Result<()> {
        for namespace in &self.shared {
            // SAFETY: the file is open, and the child of a fork has one thread.
            check(unsafe { libc::setns(namespace.as_raw_fd(), 0) })?;
        }
        // SAFETY: the child of a fork has one thread, so nothing else shares what is unshared.
        check(unsafe { libc::unshare(self.flags) })?;
        for (file, content) in &self.id_maps {
            let file = rustix::fs::open(*file, rustix::fs::OFlags::WRONLY, rustix::fs::Mode::empty())?;
            rustix::io::write(file, content.as_bytes())?;
        }
        become_first_process()?;
        // First, so that no mount below shows outside.
        mount(None, c"/", None, libc::MS_REC | libc::MS_PRIVATE)?;
        mount(Some(c"proc"), c"/proc", Some(c"proc"), libc::MS_NOSUID | libc::MS_NODEV | libc::MS_NOEXEC)?;
        self.mask()?;
        self.read_only.iter().try_for_each(|path| make_read_only(path))?;
        if self.flags & libc::CLONE_NEWNET != 0 {
            raise_loopback()?;
        }
        // The current folder may lie under a mask now.
        Ok(rustix::process::chdir(&*self.working_dir)?)
    }

    fn mask(&mut self) -> io::Result<()> {
        let copy = libc::OPEN_TREE_CLONE | libc::OPEN_TREE_CLOEXEC | libc::AT_RECURSIVE.cast_unsigned();
        for kept in &mut self.kept {
            // SAFETY: the path is a C string that outlives the call.
            kept.mount =
                check(unsafe { libc::syscall(libc::SYS_open_tree, libc::AT_FDCWD, kept.path.as_ptr(), copy) })?;
        }
        self.masked.iter().try_for_each(|folder| mount(Some(c"tmpfs"), folder, Some(c"tmpfs"), 0))?;
        for KeptFolder { path, folders_to_make, mount } in &self.kept {
            for folder in folders_to_make {
                let _ = rustix::fs::mkdir(&**folder, rustix::fs::Mode::RWXU);
            }
            let (from, flags) = (c"".as_ptr(), libc::MOVE_MOUNT_F_EMPTY_PATH);
            // SAFETY: both paths are C strings that outlive the call.
            check(unsafe { libc::syscall(libc::SYS_move_mount, *mount, from, libc::AT_FDCWD, path.as_ptr(), flags) })?;
        }
        Ok(())
    }
}

/// A process's namespace of the network, after that of the user who owns it. Never our own, which has the real network.
fn shared_with(process: u32, with_user: bool) -> Option<Vec<File>> {
    let open = |kind: &&str| {
        let (theirs, ours) = (File::open(format!("/proc/{process}/ns/{kind}")).ok()?, format!("/proc/self/ns/{kind}"));
        (theirs.metadata().ok()?.ino() != std::fs::metadata(ours).ok()?.ino()).then_some(theirs)
    };
    ["user", "net"][usize::from(!with_user)..].iter().map(open).collect()
}

/// A namespace of processes holds only the children of the one that made it. So that one forks, waits, and ends as
/// its child does. When the child ends, the kernel ends all that is left in the namespace.
fn become_first_process() -> io::Result<()> {
    // SAFETY: the process has one thread, and the parent below only makes system calls until it exits.
    unsafe {
        let child = libc::fork();
        if check(child)? == 0 {
            return check(libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as c_ulong)).map(drop);
        }
        // The server learns of a good start when a pipe closes. Its signal handlers must not run here either.
        libc::syscall(libc::SYS_close_range, 0, c_int::MAX, 0);
        for signal in [libc::SIGCHLD, libc::SIGHUP, libc::SIGINT, libc::SIGTERM] {
            libc::signal(signal, libc::SIG_DFL);
        }
        let mut status = 0;
        let has_exited = libc::waitpid(child, &raw mut status, 0) == child && libc::WIFEXITED(status);
        libc::_exit(if has_exited { libc::WEXITSTATUS(status) } else { 128 + libc::WTERMSIG(status) })
    }
}

fn mount(source: Option<&CStr>, target: &CStr, kind: Option<&CStr>, flags: c_ulong) -> io::Result<()> {
    let pointer = |text: Option<&CStr>| text.map_or(null(), CStr::as_ptr);
    // SAFETY: each pointer is null or a C string that outlives the call.
    check(unsafe { libc::mount(pointer(source), target.as_ptr(), pointer(kind), flags, null()) }).map(drop)
}

fn make_read_only(path: &CStr) -> io::Result<()> {
    mount(Some(path), path, None, libc::MS_BIND | libc::MS_REC)?;
    let change = libc::mount_attr { attr_set: libc::MOUNT_ATTR_RDONLY, attr_clr: 0, propagation: 0, userns_fd: 0 };
    let (call, size) = (libc::SYS_mount_setattr, size_of_val(&change));
    // SAFETY: the path and the struct, whose size is given, outlive the call.
    check(unsafe { libc::syscall(call, libc::AT_FDCWD, path.as_ptr(), libc::AT_RECURSIVE, &raw const change, size) })
        .map(drop)
}

fn raise_loopback() -> io::Result<()> {
    // SAFETY: zeros are a valid `ifreq`, which outlives the call. The socket closes at exec.
    unsafe {
        let socket = libc::socket(libc::AF_INET, libc::SOCK_DGRAM | libc::SOCK_CLOEXEC, 0);
        check(socket)?;
        let mut request: libc::ifreq = std::mem::zeroed();
        (request.ifr_name[0], request.ifr_name[1]) = (b'l' as _, b'o' as _);
        request.ifr_ifru.ifru_flags = libc::IFF_UP as _;
        check(libc::ioctl(socket, libc::SIOCSIFFLAGS as _, &raw const request)).map(drop)
    }
}

fn check(result: impl Into<c_long>) -> io::Result<c_long> {
    Some(result.into()).filter(|result| *result >= 0).ok_or_else(io::Error::last_os_error)
}
