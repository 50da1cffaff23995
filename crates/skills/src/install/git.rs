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

pub(super) struct Checkout {
    /// The branch or tag. A commit that was asked for by its hash has none.
    pub branch: Option<String>,
    pub commit: String,
}

pub(super) struct Git<'a> {
    remote: &'a Remote,
    scratch: &'a Path,
    started: Instant,
    time_limit: Duration,
}

impl<'a> Git<'a> {
    /// `time_limit` covers all the commands together.
    pub fn new(remote: &'a Remote, scratch: &'a Path, time_limit: Duration) -> Self {
        Self { remote, scratch, started: Instant::now(), time_limit }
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
                    InstallError::Git(format!("No branch or tag of {url} matches the start of {page}."))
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
            return Err(InstallError::Git(format!(
                "The default branch of {url} has no commits. Name one with --branch."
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
        // No path or link in the source can then reach the URL's credentials.
        fs::remove_dir_all(into.join(".git")).map_err(scratch_failed)?;
        Ok(Checkout { branch, commit })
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
        Err(InstallError::Git(failure))
    }
}

fn is_commit(name: &str) -> bool {
    matches!(name.len(), 40 | 64) && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub(super) fn scratch_failed(cause: io::Error) -> InstallError {
    InstallError::Git(format!("The temporary folder for the repository cannot be used: {cause}."))
}
