//! Finding the git folders that a command could change.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use skilldock_base::git::{self, fields};
use skilldock_base::permissions::real_path;

const GIT_TIME: Duration = Duration::from_secs(20);
const MAX_POINTER_BYTES: u64 = 8192;
/// How far beneath the project folder repositories are looked for. Submodules are found at any depth.
const MAX_DEPTH: usize = 4;
const BULKY_FOLDERS: [&str; 5] = [".git", ".venv", "__pycache__", "node_modules", "target"];

/// The git folders of the repository at `root`, which may lie outside the project folder.
///
/// A command can write a `.git` file, so the folder that it names counts only if that names `root` in turn.
pub(super) fn own_git_dirs(root: &Path) -> Vec<PathBuf> {
    let entry = root.join(".git");
    if entry.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
        return vec![entry];
    }
    let Some(git_dir) = pointer(&entry, "gitdir:") else { return Vec::new() };
    if pointer(&git_dir.join("gitdir"), "") == Some(entry) {
        let common = pointer(&git_dir.join("commondir"), "");
        return common.filter(|common| git_dir.parent() == Some(&common.join("worktrees"))).into_iter().collect();
    }
    let listed = output(&git_dir, &["config", "--file", "config", "--null", "core.worktree"]);
    let work_tree = fields(&listed).next().and_then(|path| git_dir.join(OsStr::from_bytes(path)).canonicalize().ok());
    if work_tree.as_deref() == Some(root) { vec![git_dir] } else { Vec::new() }
}

/// Every git folder of `root` and beneath the project folder, with those of their submodules and work trees.
pub(super) fn all_git_dirs(root: &Path, working_dir: &Path) -> BTreeSet<PathBuf> {
    let mut work_trees = vec![root.to_owned()];
    let mut found = BTreeSet::new();
    // Git looks into a submodule by itself, and then obeys that one's config.
    let index = thread::scope(|scope| {
        scope.spawn(|| search(working_dir, MAX_DEPTH, &mut work_trees, &mut found));
        output(root, &["ls-files", "-z", "--stage"])
    });
    let submodules = fields(&index).filter(|entry| entry.starts_with(b"160000"));
    let path_of = |entry: &[u8]| Some(root.join(OsStr::from_bytes(entry.splitn(2, |byte| *byte == b'\t').nth(1)?)));
    work_trees.extend(submodules.filter_map(path_of));

    for entry in work_trees.iter().map(|folder| folder.join(".git")) {
        let git_dir = if entry.is_dir() { entry.canonicalize().ok() } else { pointer(&entry, "gitdir:") };
        found.extend(git_dir);
    }
    let common: Vec<PathBuf> = found.iter().filter_map(|git_dir| pointer(&git_dir.join("commondir"), "")).collect();
    found.extend(common);
    for git_dir in found.clone() {
        for inner in ["modules", "worktrees"] {
            search(&git_dir.join(inner), MAX_DEPTH, &mut Vec::new(), &mut found);
        }
    }
    found
}

fn search(folder: &Path, depth: usize, work_trees: &mut Vec<PathBuf>, git_dirs: &mut BTreeSet<PathBuf>) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let entries: Vec<(OsString, fs::DirEntry)> = entries.map(|entry| (entry.file_name(), entry)).collect();
    let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
    if has("HEAD") && (has("objects") || has("commondir")) {
        return git_dirs.extend(folder.canonicalize().ok());
    }
    work_trees.extend(has(".git").then(|| folder.to_owned()));
    for (name, entry) in
        entries.iter().filter(|(_, entry)| depth > 0 && entry.file_type().is_ok_and(|kind| kind.is_dir()))
    {
        if !BULKY_FOLDERS.iter().any(|bulky| name == bulky) {
            search(&entry.path(), depth - 1, work_trees, git_dirs);
        }
    }
}

/// The hooks folder and the included files that git's config names for the repository at `root`.
pub(crate) fn configured_paths(root: &Path) -> Vec<PathBuf> {
    let listed = output(root, &["config", "--show-origin", "--null", "--type=path", "--get-regexp", PATH_KEYS]);
    let listed: Vec<&[u8]> = fields(&listed).collect();
    let named = listed.chunks_exact(2).filter_map(|pair| {
        let origin = root.join(OsStr::from_bytes(pair[0].strip_prefix(b"file:")?));
        let (key, value) = pair[1].split_at(pair[1].iter().position(|byte| *byte == b'\n')?);
        let start = if key == b"core.hookspath" { root } else { origin.parent()? };
        real_path(&start.join(OsStr::from_bytes(&value[1..])))
    });
    named.filter(|path| !root.starts_with(path)).collect()
}

const PATH_KEYS: &str = r"^(core\.hookspath|include\.path|includeif\..*\.path)$";

/// The folder or file that a file of git's names, after `prefix`.
fn pointer(file: &Path, prefix: &str) -> Option<PathBuf> {
    file.metadata().ok().filter(|metadata| metadata.is_file() && metadata.len() <= MAX_POINTER_BYTES)?;
    let bytes = fs::read(file).ok()?;
    let named = bytes.strip_prefix(prefix.as_bytes())?.trim_ascii();
    file.parent()?.join(OsStr::from_bytes(named)).canonicalize().ok()
}

/// What git writes for these arguments, with no program of the repository's started. Empty if it fails.
pub(super) fn output(folder: &Path, arguments: &[&str]) -> Vec<u8> {
    let mut command = git::command(folder);
    command.args(["--no-optional-locks", "-c", "core.fsmonitor="]).args(arguments);
    command.envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "")]);
    git::run(&mut command, &[], GIT_TIME).map(|output| output.stdout).unwrap_or_default()
}
