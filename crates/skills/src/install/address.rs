//! What the text that names a source means.

use std::fmt;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use url::Url;

use super::archive::is_archive;
use super::error::InstallError;

pub(super) const GIT_SCHEMES: [&str; 5] = ["https", "http", "ssh", "git", "file"];

/// A folder, a file or a git repository. It is displayed without credentials.
pub struct Address {
    shown: String,
    pub(super) location: Location,
}

pub(super) enum Location {
    Local(PathBuf),
    Remote(Remote),
}

pub(super) struct Remote {
    /// For git alone, as it may hold credentials.
    pub url: String,
    pub public_url: String,
    secrets: Vec<String>,
    /// What follows `tree` or `blob` in a GitHub URL: a branch, then a path, with nothing to mark the border.
    pub branch_and_path: Vec<String>,
}

impl Address {
    pub fn parse(text: &str) -> Result<Self, InstallError> {
        let local = || Self { shown: text.to_owned(), location: Location::Local(text.into()) };
        if Path::new(text).symlink_metadata().is_ok() {
            return Ok(local());
        }
        match text.split_once(':') {
            Some((_, rest)) if rest.starts_with("//") => Self::from_url(text),
            Some((_, rest)) if rest.starts_with(':') => Err(unsupported_transport()),
            // As for git, a colon before any slash means ssh. One letter before it is a Windows drive.
            Some((host, _)) if host.len() > 1 && !host.contains('/') && !host.starts_with('-') => {
                Ok(Self { shown: text.to_owned(), location: Location::Remote(Remote::public(text)) })
            }
            _ => Ok(local()),
        }
    }

    /// Like [`Self::parse`], but `owner/repository` is on GitHub, unless there is a folder named `owner`.
    pub fn typed(text: &str) -> Result<Self, InstallError> {
        let is_name = |name: &str, signs: &str| {
            name.starts_with(|it: char| it.is_ascii_alphanumeric())
                && name.chars().all(|it| it.is_ascii_alphanumeric() || signs.contains(it))
        };
        let is_file = is_archive(Path::new(text)) || text.ends_with(".md") || text.ends_with(".json");
        match text.split_once('/') {
            Some((owner, name))
                if is_name(owner, "-") && is_name(name, "-_.") && !is_file && !Path::new(owner).exists() =>
            {
                Self::from_url(&format!("https://github.com/{text}"))
            }
            _ => Self::parse(text),
        }
    }

    pub fn is_remote(&self) -> bool {
        matches!(self.location, Location::Remote(_))
    }

    fn from_url(text: &str) -> Result<Self, InstallError> {
        let mut url =
            Url::parse(text).map_err(|cause| InstallError::Usage(format!("The URL is not valid: {cause}.")))?;
        if !GIT_SCHEMES.contains(&url.scheme()) {
            return Err(unsupported_transport());
        }
        let mut secrets = Vec::from_iter(url.password().map(str::to_owned));
        if is_web(&url) {
            url.set_query(None);
            url.set_fragment(None);
            // A token often stands alone, in the place of the user's name.
            if secrets.is_empty() && !url.username().is_empty() {
                secrets.push(url.username().to_owned());
            }
        }
        secrets.extend(secrets.iter().map(|secret| decoded(secret)).collect::<Vec<_>>());
        let shown = without_credentials(&url);
        let branch_and_path = take_github_page(&mut url);
        let remote = Remote { public_url: without_credentials(&url), url: url.into(), secrets, branch_and_path };
        Ok(Self { shown, location: Location::Remote(remote) })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.shown)
    }
}

impl Remote {
    pub fn public(url: &str) -> Self {
        Self { url: url.to_owned(), public_url: url.to_owned(), secrets: Vec::new(), branch_and_path: Vec::new() }
    }

    /// A repository that `self` names, as a submodule does. One from elsewhere cannot name any on this machine.
    pub fn naming(&self, address: &str) -> Option<Self> {
        let url = match address.starts_with("./") || address.starts_with("../") {
            true => address.split('/').try_fold(self.url.trim_end_matches('/').to_owned(), |url, part| match part {
                "." | "" => Some(url),
                ".." => Some(url[..=url.rfind(['/', ':'])?].trim_end_matches('/').to_owned()),
                _ => Some(format!("{url}{}{part}", if url.ends_with(':') { "" } else { "/" })),
            })?,
            false if address.starts_with('/') => Url::from_file_path(address).ok()?.into(),
            false => address.to_owned(),
        };
        let Location::Remote(remote) = Address::parse(&url).ok()?.location else { return None };
        (self.url.starts_with("file:") || !remote.url.starts_with("file:")).then_some(remote)
    }

    pub fn redact(&self, text: &str) -> String {
        self.secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "***"))
    }

    pub fn repository_name(&self) -> &str {
        let mut parts = self.public_url.rsplit(['/', ':', '\\']);
        let name = parts.find_map(|part| {
            Some(part.trim_end_matches(".git").trim_start_matches('.')).filter(|name| !name.is_empty())
        });
        name.unwrap_or("repository")
    }
}

fn unsupported_transport() -> InstallError {
    InstallError::Usage(format!("A git URL starts with one of {}, or is like git@host:path.", GIT_SCHEMES.join(", ")))
}

fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "https" | "http")
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

fn without_credentials(url: &Url) -> String {
    let mut url = url.clone();
    // These fail only for a URL that can hold no credentials.
    let _ = url.set_password(None);
    if is_web(&url) {
        let _ = url.set_username("");
    }
    url.into()
}

/// Shortens the URL of a folder's or file's page on GitHub to that of its repository, and returns the rest.
fn take_github_page(url: &mut Url) -> Vec<String> {
    if !is_web(url) || !matches!(url.host_str(), Some("github.com" | "www.github.com")) {
        return Vec::new();
    }
    let path = url.path().to_owned();
    let parts: Vec<&str> = path.split('/').filter(|part| !part.is_empty()).collect();
    let [owner, repository, "tree" | "blob" | "raw", rest @ ..] = parts.as_slice() else {
        return Vec::new();
    };
    url.set_path(&format!("/{owner}/{repository}"));
    let rest = match rest {
        ["refs", "heads" | "tags", rest @ ..] => rest,
        _ => rest,
    };
    decoded(&rest.join("/")).split('/').filter(|part| !part.is_empty()).map(str::to_owned).collect()
}
