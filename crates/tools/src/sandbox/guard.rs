//! Sees to it that a command leaves behind no hook or setting that would later run outside the sandbox.
//!
//! Where the system can, the project's own are read-only while the command runs. The rest are compared afterwards.
//! Nothing is deleted: what the command wrote is renamed, and what was there is put back.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use skilldock_base::git::fields;
use skilldock_base::permissions::{AGENT_SETTINGS, AUTOMATIC_SCRIPTS, real_path};
use wildmatch::WildMatch;

use super::repositories::{all_git_dirs, configured_paths, output, own_git_dirs};

const GIT_SETTINGS: [&str; 4] = ["commondir", "config", "config.worktree", "hooks"];
const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_DEPTH: usize = 4;
/// What `git init`, `clone`, `submodule` and `worktree` set. None of it names a program.
#[rustfmt::skip]
const HARMLESS_KEYS: [&str; 22] = [
    "branch.*", "core.autocrlf", "core.bare", "core.filemode", "core.ignorecase", "core.logallrefupdates",
    "core.precomposeunicode", "core.repositoryformatversion", "core.sparsecheckout*", "core.symlinks", "core.worktree",
    "extensions.*", "init.defaultbranch", "lfs.repositoryformatversion", "remote.*.fetch", "remote.*.mirror",
    "remote.*.partialclonefilter", "remote.*.promisor", "remote.*.url", "submodule.*.active", "submodule.*.url", "user.*",
];

/// The guarded paths as they were before a command. Dropping it finishes it, so that Stop is covered too.
pub(crate) struct Guard {
    root: PathBuf,
    working_dir: PathBuf,
    writable: Vec<PathBuf>,
    git_dirs: BTreeSet<PathBuf>,
    guarded: BTreeMap<PathBuf, Before>,
    /// Those of them that are read-only while the command runs.
    pub(super) locked: Vec<PathBuf>,
    is_finished: bool,
}

struct Before {
    node: Option<Node>,
    /// The identity of its folder, which a command could swap for another.
    folder: Option<(u64, u64)>,
    /// It is the project's own. Those of a repository within it are not locked, so that one can still be deleted.
    is_own: bool,
}

#[derive(PartialEq)]
enum Node {
    File { bytes: Vec<u8>, mode: u32 },
    Link(PathBuf),
    Folder(BTreeMap<OsString, Node>),
    Other,
}

impl Guard {
    pub(super) fn new(root: &Path, working_dir: &Path, writable: &[PathBuf]) -> Self {
        let (git_dirs, own_dirs) = (all_git_dirs(root, working_dir), own_git_dirs(root));
        let settings = AGENT_SETTINGS.iter().chain(AUTOMATIC_SCRIPTS);
        let mut paths: Vec<(PathBuf, bool)> =
            settings.flat_map(|name| [root.join(name), working_dir.join(name)]).map(|path| (path, true)).collect();
        let pointer = Some(root.join(".git")).filter(|entry| entry.symlink_metadata().is_ok_and(|it| !it.is_dir()));
        paths.extend(configured_paths(root).into_iter().chain(pointer).map(|path| (path, true)));
        for git_dir in &git_dirs {
            paths.extend(GIT_SETTINGS.map(|name| (git_dir.join(name), own_dirs.contains(git_dir))));
        }
        let mut guard = Self {
            root: root.to_owned(),
            working_dir: working_dir.to_owned(),
            writable: writable.to_vec(),
            git_dirs,
            guarded: BTreeMap::new(),
            locked: Vec::new(),
            is_finished: false,
        };
        while let Some((path, is_own)) = paths.pop() {
            paths.extend(guard.add(&path, is_own).into_iter().map(|target| (target, is_own)));
        }
        guard
    }

    /// Notes how a path is now. Gives the links on the way to it, and where the links in it lead.
    fn add(&mut self, path: &Path, is_own: bool) -> Vec<PathBuf> {
        let Some((parent, name)) = path.parent().zip(path.file_name()) else { return Vec::new() };
        let Some(real) = real_path(parent).map(|parent| parent.join(name)) else { return Vec::new() };
        if self.guarded.contains_key(&real) || !self.is_writable(&real) || self.working_dir.starts_with(&real) {
            return Vec::new();
        }
        let node = Node::read(&real, MAX_DEPTH);
        let mut further = Vec::from_iter(parent.is_symlink().then(|| parent.to_owned()));
        node.iter().for_each(|node| node.link_targets(&real, &mut further));
        // What a linked `.claude` or `.git` leads to is guarded by its own names, and not as a whole.
        if real.is_symlink() && real.is_dir() && name.as_encoded_bytes().starts_with(b".") && name != ".husky" {
            further.clear();
        }
        let folder = folder_identity(&real);
        self.guarded.insert(real, Before { node, folder, is_own });
        further
    }

    fn is_writable(&self, path: &Path) -> bool {
        self.writable.iter().any(|folder| path.starts_with(folder))
    }

    /// The paths to make read-only.
    pub(super) fn lockable(&self) -> Vec<PathBuf> {
        let is_lockable = |it: &Before| it.is_own && matches!(it.node, Some(Node::File { .. } | Node::Folder(_)));
        self.guarded.iter().filter(|(_, before)| is_lockable(before)).map(|(path, _)| path.clone()).collect()
    }

