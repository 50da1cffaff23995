//! The variables of a command.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use skilldock_base::process::{DESKTOP, inherited_variables, looks_secret};
use skilldock_base::project::project_root;
use skilldock_base::sha256_hex;
use skilldock_base::text::decode;

use crate::{Permissions, Workspace};

/// With these, a program that would wait for a person fails or goes on at once.
const NO_QUESTIONS: [(&str, &str); 12] = [
    ("DEBIAN_FRONTEND", "noninteractive"),
    ("EDITOR", "false"),
    ("GCM_INTERACTIVE", "never"),
    ("GIT_EDITOR", "true"),
    ("GIT_PAGER", "cat"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("PAGER", "cat"),
    ("PIP_NO_INPUT", "1"),
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "force"),
    ("TERM", "dumb"),
    ("VISUAL", "false"),
];
/// With no network, trying again only takes a minute to fail.
const NO_RETRIES: [&str; 4] = ["CARGO_NET_RETRY", "PIP_RETRIES", "UV_HTTP_RETRIES", "npm_config_fetch_retries"];
/// Each variable, and its folder within the project's cache.
const CACHES: [(&str, &str); 17] = [
    ("BUNDLE_USER_HOME", "bundler"),
    ("BUN_INSTALL_CACHE_DIR", "bun"),
    ("CARGO_HOME", "cargo"),
    ("COMPOSER_CACHE_DIR", "composer"),
    ("DENO_DIR", "deno"),
    ("GOCACHE", "go-build"),
    ("GOPATH", "go"),
    ("GRADLE_USER_HOME", "gradle"),
    ("MPLCONFIGDIR", "matplotlib"),
    ("NUGET_PACKAGES", "nuget"),
    ("PIP_CACHE_DIR", "pip"),
    ("PNPM_HOME", "pnpm"),
    ("UV_CACHE_DIR", "uv"),
    ("XDG_CACHE_HOME", "xdg"),
    ("YARN_CACHE_FOLDER", "yarn"),
    ("YARN_GLOBAL_FOLDER", "yarn-global"),
    ("npm_config_cache", "npm"),
];

/// Sets the variables of a command that has no sandbox.
pub(super) fn set_plain(command: &mut Command, workspace: &Workspace) {
    let wanted: Vec<&str> =
        workspace.command_variables.iter().map(String::as_str).chain(DESKTOP.iter().copied()).collect();
    command.env_clear().envs(inherited_variables(&wanted, &workspace.secret_variables)).envs(NO_QUESTIONS);
    command.env("TMPDIR", std::env::temp_dir());
}

/// Adds the variables of a sandboxed command.
pub(super) fn add_sandboxed(command: &mut Command, workspace: &Workspace, cache: &Path, network: bool) {
    let mut variables = inherited_variables(&workspace.command_variables, &workspace.secret_variables);
    variables.retain(|(name, _)| {
        let name = name.to_string_lossy().to_ascii_lowercase();
        !matches!(&*name, "tmpdir" | "npm_config_cache" | "npm_config_userconfig")
            && (network || !name.ends_with("_proxy"))
    });
    command.envs(variables).envs(NO_QUESTIONS).envs(CACHES.map(|(name, folder)| (name, cache.join(folder))));
    command.env("npm_config_userconfig", cache.join("npmrc"));
    if !network {
        command.envs(NO_RETRIES.map(|name| (name, "0")));
    }
    // The browsers that the person has installed lie in their own cache.
    let browsers = workspace.home.as_ref().map(|home| home.join(".cache/ms-playwright")).filter(|it| it.is_dir());
    if std::env::var_os("PLAYWRIGHT_BROWSERS_PATH").is_none() {
        command.envs(browsers.map(|folder| ("PLAYWRIGHT_BROWSERS_PATH", folder)));
    }
}

/// Makes the project's cache, with the person's mirrors set in it and none of their logins.
/// Each project has its own, so that one cannot tamper with what another will run.
pub(super) fn prepare_cache(workspace: &Workspace, permissions: &Permissions) -> io::Result<PathBuf> {
    let name = match permissions.working_dir == permissions.scratch_dir {
        true => "chats".to_owned(),
        false => sha256_hex(project_root(&permissions.working_dir).as_os_str().as_encoded_bytes())[..16].to_owned(),
    };
    let cache = workspace.caches_dir.join(name);
    fs::create_dir_all(&cache)?;
    let cache = cache.canonicalize()?;
    let named = |variable: &str| std::env::var_os(variable).map(PathBuf::from);
    let in_home = |relative: &str| workspace.home.as_ref().map(|home| home.join(relative));
    let npm = named("npm_config_userconfig").or_else(|| named("NPM_CONFIG_USERCONFIG")).or_else(|| in_home(".npmrc"));
    let cargo = named("CARGO_HOME").or_else(|| in_home(".cargo")).map(|folder| folder.join("config.toml"));
    for (source, target) in [(npm, "npmrc"), (cargo, "cargo/config.toml")] {
        let Some(bytes) = source.and_then(|file| fs::read(file).ok()) else { continue };
        let is_public =
            |line: &&str| line.split_once('=').is_none_or(|(name, value)| !looks_secret(name.trim(), value.trim()));
        let public: String = decode(&bytes).text.split_inclusive('\n').filter(is_public).collect();
        // With no link followed, since commands write here too.
        let _ = crate::CheckedPath::within(&cache, String::new(), cache.join(target))?.replace(public.as_bytes(), None);
    }
    Ok(cache)
}
