//! The one permission check: which paths may be reached, and which variables are secret.

mod checked_path;
mod sensitive;

use std::fs;
use std::path::{Component, Path, PathBuf};

use skilldock_protocol::PathAccess;

pub use self::checked_path::{CheckedPath, open_regular};
pub use self::sensitive::{AGENT_SETTINGS, AUTOMATIC_SCRIPTS, is_secret_name};
use self::sensitive::{CREDENTIALS, names_settings};
use crate::process::looks_secret;

const MAX_PATH_BYTES: usize = 4096;
const MAX_LINKS: u32 = 40;

/// Where a session's tools work, and what is kept from them.
#[derive(Debug, Clone, Default)]
pub struct Workspace {
    pub working_dir: PathBuf,
    /// In the data folder. It is made when first needed.
    pub scratch_dir: PathBuf,
    /// These may be read, but not changed.
    pub skill_folders: Vec<PathBuf>,
    /// The config, the data folder and key files. They need not exist.
    pub private_paths: Vec<PathBuf>,
    /// Variables that the config names as holding keys.
    pub secret_variables: Vec<String>,
    /// Variables that the config passes on to commands.
    pub command_variables: Vec<String>,
    /// In the data folder: where package managers in the sandbox keep their downloads, by project.
    pub caches_dir: PathBuf,
    /// The home folder, for `~` and the credentials in it.
    pub home: Option<PathBuf>,
    /// The folder of which the project folder is a copy. No command writes there, even if it lies in `/tmp`.
    pub original_dir: Option<PathBuf>,
}

/// What is to be done with a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

/// The permission check of one workspace, with its links resolved.
/// Making one and locating a path both touch the disk.
#[derive(Debug, Clone)]
pub struct Permissions {
    pub working_dir: PathBuf,
    pub scratch_dir: PathBuf,
    pub private_paths: Vec<PathBuf>,
    /// The usual places of keys, logins and browser profiles that exist.
    pub credential_paths: Vec<PathBuf>,
    pub home: Option<PathBuf>,
    pub original_dir: Option<PathBuf>,
    skill_folders: Vec<PathBuf>,
    secret_variables: Vec<String>,
    /// Only applets have these.
    allowed_folders: Option<Vec<PathBuf>>,
}

impl Permissions {
    pub fn new(workspace: &Workspace) -> Self {
        let real = |path: &PathBuf| real_path(path).unwrap_or_else(|| path.clone());
        // A private path that is a link has two places to guard: whoever replaces the link replaces the file.
        let link_itself = |path: &PathBuf| Some(real_path(path.parent()?)?.join(path.file_name()?));
        let private = &workspace.private_paths;
        let credentials = workspace.home.iter().flat_map(|home| CREDENTIALS.iter().map(|relative| home.join(relative)));
        Self {
            credential_paths: credentials.filter_map(|path| path.canonicalize().ok()).collect(),
            home: workspace.home.as_ref().map(real),
            original_dir: workspace.original_dir.as_ref().map(real),
            working_dir: real(&workspace.working_dir),
            scratch_dir: real(&workspace.scratch_dir),
            private_paths: private.iter().map(real).chain(private.iter().filter_map(link_itself)).collect(),
            skill_folders: workspace.skill_folders.iter().map(real).collect(),
            secret_variables: workspace.secret_variables.clone(),
            allowed_folders: None,
        }
    }

    /// A check that also lets through the folders that the person allowed. They had no links in them then and are
    /// not resolved again, so one that has become a link opens nothing more.
    pub fn for_applets(workspace: &Workspace, allowed_folders: Vec<PathBuf>) -> Self {
        Self { allowed_folders: Some(allowed_folders), ..Self::new(workspace) }
    }

    /// Whether `locate` takes a path or, if allowing a folder would help, which one.
    pub fn check(&self, path: &Path) -> PathAccess {
        match self.resolve(path) {
            Err(reason) => PathAccess::Refused { reason },
            Ok(real) if real.starts_with(&self.scratch_dir) || self.open_root(&real).is_some() => PathAccess::Allowed,
            Ok(real) => match nearest_folder(&real).to_str() {
                Some(folder) => PathAccess::Ask { folder: folder.to_owned() },
                None => PathAccess::Refused { reason: "The name of its folder is not valid Unicode.".to_owned() },
            },
        }
    }