    /// Puts back what the command changed, once it has ended. Gives the paths.
    pub fn finish(&mut self) -> Vec<PathBuf> {
        if std::mem::replace(&mut self.is_finished, true) {
            return Vec::new();
        }
        let mut changed = Vec::new();
        for (path, before) in &self.guarded {
            let folder = folder_identity(path);
            // A change to a locked path is the person's own. A folder that is gone has nothing left to run.
            let is_settled = folder.is_none() || (self.locked.contains(path) && folder == before.folder);
            if !is_settled && Node::read(path, MAX_DEPTH) != before.node {
                warn_of_failure(path, restore(path, before.node.as_ref()));
                changed.push(path.clone());
            }
        }
        let git_dirs = all_git_dirs(&self.root, &self.working_dir);
        for git_dir in git_dirs.difference(&self.git_dirs).filter(|git_dir| self.is_writable(git_dir)) {
            changed.extend(disarm(git_dir));
        }
        changed
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        self.finish();
    }
}

fn folder_identity(path: &Path) -> Option<(u64, u64)> {
    path.parent()?.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()))
}

fn warn_of_failure(path: &Path, outcome: io::Result<()>) {
    if let Err(error) = outcome {
        tracing::warn!("{} was changed by a command, and cannot be put back: {error}", path.display());
    }
}

fn restore(path: &Path, before: Option<&Node>) -> io::Result<()> {
    // There was no link on the way before. One that is there now would steer these writes.
    let new_link = path.ancestors().skip(1).filter(|above| above.is_symlink()).last();
    set_aside(new_link.unwrap_or(path))?;
    let Some((node, folder)) = before.zip(path.parent()) else { return Ok(()) };
    fs::create_dir_all(folder)?;
    node.write(path)
}

/// Renames a path to one that nothing runs, and gives that. None if there is nothing at the path.
fn set_aside(path: &Path) -> io::Result<Option<PathBuf>> {
    let (Some(folder), Ok(_)) = (path.parent(), path.symlink_metadata()) else { return Ok(None) };
    // The command may have taken the right to write there away.
    let mode = folder.metadata()?.mode();
    if mode & 0o700 != 0o700 {
        fs::set_permissions(folder, PermissionsExt::from_mode(mode | 0o700))?;
    }
    let mut names = (1..).map(|number| path.with_added_extension(format!("set-aside-{number}")));
    let aside = names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default();
    fs::rename(path, &aside).map(|()| Some(aside))
}

/// Leaves a new repository with no hooks, and with harmless settings alone. Gives the paths that it changed.
fn disarm(git_dir: &Path) -> Vec<PathBuf> {
    let hooks = git_dir.join("hooks");
    let has_hooks = match Node::read(&hooks, 1) {
        Some(Node::Folder(entries)) => entries.keys().any(|name| !name.as_encoded_bytes().ends_with(b".sample")),
        other => other.is_some(),
    };
    let mut changed = Vec::new();
    if has_hooks {
        warn_of_failure(&hooks, set_aside(&hooks).map(drop));
        changed.push(hooks);
    }
    for name in ["config", "config.worktree"] {
        let path = git_dir.join(name);
        let Some(node) = Node::read(&path, 0) else { continue };
        let is_file = matches!(node, Node::File { .. });
        let listed = if is_file {
            output(Path::new("/"), &["config", "--list", "-z", "--file", text(&path)])
        } else {
            Vec::new()
        };
        let entries: Vec<_> = fields(&listed).map(String::from_utf8_lossy).collect();
        let is_harmless = |key: &str| HARMLESS_KEYS.iter().any(|pattern| WildMatch::new(pattern).matches(key));
        let settings = entries.iter().map(|entry| entry.split_once('\n').unwrap_or((entry, "true")));
        let kept: Vec<(&str, &str)> = settings.filter(|(key, _)| is_harmless(key)).collect();
        if kept.len() < entries.len() || entries.is_empty() {
            warn_of_failure(&path, set_aside(&path).map(drop));
            for (key, value) in kept {
                output(Path::new("/"), &["config", "--file", text(&path), "--add", "--", key, value]);
            }
            changed.push(path);
        }
    }
    changed
}

/// Git cannot read a path that is not Unicode from this, so such a config is set aside whole.
fn text(path: &Path) -> &str {
    path.to_str().unwrap_or("/dev/null")
}

impl Node {
    fn read(path: &Path, depth: usize) -> Option<Self> {
        let metadata = path.symlink_metadata().ok()?;
        let read = || -> io::Result<Self> {
            if metadata.is_symlink() {
                Ok(Self::Link(path.read_link()?))
            } else if metadata.is_file() {
                let mut bytes = Vec::new();
                File::open(path)?.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
                Ok(Self::File { bytes, mode: metadata.mode() })
            } else if metadata.is_dir() && depth > 0 {
                let entry = |entry: fs::DirEntry| Some((entry.file_name(), Self::read(&entry.path(), depth - 1)?));
                Ok(Self::Folder(fs::read_dir(path)?.flatten().filter_map(entry).collect()))
            } else {
                Ok(Self::Other)
            }
        };
        Some(read().unwrap_or(Self::Other))
    }

    fn write(&self, path: &Path) -> io::Result<()> {
        match self {
            Self::File { bytes, mode } => {
                fs::write(path, bytes).and_then(|()| fs::set_permissions(path, PermissionsExt::from_mode(*mode)))
            }
            Self::Link(target) => std::os::unix::fs::symlink(target, path),
            Self::Folder(entries) => {
                fs::create_dir(path)?;
                entries.iter().try_for_each(|(name, node)| node.write(&path.join(name)))
            }
            Self::Other => Ok(()),
        }
    }

    fn link_targets(&self, path: &Path, targets: &mut Vec<PathBuf>) {
        match self {
            Self::Link(_) => targets.extend(real_path(path)),
            Self::Folder(entries) => {
                entries.iter().for_each(|(name, node)| node.link_targets(&path.join(name), targets))
            }
            Self::File { .. } | Self::Other => {}
        }
    }
}
