//! Fetches one commit with the user's git, so that their credentials and proxies apply, and runs nothing in it.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use skilldock_base::git::{self, GitError};

use super::address::{GIT_SCHEMES, Remote};
use super::error::InstallError;

const SETTINGS: [&str; 5] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "submodule.recurse=false",
    "maintenance.auto=false",
    "credential.interactive=false",
];
/// Outranks the source's `.gitattributes`, which could otherwise start any filter that the user has set up.
const ATTRIBUTES: &str = "* -filter -text -ident -working-tree-encoding\n";

const MAX_SUBMODULES: usize = 20;
const MAX_DEPTH: usize = 3;

pub(super) struct Checkout {
    /// The branch or tag. A commit that was asked for by its hash has none.
    pub branch: Option<String>,
    pub commit: String,
    /// The submodules that could not be fetched, a sentence each.
    pub left_out: Vec<String>,
}

pub(super) struct Git<'a> {
    remote: &'a Remote,
    scratch: &'a Path,
    started: Instant,
    time_limit: Duration,
    /// How many repositories hold this one as a submodule.
    depth: usize,
}

impl<'a> Git<'a> {
    /// `time_limit` covers all the commands together.
    pub fn new(remote: &'a Remote, scratch: &'a Path, time_limit: Duration) -> Self {
        Self { remote, scratch, started: Instant::now(), time_limit, depth: 0 }
    }

    /// The branch and the path that a GitHub page's URL names. Only the repository knows where a branch's name ends.
    pub fn split_page(&self) -> Result<(Option<String>, String), InstallError> {
        let parts = &self.remote.branch_and_path;
        let length = match parts.as_slice() {
            [] => return Ok((None, String::new())),
            [first, rest @ ..] if first == "HEAD" => return Ok((None, rest.join("/"))),
            [first, rest @ ..] if rest.is_empty() || is_commit(first) => 1,
            _ => {
                let listing = self.run(self.scratch, &["ls-remote", "--heads", "--tags", "--", &self.remote.url])?;
                let names: HashSet<&str> = listing.lines().filter_map(|line| line.splitn(3, '/').nth(2)).collect();
                let known = (1..=parts.len()).rfind(|&length| names.contains(parts[..length].join("/").as_str()));
                known.ok_or_else(|| {
                    let (url, page) = (&self.remote.public_url, parts.join("/"));
                    InstallError::Source(format!("No branch or tag of {url} matches the start of {page}."))
                })?
            }
        };
        Ok((Some(parts[..length].join("/")), parts[length..].join("/")))
    }

    /// Fills the new folder `into` with a branch, a tag, a commit, or else the default branch.
    pub fn check_out(&self, wanted: Option<&str>, into: &Path) -> Result<Checkout, InstallError> {
        let commit = wanted.filter(|name| is_commit(name));
        let branch = wanted.filter(|name| !is_commit(name));
        let branch_option = branch.map(|name| format!("--branch={name}"));
        let mut clone =
            vec!["clone", "--quiet", "--depth=1", "--no-checkout", "--no-recurse-submodules", "--template="];
        clone.extend(branch_option.as_deref());
        clone.extend(["--", &self.remote.url, "."]);
        fs::create_dir_all(into).map_err(scratch_failed)?;
        self.run(into, &clone)?;
        if let Some(commit) = commit {
            self.run(
                into,
                &["fetch", "--quiet", "--depth=1", "--no-recurse-submodules", "--", &self.remote.url, commit],
            )?;
        }

        let commit =
            self.run(into, &["rev-list", "--max-count=1", "--ignore-missing", commit.unwrap_or("HEAD"), "--"])?;
        if commit.is_empty() {
            let url = &self.remote.public_url;
            return Err(InstallError::Source(format!(
                "The default branch of {url} has no commits. Name another branch."
            )));
        }
        let branch = match wanted {
            Some(_) => branch.map(str::to_owned),
            None => Some(self.run(into, &["branch", "--show-current"])?).filter(|name| !name.is_empty()),
        };
        let info = into.join(".git/info");
        fs::create_dir_all(&info)
            .and_then(|()| fs::write(info.join("attributes"), ATTRIBUTES))
            .map_err(scratch_failed)?;
        self.run(into, &["checkout", "--quiet", "--force", "--detach", &commit, "--"])?;
        let left_out = self.check_out_submodules(into)?;
        // No path or link in the source can then reach the URL's credentials.
        fs::remove_dir_all(into.join(".git")).map_err(scratch_failed)?;
        Ok(Checkout { branch, commit, left_out })
    }

