//! The files that hold secrets, and those that make other programs run code.

use std::path::Path;

/// From the home folder: keys, logins, shell histories and browser profiles.
pub(super) const CREDENTIALS: &[&str] = &[
    ".aws",
    ".azure",
    ".bash_history",
    ".cache/huggingface/token",
    ".cargo/credentials",
    ".cargo/credentials.toml",
    ".claude.json",
    ".claude/.credentials.json",
    ".codex/auth.json",
    ".config/BraveSoftware",
    ".config/chromium",
    ".config/gcloud",
    ".config/gh",
    ".config/git/credentials",
    ".config/glab-cli",
    ".config/google-chrome",
    ".config/google-chrome-beta",
    ".config/hub",
    ".config/microsoft-edge",
    ".config/mozilla",
    ".config/op",
    ".config/opera",
    ".config/rclone",
    ".config/sops",
    ".config/vivaldi",
    ".docker",
    ".gem/credentials",
    ".gemini/oauth_creds.json",
    ".git-credentials",
    ".gnupg",
    ".kube",
    ".local/share/keyrings",
    ".local/share/kwalletd",
    ".local/share/opencode/auth.json",
    ".mozilla",
    ".my.cnf",
    ".netrc",
    ".npmrc",
    ".password-store",
    ".pgpass",
    ".pki",
    ".pypirc",
    ".ssh",
    ".terraform.d/credentials.tfrc.json",
    ".thunderbird",
    ".var/app",
    ".vault-token",
    ".zsh_history",
    "Library/Application Support/Arc",
    "Library/Application Support/BraveSoftware",
    "Library/Application Support/Chromium",
    "Library/Application Support/Firefox",
    "Library/Application Support/Google/Chrome",
    "Library/Application Support/Microsoft Edge",
    "Library/Containers/com.apple.Safari",
    "Library/Cookies",
    "Library/Keychains",
    "Library/Safari",
    "snap/chromium",
    "snap/firefox",
];

const SECRET_NAMES: &[&str] =
    &[".envrc", ".git-credentials", ".htpasswd", ".netrc", ".npmrc", ".pgpass", ".pypirc", "credentials.json"];
const SECRET_EXTENSIONS: &[&str] = &["env", "jks", "key", "keystore", "p12", "pem", "pfx", "ppk", "tfstate"];
const SSH_KEYS: &[&str] = &["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];
/// A name with one of these parts is a pattern to copy, or a public key.
const HARMLESS_PARTS: &[&str] = &["dist", "example", "pub", "sample", "template"];

/// From a project's root: other agents' settings, which can name hooks, plugins and servers to start.
pub const AGENT_SETTINGS: &[&str] = &[
    ".claude/hooks",
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/config.toml",
    ".codex/hooks.json",
    ".cursor/hooks.json",
    ".cursor/mcp.json",
    ".gemini/.env",
    ".gemini/settings.json",
    ".kiro/settings",
    ".mcp.json",
    ".opencode/opencode.json",
    ".opencode/opencode.jsonc",
    ".opencode/plugin",
    ".opencode/plugins",
    ".opencode/tool",
    ".opencode/tools",
    ".qwen/settings.json",
    "opencode.json",
    "opencode.jsonc",
];

/// From a project's root: what git, a shell or an editor runs by itself.
pub const AUTOMATIC_SCRIPTS: &[&str] =
    &[".envrc", ".githooks", ".husky", ".pre-commit-config.yaml", ".vscode/tasks.json", "lefthook.yml"];

/// Names, at any depth, of the folders and files that set up git, agents, editors and shells.
const SETTINGS_NAMES: &[&str] = &[
    ".agent",
    ".agents",
    ".bash_profile",
    ".bashrc",
    ".claude",
    ".codex",
    ".cursor",
    ".devcontainer",
    ".envrc",
    ".gemini",
    ".git",
    ".gitconfig",
    ".githooks",
    ".gitmodules",
    ".husky",
    ".idea",
    ".kiro",
    ".mcp.json",
    ".opencode",
    ".pre-commit-config.yaml",
    ".profile",
    ".qwen",
    ".vscode",
    ".zprofile",
    ".zshenv",
    ".zshrc",
    "lefthook.yml",
    "opencode.json",
    "opencode.jsonc",
];

/// Whether a file of this name usually holds secrets.
pub fn is_secret_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // A checkpoint asks this of every file, so the usual name is not copied.
    let name = if name.bytes().any(|byte| byte.is_ascii_uppercase()) { name.to_ascii_lowercase().into() } else { name };
    let extension = name.bytes().rposition(|byte| byte == b'.').map(|dot| &name[dot + 1..]);
    let is_secret = SECRET_NAMES.contains(&&*name)
        || name.starts_with(".env.")
        || name.starts_with(".env-")
        || extension.is_some_and(|extension| SECRET_EXTENSIONS.contains(&extension))
        || SSH_KEYS.iter().any(|key| name.starts_with(key))
        // A remote's address may hold a token.
        || name == "config" && path.ends_with(".git/config");
    is_secret && !name.split(['.', '-', '_']).any(|part| HARMLESS_PARTS.contains(&part))
}

/// Whether a path lies in settings that can run programs, or in a project's skills.
pub(super) fn names_settings(path: &Path) -> bool {
    let is = |part: &std::ffi::OsStr, name: &str| part.eq_ignore_ascii_case(name);
    path.iter().any(|part| SETTINGS_NAMES.iter().any(|name| is(part, name)))
        || path.iter().zip(path.iter().skip(1)).any(|(folder, inner)| is(folder, ".github") && is(inner, "skills"))
}
