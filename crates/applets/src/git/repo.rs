//! Finds the repository of a permitted folder, and keeps to that folder.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use skilldock_base::permissions::{Access, Permissions};
use skilldock_protocol::{ApiError, ErrorCode, GitFile, GitHead, GitView};

use super::porcelain::{Entry, parse_status};
use super::run::{VIEW_TIME, fields, git, os_string, run, stdout_of, viewer};

pub(super) struct Repo<'a> {
    pub permissions: &'a Permissions,
    /// The folder that is shown: `root`, or one within it.
    pub folder: PathBuf,
    pub root: PathBuf,
    pub git_dir: PathBuf,
    filter_settings: Vec<OsString>,
}

pub(super) fn locate(permissions: &Permissions, path: &Path, access: Access) -> Result<PathBuf, ApiError> {
    let place = permissions.locate(path, access).map_err(|reason| ApiError::new(ErrorCode::Forbidden, reason))?;
    Ok(place.real)
}

/// Runs `work` in the repository of `path`, or of its folder if it is a file.
pub(super) fn with_repo<T>(
    permissions: &Permissions,
    path: &str,
    access: Access,
    work: impl FnOnce(&Repo) -> Result<T, ApiError>,
) -> Result<GitView<T>, ApiError> {
    let mut folder = locate(permissions, Path::new(path), access)?;
    if !folder.exists() {
        return Err(ApiError::new(ErrorCode::NotFound, format!("`{path}` does not exist.")));
    }
    if !folder.is_dir() {
        folder = locate(permissions, folder.parent().unwrap_or(&folder), access)?;
    }
    let mut find = viewer(permissions, &folder, &[]);
    find.args(["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir"]);
    let found = run(find.args(["--git-path", "objects", "--git-path", "index"]), &[], VIEW_TIME)?;
    if !found.succeeded && ["not a git repository", "in a work tree"].iter().any(|sign| found.message().contains(sign))
    {
        return Ok(GitView::NoRepository);
    }
    let found = stdout_of(found)?;
    let parts: Vec<PathBuf> = lines(&found).map(real).collect();
    let [root, git_dir, _, objects, _] = &parts[..] else {
        return Err(ApiError::invalid(
            "This needs git 2.31 or later, and a repository with no line break in its path.",
        ));
    };
    let mut repo =
        Repo { permissions, folder, root: root.clone(), git_dir: git_dir.clone(), filter_settings: Vec::new() };
    if !repo.surrounds_permitted_folder() {
        let borrowed = repo.borrowed_stores(objects)?;
        // The shared store comes before a linked work tree's own, which lies within it.
        let mut used = parts.iter().take(1).chain(parts.iter().skip(2)).chain([git_dir]).chain(&borrowed);
        if let Some(outside) = used.find(|part| permissions.locate(part, access).is_err()) {
            return Ok(GitView::Elsewhere(outside.display().to_string()));
        }
    }
    if !repo.folder.starts_with(&repo.root) {
        return Ok(GitView::NoRepository);
    }
    repo.filter_settings = repo.find_filter_settings()?;
    work(&repo).map(GitView::Ready)
}

fn lines(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == b'\n').filter(|line| !line.is_empty())
}

fn real(path: &[u8]) -> PathBuf {
    let path = PathBuf::from(os_string(path));
    path.canonicalize().unwrap_or(path)
}

impl Repo<'_> {
    /// The repository lies above the permitted folders, so nothing within them has chosen where git looks.
    fn surrounds_permitted_folder(&self) -> bool {
        let nearest = self.folder.ancestors().find(|folder| folder.join(".git").symlink_metadata().is_ok());
        let is_outside = |path: &Path| self.permissions.locate(path, Access::Read).is_err();
        nearest == Some(&self.root) && is_outside(&self.root) && is_outside(&self.git_dir)
    }

    fn borrowed_stores(&self, objects: &Path) -> Result<Vec<PathBuf>, ApiError> {
        if !objects.join("info/alternates").exists() {
            return Ok(Vec::new());
        }
        let listing = self.view(&["-c", "core.quotePath=false", "count-objects", "-v"], &[])?;
        let stores = lines(&listing).filter_map(|line| line.strip_prefix(b"alternate: "));
        // A quoted name would pass for a relative one, and so for one in the project folder.
        Ok(stores.map(|store| Path::new("/").join(real(store))).collect())
    }

    /// Git has no switch for all filters, so each one's settings are emptied by name.
    fn find_filter_settings(&self) -> Result<Vec<OsString>, ApiError> {
        let names = self.view(&["config", "--list", "--name-only", "--includes", "-z"], &[])?;
        Ok(fields(&names).filter(|name| name.starts_with(b"filter.")).map(os_string).collect())
    }

    pub fn viewer(&self) -> Command {
        self.pinned(viewer(self.permissions, &self.root, &self.filter_settings))
    }

    /// With the repository's filters and hooks.
    pub fn writer(&self) -> Command {
        self.pinned(git(self.permissions, &self.root))
    }

    fn pinned(&self, mut command: Command) -> Command {
        command.arg("--git-dir").arg(&self.git_dir).arg("--work-tree").arg(&self.root);
        command
    }

    pub fn view(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, ApiError> {
        stdout_of(run(self.viewer().args(arguments), input, VIEW_TIME)?)
    }

    pub fn entries(&self) -> Result<(GitHead, Vec<Entry>), ApiError> {
        let status = |renames: &str| {
            let mut command = self.viewer();
            command.args(["status", "--porcelain=v2", "--branch", "--ahead-behind", "-z", "--untracked-files=all"]);
            // To look for changes within a submodule, git would run there with the submodule's own settings.
            command.args(["--ignore-submodules=dirty", renames, "--"]).arg(&self.folder);
            run(&mut command, &[], VIEW_TIME)
        };
        let mut output = status("--renames")?;
        if !output.succeeded {
            // Finding renames reads contents, which a partial clone may lack.
            output = status("--no-renames")?;
        }
        let (head, mut entries) = parse_status(&stdout_of(output)?)
            .ok_or_else(|| ApiError::new(ErrorCode::Internal, "git gave a status that cannot be read."))?;
        entries.retain(|entry| self.shows(&entry.path) && entry.from.as_ref().is_none_or(|from| self.shows(from)));
        Ok((head, entries))
    }

    /// `path` is from the root.
    pub fn shows(&self, path: &Path) -> bool {
        let full = self.root.join(path);
        // A crafted index can hold `..`.
        path.iter().all(|part| part != "..") && full.starts_with(&self.folder) && !self.permissions.is_private(&full)
    }

    /// A path from the root, as the page names it.
    pub fn name(&self, path: &Path) -> String {
        let full = self.root.join(path);
        full.strip_prefix(&self.folder).unwrap_or(path).to_string_lossy().into_owned()
    }

    pub fn file(&self, entry: &Entry) -> GitFile {
        let from = entry.from.as_deref().map(|from| self.name(from));
        GitFile { path: self.name(&entry.path), from, section: entry.section, change: entry.change }
    }
}