    /// Judges a path that is absolute, or starts from `~` or the project folder, by where it really leads. It need not exist.
    pub fn locate(&self, path: &Path, access: Access) -> Result<CheckedPath, String> {
        let (asked, real) = (path.display(), self.resolve(path)?);
        let root = if real.starts_with(&self.scratch_dir) {
            // Opening an applet changes nothing on disk.
            if access == Access::Write || self.allowed_folders.is_none() {
                self.make_scratch()?;
            }
            nearest_folder(&self.scratch_dir)
        } else if let Some(root) = self.open_root(&real) {
            root
        } else {
            match self.skill_folders.iter().find(|folder| real.starts_with(folder)) {
                Some(folder) if access == Access::Read => folder.as_path(),
                Some(_) => return Err(format!("`{asked}` is in a skill's folder, which is read-only.")),
                None => {
                    return Err(format!("`{asked}` leads outside the project folder, {}.", self.working_dir.display()));
                }
            }
        };
        let mut checked = CheckedPath::within(root, self.shown(&real), real.clone())
            .map_err(|error| format!("The folder {} cannot be opened: {error}.", root.display()))?;
        // A project may itself lie in such a folder, as a work tree under `.claude` does.
        let is_setting = |path: &Path| names_settings(path.strip_prefix(root).unwrap_or(path));
        checked.is_protected = access == Access::Write && (is_setting(path) || is_setting(&real) || is_in_git(&real));
        checked.is_secret = is_secret_name(path) || self.is_secret_file(&real);
        Ok(checked)
    }

    /// Where a path really leads, unless that is private.
    fn resolve(&self, path: &Path) -> Result<PathBuf, String> {
        if path.as_os_str().len() > MAX_PATH_BYTES {
            return Err(format!("The path is over {MAX_PATH_BYTES} bytes long."));
        }
        let (asked, joined) = match (path.strip_prefix("~"), &self.home) {
            (Ok(rest), Some(home)) => (path.display(), home.join(rest)),
            _ => (path.display(), self.working_dir.join(path)),
        };
        let real = real_path(&joined).ok_or_else(|| format!("`{asked}` leads through too many links."))?;
        if self.is_private(&real) {
            return Err(format!("`{asked}` is part of Skilldock's own config or data, which tools cannot reach."));
        }
        Ok(real)
    }

    fn open_root(&self, real: &Path) -> Option<&Path> {
        let mut roots = std::iter::once(&self.working_dir).chain(self.allowed_folders.iter().flatten());
        roots.find(|root| real.starts_with(root)).map(PathBuf::as_path)
    }

    /// Whether a variable of the server's is kept from the programs that it starts.
    pub fn is_secret_variable(&self, name: &str) -> bool {
        self.secret_variables.iter().any(|secret| secret.eq_ignore_ascii_case(name)) || looks_secret(name, "")
    }

    /// Whether a file usually holds secrets, by its name or its place. `real` has no links in it.
    pub fn is_secret_file(&self, real: &Path) -> bool {
        is_secret_name(real) || self.credential_paths.iter().any(|credentials| is_within(real, credentials))
    }

    /// Whether a path is Skilldock's own config or data. `real` has no links in it.
    pub fn is_private(&self, real: &Path) -> bool {
        !real.starts_with(&self.scratch_dir) && self.private_paths.iter().any(|private| is_within(real, private))
    }

    /// Whether a folder holds something private, or is itself part of it.
    pub fn touches_private(&self, real: &Path) -> bool {
        self.is_private(real) || self.private_paths.iter().any(|private| is_within(private, real))
    }

    /// Creates the scratch folder if it is missing.
    pub fn make_scratch(&self) -> Result<(), String> {
        fs::create_dir_all(&self.scratch_dir).map_err(|error| format!("The scratch folder cannot be made: {error}."))
    }

    /// A path as the model and the person see it: from the project folder if it is in there.
    pub fn shown(&self, real: &Path) -> String {
        match real.strip_prefix(&self.working_dir) {
            Ok(relative) if relative.as_os_str().is_empty() => ".".to_owned(),
            relative => relative.unwrap_or(real).display().to_string(),
        }
    }
}

/// Like `canonicalize`, but the path may be missing or end in a dangling link. None for a loop of links.
pub fn real_path(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().or_else(|| follow(path, &mut 0))
}

fn nearest_folder(real: &Path) -> &Path {
    real.ancestors().find(|folder| folder.is_dir()).unwrap_or(real)
}

fn follow(path: &Path, links: &mut u32) -> Option<PathBuf> {
    let mut real = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            real.pop();
            continue;
        }
        let next = real.join(part);
        real = match next.read_link() {
            Ok(_) if *links == MAX_LINKS => return None,
            Ok(target) => {
                *links += 1;
                follow(&real.join(target), links)?
            }
            // This gives a name the case that it has on disk.
            Err(_) => next.canonicalize().unwrap_or(next),
        };
    }
    Some(real)
}

fn is_within(path: &Path, folder: &Path) -> bool {
    if cfg!(target_os = "linux") {
        return path.starts_with(folder);
    }
    // Elsewhere names usually ignore case, and one that does not exist yet has no case on disk to compare.
    let mut parts = path.iter();
    folder.iter().all(|wanted| parts.next().is_some_and(|part| part.eq_ignore_ascii_case(wanted)))
}

/// A repository's `.git` may be a link to a folder of another name.
fn is_in_git(real: &Path) -> bool {
    real.ancestors().filter_map(|folder| real_path(&folder.join(".git"))).any(|git| real.starts_with(git))
}
