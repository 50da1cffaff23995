//! Landlock for a command: it writes in few places, and reads all but what is private.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetStatus,
};
use rustix::fs::{Mode, OFlags};
use rustix::thread::{CapabilitySet, capabilities, set_capabilities};
use tokio::process::Command;

use crate::Permissions;

/// Before this version, Landlock lets any file be truncated.
const VERSION: ABI = ABI::V3;
const DEVICES: [&str; 5] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];
/// Semaphores live here, and without them Python's multiprocessing fails.
const SHARED_MEMORY: &str = "/dev/shm";

pub(super) struct Confinement(RulesetCreated);

impl Confinement {
    /// The error completes "The command is not confined, because".
    pub fn prepare(permissions: &Permissions) -> Result<Self, &'static str> {
        let required = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
        let ruleset = required.handle_access(AccessFs::from_all(VERSION)).and_then(Ruleset::create);
        let ruleset = ruleset.map_err(|_| "this system lacks the Landlock of Linux 6.2 or later")?;
        if permissions.touches_private(&permissions.working_dir) {
            return Err("the working folder contains Skilldock's config or data");
        }
        Ok(Self(ruleset))
    }

    /// Confines this thread for good, and with it `command` when it is spawned from here.
    pub fn enter(mut self, permissions: &Permissions, command: &mut Command) -> io::Result<()> {
        let all = AccessFs::from_all(VERSION);
        let is_public = |folder: &PathBuf| !permissions.touches_private(folder);
        // A right to a folder holds for all beneath it, so one with something private in it cannot be given.
        let temporary = std::env::temp_dir().canonicalize().ok().filter(is_public);
        let temporary = temporary.as_ref().unwrap_or(&permissions.scratch_dir);
        command.env("TMPDIR", temporary);
        for folder in [&permissions.working_dir, &permissions.scratch_dir, temporary] {
            self.allow(folder, all)?;
        }
        // What is missing or cannot be opened stays closed.
        let shared_memory = fs::canonicalize(SHARED_MEMORY).ok().filter(is_public);
        for path in DEVICES.map(PathBuf::from).into_iter().chain(shared_memory) {
            let _ = self.allow(&path, all);
        }
        for path in public_paths(permissions) {
            let _ = self.allow(&path, AccessFs::from_read(VERSION));
        }
        drop_system_capabilities()?;
        match self.0.restrict_self().map_err(io::Error::other)?.ruleset {
            RulesetStatus::FullyEnforced => Ok(()),
            _ => Err(io::Error::other("Landlock did not take hold")),
        }
    }

    /// Follows no link, which could lead to something private.
    fn allow(&mut self, path: &Path, access: BitFlags<AccessFs>) -> io::Result<()> {
        let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let handle = File::from(rustix::fs::open(path, flags, Mode::empty())?);
        let access = if handle.metadata()?.is_dir() { access } else { access & AccessFs::from_file(VERSION) };
        (&mut self.0).add_rule(PathBeneath::new(handle, access)).map(|_| ()).map_err(io::Error::other)
    }
}

/// Landlock can only allow, so "all but these" is what lies beside each folder on the way down to them.
fn public_paths(permissions: &Permissions) -> Vec<PathBuf> {
    let above_private = permissions.private_paths.iter().flat_map(|path| path.ancestors().skip(1));
    let folders: BTreeSet<&Path> = above_private.chain([Path::new("/")]).collect();
    let entries = folders.into_iter().filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten();
    entries.map(|entry| entry.path()).filter(|path| !permissions.touches_private(path)).collect()
}

/// Under root, some capabilities pass Landlock by: with them a command reads the server's `/proc/PID/environ`.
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
