//! The private repository: its index mirrors the covered files, and a checkpoint is the id of a tree.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use skilldock_base::git::{self, GitError};

use super::Result;
use super::cover::{Presence, Stamp, is_readable, presence};
use super::stamps::Stamps;
use crate::Permissions;

const TIME_LIMIT: Duration = Duration::from_secs(300);
/// Ours, beside git's files: the stamp of each file in the index, and the last tree with the bytes stored so far.
const STAMPS_FILE: &str = "folder-stamps";
const STATE_FILE: &str = "state";
const CONFIG: &str =
    "[core]\n\trepositoryformatversion = 0\n\tcompression = 1\n\thooksPath = /dev/null\n[index]\n\tskipHash = true\n";
/// Whatever the project's `.gitattributes` say, bytes are stored and restored as they are.
const ATTRIBUTES: &str = "* -text -filter -ident -working-tree-encoding\n";

/// An open repository. Only one is open at a time.
pub(super) struct Repository {
    pub permissions: Permissions,
    pub git_dir: PathBuf,
    pub stamps: Stamps,
    /// An upper bound on what the repository holds.
    pub stored_bytes: u64,
    tree: Option<String>,
    lock: File,
}

/// A file in a tree.
#[derive(Clone, PartialEq)]
pub(super) struct Entry {
    pub mode: String,
    pub id: String,
}

/// A path that two trees differ in.
pub(super) struct Difference {
    pub path: PathBuf,
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}

/// How much a repository holds, and when it was last used.
pub(super) fn stored_bytes(git_dir: &Path) -> Option<(u64, SystemTime)> {
    Some((read_state(git_dir)?.1, git_dir.join(STATE_FILE).metadata().ok()?.modified().ok()?))
}

fn read_state(git_dir: &Path) -> Option<(String, u64)> {
    let state = fs::read_to_string(git_dir.join(STATE_FILE)).ok()?;
    let (tree, bytes) = state.split_once(' ')?;
    Some((tree.to_owned(), bytes.parse().ok()?))
}

fn unwritable(error: io::Error) -> String {
    format!("the data folder cannot be written: {error}")
}

impl Repository {
    /// Opens the repository, making it if need be.
    pub fn open(git_dir: &Path, permissions: Permissions) -> Result<Self> {
        let set_up = || -> io::Result<File> {
            ["info", "objects", "refs"].iter().try_for_each(|folder| fs::create_dir_all(git_dir.join(folder)))?;
            let lock = File::create(git_dir.join("lock"))?;
            lock.lock()?;
            // The last marks it as whole.
            if !git_dir.join("HEAD").exists() {
                let files = [("config", CONFIG), ("info/attributes", ATTRIBUTES), ("HEAD", "ref: refs/heads/main\n")];
                files.iter().try_for_each(|(name, text)| fs::write(git_dir.join(name), text))?;
            }
            // A git that was killed leaves this behind.
            let _ = fs::remove_file(git_dir.join("index.lock"));
            Ok(lock)
        };
        let lock = set_up().map_err(unwritable)?;
        let (tree, stored_bytes) = read_state(git_dir).unzip();
        // A crash in mid-update leaves no state, and then the index starts again.
        let stamps = fs::read(git_dir.join(STAMPS_FILE)).ok().and_then(|bytes| Stamps::from_bytes(&bytes));
        let (tree, stamps) = tree.zip(stamps).unzip();
        if tree.is_none() {
            let _ = fs::remove_file(git_dir.join("index"));
        }
        let stamps = stamps.unwrap_or_default();
        let stored_bytes = stored_bytes.unwrap_or(0);
        Ok(Self { permissions, git_dir: git_dir.to_owned(), stamps, stored_bytes, tree, lock })
    }

    /// By the file system's clock.
    pub fn opened_at(&self) -> Option<SystemTime> {
        self.lock.metadata().ok()?.modified().ok()
    }

