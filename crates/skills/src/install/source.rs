//! Turns an address into a folder on this machine.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use url::Url;

use super::address::{Address, Location, Remote};
use super::archive::{self, is_archive};
use super::error::InstallError;
use super::git::{Git, scratch_failed};
use super::record::Origin;
use super::stage::Stage;
use crate::{layout, parse_skill, read_skill};

/// Which part of a source is opened, and how long that may take.
#[derive(Debug, Clone)]
pub struct SourceOptions {
    /// A branch, a tag or a commit's full hash.
    pub branch: Option<String>,
    /// The folder or file within the source to look in.
    pub path: Option<PathBuf>,
    /// For all that git does.
    pub time_limit: Duration,
}

impl Default for SourceOptions {
    fn default() -> Self {
        Self { branch: None, path: None, time_limit: Duration::from_secs(120) }
    }
}

/// Files to install from. A fetched repository is deleted when this is dropped.
pub struct Source {
    pub origin: Origin,
    /// The real folder that nothing may lead out of.
    pub(super) root: PathBuf,
    /// The folder or file to look in, at or beneath `root`.
    pub(super) start: PathBuf,
    /// What could not be fetched, a sentence each.
    pub(super) left_out: Vec<String>,
    _scratch: Option<Stage>,
}

impl Source {
    pub fn open(address: &Address, options: &SourceOptions) -> Result<Self, InstallError> {
        let mut source = match &address.location {
            Location::Remote(remote) => Self::fetch(remote, options)?,
            Location::Local(path) => Self::local(path, options)?,
        };
        if let Some(path) = &options.path {
            source.descend(path)?;
        }
        Ok(source)
    }

    /// `path` as seen from the source's top, with `/` between its parts.
    pub(super) fn relative(&self, path: &Path) -> String {
        match path.strip_prefix(&self.root) {
            Ok(rest) if rest.as_os_str().is_empty() => ".".to_owned(),
            Ok(_) => layout::name_within(&self.root, path),
            Err(_) => path.to_string_lossy().into_owned(),
        }
    }

    fn local(path: &Path, options: &SourceOptions) -> Result<Self, InstallError> {
        let failed = |cause: std::io::Error| {
            InstallError::Source(match cause.kind() {
                std::io::ErrorKind::NotFound => format!(
                    "{} does not exist, and is neither a git URL nor a GitHub owner/repository.",
                    path.display()
                ),
                kind => format!("{} cannot be read: {kind}.", path.display()),
            })
        };
        let start = path.canonicalize().map_err(failed)?;
        let is_bare_repository = start.join("HEAD").is_file() && start.join("objects").is_dir();
        if is_bare_repository || options.branch.is_some() {
            let url = Url::from_file_path(&start).ok().filter(|_| is_bare_repository || start.join(".git").exists());
            let not_git = || format!("A branch needs a git repository, and {} is not one.", path.display());
            return Self::fetch(&Remote::public(url.ok_or_else(|| InstallError::Usage(not_git()))?.as_str()), options);
        }
        if start.is_file() && is_archive(&start) {
            return Self::unpack(&start);
        }
        let root = if start.is_dir() { start.clone() } else { layout::folder_described_by(&start).to_owned() };
        let origin = Origin { source: root.to_string_lossy().into_owned(), branch: None, commit: None };
        Ok(Self { origin, root, start, left_out: Vec::new(), _scratch: None })
    }

    fn unpack(file: &Path) -> Result<Self, InstallError> {
        let scratch = Stage::temporary().map_err(scratch_failed)?;
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let name = Some(stem.trim_start_matches('.')).filter(|it| !it.is_empty()).unwrap_or("skill");
        let unpacked = scratch.path().join("source").join(name);
        archive::unpack(file, &unpacked)
            .map_err(|cause| InstallError::Source(format!("{}: {cause}", file.display())))?;
        let origin = Origin { source: file.to_string_lossy().into_owned(), branch: None, commit: None };
        Self::in_scratch(origin, &unpacked, Vec::new(), scratch)
    }

    /// A skill at the top has no folder to take its id from, so the folder takes the skill's name.
    fn in_scratch(origin: Origin, folder: &Path, left_out: Vec<String>, scratch: Stage) -> Result<Self, InstallError> {
        let root = declared_name(folder).map_or_else(|| folder.to_owned(), |name| folder.with_file_name(name));
        fs::rename(folder, &root).map_err(scratch_failed)?;
        Ok(Self { origin, start: root.clone(), root, left_out, _scratch: Some(scratch) })
    }

    pub(super) fn fetch(remote: &Remote, options: &SourceOptions) -> Result<Self, InstallError> {
        let scratch = Stage::temporary().map_err(scratch_failed)?;
        let folder = scratch.path().to_owned();
        let git = Git::new(remote, &folder, options.time_limit);
        let (page_branch, page_path) = git.split_page()?;
        let cloned = folder.join("source").join(remote.repository_name());
        let checkout = git.check_out(options.branch.as_deref().or(page_branch.as_deref()), &cloned)?;
        let origin =
            Origin { source: remote.public_url.clone(), branch: checkout.branch, commit: Some(checkout.commit) };
        let mut source = Self::in_scratch(origin, &cloned, checkout.left_out, scratch)?;
        source.descend(Path::new(&page_path))?;
        Ok(source)
    }

    pub(super) fn descend(&mut self, path: &Path) -> Result<(), InstallError> {
        let leaves = || InstallError::Usage(format!("The path {} leads out of the source.", path.display()));
        let mut start = self.start.clone();
        for part in path.components() {
            match part {
                Component::Normal(name) => start.push(name),
                Component::CurDir => {}
                Component::ParentDir if start != self.root => _ = start.pop(),
                _ => return Err(leaves()),
            }
        }
        let real = start.canonicalize().map_err(|_| {
            let branch = self.origin.branch.as_ref().map(|name| format!(" on {name}")).unwrap_or_default();
            InstallError::Source(format!("{} has no {}{branch}.", self.origin.source, self.relative(&start)))
        })?;
        if !real.starts_with(&self.root) {
            return Err(leaves());
        }
        self.start = start;
        Ok(())
    }
}

/// The name in the folder's own SKILL.md, if it is fit to be a folder's.
fn declared_name(folder: &Path) -> Option<String> {
    let text = read_skill(&folder.join(layout::SKILL_FILE)).ok()?.text;
    let name = parse_skill(text.as_bytes(), &folder.file_name()?.to_string_lossy()).frontmatter?.name;
    let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '-' | '_'));
    (is_plain && (1..=64).contains(&name.len())).then_some(name)
}
