//! A throwaway copy of the project folder.

use std::fs;
use std::io;
use std::path::Path;
use std::time::Duration;

use foldhash::HashSet;
use skilldock_base::git;
use skilldock_protocol::Checkpoints;

use super::cover::is_readable;
use super::listing::Listing;
use super::{CheckpointStore, Result};
use crate::Permissions;

const GIT_TIME_LIMIT: Duration = Duration::from_secs(60);
/// No checkpoint holds these, and little runs without them.
const LINKED: [&str; 2] = [".venv", "node_modules"];

impl CheckpointStore {
    /// Fills the empty folder `target` with the covered files, as they were at `checkpoints.before` or else as they are.
    pub fn copy_to(&self, checkpoints: Option<&Checkpoints>, target: &Path) -> Result<()> {
        let permissions = Permissions::new(&self.workspace);
        let root = &permissions.working_dir;
        let unwritable = |error: io::Error| format!("the copy cannot be written: {error}");
        match checkpoints {
            Some(checkpoints) => {
                share_history(root, target);
                self.open(checkpoints)?.export(&checkpoints.before, target)?;
            }
            None => {
                let listing = Listing::of(&permissions, &HashSet::default())?;
                share_history(root, target);
                listing
                    .paths()
                    .filter(|path| is_readable(&root.join(path)))
                    .try_for_each(|path| copy_file(&root.join(&path), &target.join(&path)))
                    .map_err(unwritable)?;
            }
        }
        let mut linked = LINKED.iter().filter(|name| root.join(name).is_dir());
        linked.try_for_each(|name| link(&root.join(name), &target.join(name))).map_err(unwritable)
    }
}

/// Gives the copy a repository of its own that borrows the project's commits. It can do without.
fn share_history(root: &Path, target: &Path) {
    let mut clone = git::command(target);
    clone.args(["clone", "--quiet", "--shared", "--no-checkout", "--template=", "--"]).arg(root).arg(".");
    if root.join(".git").exists() && git::run(&mut clone, &[], GIT_TIME_LIMIT).is_ok_and(|output| output.succeeded) {
        _ = fs::copy(root.join(".git/index"), target.join(".git/index"));
    }
}

fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    from.read_link().map_or_else(|_| fs::copy(from, to).map(drop), |target| link(&target, to))
}

fn link(target: &Path, name: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, name);
    #[cfg(not(unix))]
    return std::os::windows::fs::symlink_dir(target, name);
}
