//! What a command may reach, and holding it to that with the best that the system offers.

mod guard;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
mod namespaces;
mod repositories;
#[cfg_attr(target_os = "linux", allow(dead_code, reason = "it is compiled here too, so that it is checked"))]
mod seatbelt;
#[cfg(target_os = "linux")]
mod system_calls;

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use skilldock_base::project::project_root;

pub(crate) use self::guard::Guard;
#[cfg(target_os = "linux")]
use self::linux as system;
pub(crate) use self::repositories::configured_paths;
#[cfg(not(target_os = "linux"))]
use self::seatbelt as system;
use crate::Permissions;

/// Semaphores live in the last, and without them Python's multiprocessing fails.
const SHARED_FOLDERS: [&str; 2] = ["/tmp", "/dev/shm"];

/// What one command may reach. No path has a link in it.
pub(crate) struct Policy {
    working_dir: PathBuf,
    writable: Vec<PathBuf>,
    /// Within `writable`.
    read_only: Vec<PathBuf>,
    /// Neither read nor written, apart from what is `writable` within them.
    hidden: Vec<PathBuf>,
    network: bool,
    /// A background command of the same chat, whose private loopback it shares.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux has one"))]
    loopback: Option<u32>,
}

/// Why commands in this workspace have no sandbox, as the end of a sentence. None if they have one.
pub fn why_no_sandbox(permissions: &Permissions) -> Option<&'static str> {
    let folder = &permissions.working_dir;
    if holds_home(permissions, folder) {
        Some("the project folder is the home folder, or holds it")
    } else if permissions.touches_private(folder) {
        Some("the project folder holds Skilldock's config or data")
    } else if touches_credentials(permissions, folder) {
        Some("the project folder holds credentials")
    } else {
        system::why_unavailable()
    }
}

/// Whoever writes there can change the files that every new shell runs.
fn holds_home(permissions: &Permissions, folder: &Path) -> bool {
    folder.parent().is_none() || permissions.home.as_ref().is_some_and(|home| home.starts_with(folder))
}

fn touches_credentials(permissions: &Permissions, folder: &Path) -> bool {
    permissions.credential_paths.iter().any(|path| path.starts_with(folder) || folder.starts_with(path))
}

/// Gives a command that runs `program` in the sandbox, and the guard to finish once it has ended.
pub(crate) fn sandboxed(
    program: &str,
    permissions: &Permissions,
    cache: &Path,
    network: bool,
    loopback: Option<u32>,
) -> io::Result<(Command, Guard)> {
    let is_open = |folder: &PathBuf| {
        !permissions.touches_private(folder)
            && !touches_credentials(permissions, folder)
            && !holds_home(permissions, folder)
            && !permissions.original_dir.as_ref().is_some_and(|original| original.starts_with(folder))
    };
    let real = |folder: PathBuf| folder.canonicalize().ok();
    // A right to a folder holds for all beneath it, so one with something hidden in it cannot be given.
    let temporary = real(std::env::temp_dir()).filter(is_open).unwrap_or_else(|| permissions.scratch_dir.clone());
    let root = project_root(&permissions.working_dir);
    let shared = SHARED_FOLDERS.into_iter().map(PathBuf::from).filter_map(real);
    let mut writable = vec![permissions.working_dir.clone(), permissions.scratch_dir.clone(), cache.canonicalize()?];
    writable.extend(shared.chain(repositories::own_git_dirs(&root)).filter(is_open).chain([temporary.clone()]));

    let mut guard = Guard::new(&root, &permissions.working_dir, &writable);
    let hidden = permissions.private_paths.iter().chain(&permissions.credential_paths).cloned().collect();
    let working_dir = permissions.working_dir.clone();
    let policy = Policy { working_dir, writable, read_only: guard.lockable(), hidden, network, loopback };
    let (mut command, holds_read_only) = system::command(program, &policy)?;
    guard.locked = if holds_read_only { policy.read_only } else { Vec::new() };
    command.env_clear().env("TMPDIR", temporary);
    Ok((command, guard))
}