    /// Brings the index up to date for these paths alone, and gives the checkpoint. One that is too large stays as it was.
    pub fn record_paths<'a>(&mut self, paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<String> {
        let (mut present, mut gone) = (Vec::new(), Vec::new());
        self.look_at(paths, &mut present, &mut gone);
        self.record(present, gone)
    }

    /// Sorts paths into those that are there and covered, and those that are gone.
    pub fn look_at<'a>(
        &self,
        paths: impl IntoIterator<Item = &'a PathBuf>,
        present: &mut Vec<(PathBuf, Stamp)>,
        gone: &mut Vec<PathBuf>,
    ) {
        for path in paths {
            match presence(&self.permissions.working_dir, path) {
                Presence::Covered(stamp) => present.push((path.clone(), stamp)),
                Presence::Folder | Presence::Missing | Presence::Blocked => gone.push(path.clone()),
                Presence::Uncovered => {}
            }
        }
    }

    /// Puts `present` into the index and takes `gone` out, and gives the checkpoint. With no change, git is not run.
    pub fn record(&mut self, mut present: Vec<(PathBuf, Stamp)>, mut gone: Vec<PathBuf>) -> Result<String> {
        let root = &self.permissions.working_dir;
        present.retain(|(path, stamp)| !self.stamps.is_current(path, stamp));
        // One file that cannot be read would make git give up.
        present.retain(|(path, _)| is_readable(&root.join(path)));
        gone.retain(|path| self.stamps.has(path));
        if let Some(tree) = self.tree.clone().filter(|_| present.is_empty() && gone.is_empty()) {
            return Ok(tree);
        }
        self.begin_update();
        if !gone.is_empty() {
            self.git(&["update-index", "--force-remove", "-z", "--stdin"], &path_list(&gone))?;
        }
        self.git(
            &["update-index", "--add", "--remove", "--replace", "-z", "--stdin"],
            &path_list(present.iter().map(|(path, _)| path)),
        )?;
        gone.iter().for_each(|path| self.stamps.remove(path));
        for (path, stamp) in present {
            // One that was too new to tell has most likely been counted.
            if self.stamps.insert(&path, stamp.hash) != Some(None) || stamp.hash.is_none() {
                self.stored_bytes += stamp.bytes;
            }
        }
        let tree = self.git_line(&["write-tree"], &[])?;
        self.save(&tree).map_err(unwritable)?;
        Ok(self.tree.insert(tree).clone())
    }

    /// Marks the index as changing, until the next [`Self::record`] ends.
    pub fn begin_update(&mut self) {
        self.tree = None;
        let _ = fs::remove_file(self.git_dir.join(STATE_FILE));
    }

    fn save(&self, tree: &str) -> io::Result<()> {
        fs::write(self.git_dir.join(STAMPS_FILE), self.stamps.to_bytes())?;
        fs::write(self.git_dir.join(STATE_FILE), format!("{tree} {}", self.stored_bytes))
    }

    pub fn has(&self, tree: &str) -> bool {
        self.git(&["cat-file", "-e", "--end-of-options", tree], &[]).is_ok()
    }

    pub fn content(&self, entry: &Entry) -> Result<Vec<u8>> {
        self.git(&["cat-file", "blob", &entry.id], &[])
    }

    /// The files in which two trees differ, ordered by path.
    pub fn differences(&self, old: &str, new: &str) -> Result<Vec<Difference>> {
        // Git would read the index for nothing, so it is given one that does not exist.
        let arguments = ["diff-tree", "-r", "-z", "--no-renames", old, new];
        let listed = self.git_with(&self.permissions.working_dir, "no-index", &arguments, &[])?;
        let fields: Vec<&[u8]> = listed.split(|byte| *byte == 0).collect();
        let difference = |pair: &[&[u8]]| {
            let header: Vec<&str> = str::from_utf8(pair[0]).ok()?.strip_prefix(':')?.split(' ').collect();
            let [old_mode, new_mode, old_id, new_id, _] = header[..] else { return None };
            let entry = |mode: &str, id: &str| (mode != "000000").then(|| Entry { mode: mode.into(), id: id.into() });
            Some(Difference { path: path_from(pair[1]), old: entry(old_mode, old_id), new: entry(new_mode, new_id) })
        };
        Ok(fields.chunks_exact(2).filter_map(difference).collect())
    }

    /// Writes a tree's files into `target`, and leaves the index alone.
    pub fn export(&self, tree: &str, target: &Path) -> Result<()> {
        self.git_with(target, "export-index", &["read-tree", tree], &[])?;
        self.git_with(target, "export-index", &["checkout-index", "--all"], &[]).map(drop)
    }

    pub fn git_line(&self, arguments: &[&str], input: &[u8]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.git(arguments, input)?).trim().to_owned())
    }

    /// Runs git with our config alone, and gives its output.
    pub fn git(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        self.git_with(&self.permissions.working_dir, "index", arguments, input)
    }

    fn git_with(&self, root: &Path, index: &str, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let mut command = git::command(root);
        command.env("GIT_INDEX_FILE", self.git_dir.join(index));
        command.arg("--git-dir").arg(&self.git_dir).arg("--work-tree").arg(root).args(arguments);
        command.envs([("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1"), ("GIT_CONFIG_COUNT", "0")]);
        match git::run(&mut command, input, TIME_LIMIT) {
            Ok(output) if output.succeeded => Ok(output.stdout),
            Ok(output) => Err(format!("git failed: {}", String::from_utf8_lossy(&output.stderr).trim())),
            Err(GitError::NotRun(cause)) if cause.kind() == io::ErrorKind::NotFound => {
                Err("git is not installed".to_owned())
            }
            Err(error) => Err(error.to_string()),
        }
    }
}

/// Paths as git reads them with `-z`.
pub(super) fn path_list<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Vec<u8> {
    paths.into_iter().flat_map(|path| path.as_os_str().as_encoded_bytes().iter().copied().chain([0])).collect()
}

/// With this system's separators, as a walk gives them.
fn path_from(bytes: &[u8]) -> PathBuf {
    Path::new(&git::os_string(bytes)).components().collect()
}