    /// Each is fetched as a source is, so the same rules hold for it. Gives a sentence for each that is not.
    fn check_out_submodules(&self, top: &Path) -> Result<Vec<String>, InstallError> {
        let listing = self.run(top, &["ls-files", "--stage", "-z"])?;
        let links = listing.split('\0').filter_map(|entry| entry.strip_prefix("160000 ")?.split_once(" 0\t"));
        let mut links = links.peekable();
        let config =
            links.peek().and_then(|_| self.run(top, &["config", "-z", "--blob", "HEAD:.gitmodules", "--list"]).ok());
        let settings: Vec<(&str, &str)> =
            config.iter().flat_map(|it| it.split('\0')).filter_map(|it| it.split_once('\n')).collect();
        let mut left_out = Vec::new();
        for (number, (commit, path)) in links.enumerate() {
            let name = settings.iter().find_map(|(key, value)| key.strip_suffix(".path").filter(|_| *value == path));
            let url = settings.iter().find(|(key, _)| name.is_some() && key.strip_suffix(".url") == name);
            let fetched = match url.and_then(|(_, url)| self.remote.naming(url)) {
                _ if number >= MAX_SUBMODULES || self.depth == MAX_DEPTH => Err("There are too many.".to_owned()),
                _ if top.join(path).canonicalize().is_ok_and(|real| real != top.join(path)) => {
                    Err("A link is in its place.".to_owned())
                }
                None => Err("It has no address that may be used.".to_owned()),
                Some(remote) => {
                    let git = Git { remote: &remote, depth: self.depth + 1, ..*self };
                    let fetched = git.check_out(Some(commit), &top.join(path)).map_err(|error| error.to_string());
                    // Only here, since a path that was refused may lead to someone's own repository.
                    fetched.inspect_err(|_| _ = fs::remove_dir_all(top.join(path).join(".git")))
                }
            };
            match fetched {
                Ok(inner) => left_out.extend(inner.left_out),
                Err(cause) => left_out.push(format!("The submodule {path} is left out. {cause}")),
            }
        }
        Ok(left_out)
    }

    fn run(&self, folder: &Path, arguments: &[&str]) -> Result<String, InstallError> {
        let mut command = git::command(folder);
        command.args(SETTINGS.into_iter().flat_map(|setting| ["-c", setting])).args(arguments);
        command.env("GIT_ALLOW_PROTOCOL", GIT_SCHEMES.join(":"));
        let (url, seconds) = (&self.remote.public_url, self.time_limit.as_secs());
        let time_left = self.time_limit.saturating_sub(self.started.elapsed());
        let failure = match git::run(&mut command, &[], time_left) {
            Ok(output) if output.succeeded => return Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned()),
            Ok(output) => {
                let message = self.remote.redact(String::from_utf8_lossy(&output.stderr).trim());
                format!("git could not fetch {url}:\n{message}")
            }
            Err(GitError::NotRun(cause)) => format!("{url} needs git, which cannot be run: {cause}."),
            Err(GitError::TimedOut(_)) => format!("Fetching {url} took over {seconds} s. --timeout allows more."),
            Err(error) => format!("Fetching {url} failed: {error}."),
        };
        Err(InstallError::Source(failure))
    }
}

pub(super) fn is_commit(name: &str) -> bool {
    matches!(name.len(), 40 | 64) && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub(super) fn scratch_failed(cause: io::Error) -> InstallError {
    InstallError::Source(format!("The temporary folder for the repository cannot be used: {cause}."))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// A checkout can end up so where the file system ignores case.
    #[test]
    fn a_link_in_a_submodules_place_costs_its_target_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let [top, other] = ["top", "other"].map(|name| folder.path().canonicalize().unwrap().join(name));
        fs::create_dir(&top).unwrap();
        fs::create_dir_all(other.join(".git")).unwrap();
        let remote = Remote::public("file:///unused");
        let git = Git::new(&remote, &top, Duration::from_secs(60));
        git.run(&top, &["init", "--quiet", "--object-format=sha1"]).unwrap();
        git.run(&top, &["update-index", "--add", "--cacheinfo", &format!("160000,{},vendor", "1".repeat(40))]).unwrap();
        std::os::unix::fs::symlink(&other, top.join("vendor")).unwrap();

        let left_out = git.check_out_submodules(&top).unwrap();
        assert_eq!(left_out, ["The submodule vendor is left out. A link is in its place."]);
        assert!(other.join(".git").is_dir());
    }
}
