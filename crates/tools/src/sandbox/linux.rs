//! The sandbox of Linux: Landlock for files, namespaces where they are allowed, and seccomp for the rest.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetStatus, Scope,
};
use rustix::fs::{FileType, Mode, OFlags};
use rustix::thread::{CapabilitySet, capabilities, set_capabilities};

use super::Policy;
use super::namespaces::Namespaces;
use super::system_calls::{self, Gaps};

/// An older kernel enforces what it knows of this version.
const VERSION: ABI = ABI::V9;
const DEVICES: [&str; 5] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];

pub(super) fn why_unavailable() -> Option<&'static str> {
    (!kernel_handles(AccessFs::ReadFile)).then_some("this system lacks the Landlock of Linux 5.13 or later")
}

fn kernel_handles(right: AccessFs) -> bool {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement).handle_access(right).is_ok()
}

/// Gives the command, and says whether it holds `policy.read_only`.
#[allow(unsafe_code, reason = "a sandbox can only be entered between fork and exec")]
pub(super) fn command(program: &str, policy: &Policy) -> io::Result<(Command, bool)> {
    let mut namespaces = Namespaces::if_allowed(policy)?;
    let has_namespaces = namespaces.is_some();
    let mut ruleset = Some(ruleset(policy, has_namespaces).map_err(io::Error::other)?);
    let filters = system_calls::filters(Gaps {
        internet: !policy.network && !has_namespaces,
        local_sockets: !kernel_handles(AccessFs::ResolveUnix),
        truncation: !kernel_handles(AccessFs::Truncate),
        leaving_the_group: !has_namespaces,
    })?;
    let enter = move || {
        let failed = || io::Error::from_raw_os_error(libc::EPERM);
        let mut ruleset = ruleset.take().ok_or_else(failed)?;
        if let Some(namespaces) = &mut namespaces {
            namespaces.enter()?;
            // It is a new `/proc`, to which the rule for the old one does not apply.
            allow(&mut ruleset, Path::new("/proc"), AccessFs::from_read(VERSION));
        }
        drop_system_capabilities()?;
        if ruleset.restrict_self().map_err(|_| failed())?.ruleset == RulesetStatus::NotEnforced {
            return Err(failed());
        }
        filters.iter().try_for_each(|filter| seccompiler::apply_filter(filter).map_err(|_| failed()))
    };
    let mut command = Command::new(program);
    // SAFETY: `enter` only makes system calls, on values that were prepared above. It takes no lock.
    unsafe { command.pre_exec(enter) };
    Ok((command, has_namespaces))
}

fn ruleset(policy: &Policy, has_namespaces: bool) -> Result<RulesetCreated, landlock::RulesetError> {
    let all = AccessFs::from_all(VERSION);
    let mut ruleset = Ruleset::default().handle_access(all)?.scope(Scope::from_all(VERSION))?.create()?;
    // With no right to sockets, a command reaches only those that it made itself.
    for path in policy.writable.iter().map(PathBuf::as_path).chain(DEVICES.map(Path::new)) {
        allow(&mut ruleset, path, all & !AccessFs::ResolveUnix);
    }
    for path in readable_paths(&policy.hidden) {
        allow(&mut ruleset, &path, AccessFs::from_read(VERSION));
    }
    // Build tools list the folders above a project. With namespaces, the hidden ones are empty.
    if has_namespaces {
        allow(&mut ruleset, Path::new("/"), AccessFs::ReadDir.into());
    }
    Ok(ruleset)
}

/// Follows no link, which could lead to something hidden. What is missing or cannot be opened stays closed.
fn allow(ruleset: &mut RulesetCreated, path: &Path, access: BitFlags<AccessFs>) {
    let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let Ok(handle) = rustix::fs::open(path, flags, Mode::empty()) else { return };
    let is_folder = rustix::fs::fstat(&handle).is_ok_and(|stat| FileType::from_raw_mode(stat.st_mode).is_dir());
    let access = if is_folder { access } else { access & AccessFs::from_file(VERSION) };
    let _ = ruleset.add_rule(PathBeneath::new(handle, access));
}

/// Landlock can only allow, so "all but these" is what lies beside each folder on the way down to them.
/// Devices are left out too: they include the person's terminals and, for root, the disks.
fn readable_paths(hidden: &[PathBuf]) -> Vec<PathBuf> {
    let hidden: Vec<&Path> = hidden.iter().map(PathBuf::as_path).chain([Path::new("/dev")]).collect();
    let above: BTreeSet<&Path> = hidden.iter().flat_map(|path| path.ancestors().skip(1)).collect();
    let entries = above.into_iter().filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten();
    let is_apart = |path: &PathBuf| hidden.iter().all(|other| !other.starts_with(path) && !path.starts_with(other));
    entries.map(|entry| entry.path()).filter(is_apart).collect()
}

/// Some capabilities pass the sandbox by: with them a command changes mounts, or reads the server's environment.
fn drop_system_capabilities() -> io::Result<()> {
    let kept = CapabilitySet::CHOWN
        | CapabilitySet::DAC_OVERRIDE
        | CapabilitySet::FOWNER
        | CapabilitySet::FSETID
        | CapabilitySet::KILL
        | CapabilitySet::SETGID
        | CapabilitySet::SETUID
        | CapabilitySet::NET_BIND_SERVICE;
    let mut sets = capabilities(None)?;
    sets.effective &= kept;
    sets.permitted &= kept;
    sets.inheritable &= kept;
    Ok(set_capabilities(None, sets)?)
}
