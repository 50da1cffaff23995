//! Which of the server's variables a child gets. Whatever is not named here stays behind.

use std::ffi::OsString;

/// A name that ends in `*` stands for all that start so. Case is ignored.
#[rustfmt::skip]
const ORDINARY: &[&str] = &[
    "HOME", "LANG", "LANGUAGE", "LC_*", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER", "XDG_CACHE_HOME",
    "XDG_CONFIG_*", "XDG_DATA_*", "XDG_STATE_HOME", "__CF_USER_TEXT_ENCODING",
    // Windows
    "APPDATA", "COMSPEC", "LOCALAPPDATA", "PATHEXT", "PROGRAMFILES*", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "TMP",
    "USERNAME", "USERPROFILE",
    // Certificates
    "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "NIX_SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "SSL_CERT_*",
    // Git, compilers and package managers
    "ANDROID_HOME", "ASDF_*", "BUN_INSTALL", "CARGO_BUILD_JOBS", "CARGO_HOME", "CARGO_HTTP_*", "CARGO_NET_*",
    "CARGO_REGISTRIES_*", "CC", "CFLAGS", "CMAKE_*", "CONDA_*", "COREPACK_*", "CPATH", "CPPFLAGS", "CXX", "CXXFLAGS",
    "DENO_*", "DEVELOPER_DIR", "DOTNET_*", "FNM_*", "GEM_*", "GIT_AUTHOR_*", "GIT_COMMITTER_*", "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_NOSYSTEM", "GOFLAGS", "GOPATH", "GOPRIVATE", "GOPROXY", "GOROOT", "GOSUMDB", "GOTOOLCHAIN",
    "JAVA_HOME", "LDFLAGS", "LD_LIBRARY_PATH", "LIBRARY_PATH", "MISE_*", "NIX_*", "NODE_*", "NPM_CONFIG_*", "NVM_*",
    "PIP_*", "PKG_CONFIG_*", "PLAYWRIGHT_*", "PNPM_*", "PYENV_*", "PYTHON*", "RBENV_*", "RUST*", "SDKROOT", "UV_*",
    "VIRTUAL_ENV", "VOLTA_HOME", "YARN_*",
];
/// Passed on even with a password in them, since nothing is reached without.
const PROXIES: &[&str] = &["ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"];
/// The way to the person's screen, keyring and agents, for a program that has no sandbox.
pub const DESKTOP: &[&str] = &[
    "DBUS_SESSION_BUS_ADDRESS",
    "DISPLAY",
    "DOCKER_CONTEXT",
    "DOCKER_HOST",
    "GNUPGHOME",
    "SSH_AUTH_SOCK",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "XDG_CURRENT_DESKTOP",
    "XDG_RUNTIME_DIR",
];

const SECRET_WORDS: &[&str] =
    &["APIKEY", "AUTH", "CREDENTIALS", "KEY", "KEYS", "PASS", "PASSPHRASE", "PASSWD", "PAT", "PWD"];
const SECRET_PARTS: &[&str] = &["PASSWORD", "SECRET", "TOKEN"];

/// The server's variables that any program needs, less those in `secret`, and those that `wanted` names.
pub fn inherited_variables(wanted: &[impl AsRef<str>], secret: &[String]) -> Vec<(OsString, OsString)> {
    let is_inherited = |(name, value): &(OsString, OsString)| {
        let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
        let is_secret = || secret.iter().any(|it| it.eq_ignore_ascii_case(&name)) || looks_secret(&name, &value);
        name != super::TOKEN_VARIABLE
            && (is_named(&name, wanted) || is_named(&name, PROXIES) || (is_named(&name, ORDINARY) && !is_secret()))
    };
    std::env::vars_os().filter(is_inherited).collect()
}

/// Whether a variable's name says that it is a secret, or its value is an address with a login.
pub fn looks_secret(name: &str, value: &str) -> bool {
    let name = name.to_ascii_uppercase();
    let host = value.split_once("://").and_then(|(_, rest)| rest.split('/').next());
    name.rsplit('_').next().is_some_and(|word| SECRET_WORDS.contains(&word) && name != "PWD")
        || ["API_KEY", "ACCESS_KEY"].iter().chain(SECRET_PARTS).any(|part| name.contains(part))
        || host.is_some_and(|host| host.contains('@'))
}

fn is_named(name: &str, patterns: &[impl AsRef<str>]) -> bool {
    patterns.iter().any(|pattern| match pattern.as_ref().strip_suffix('*') {
        Some(start) => name.get(..start.len()).is_some_and(|found| found.eq_ignore_ascii_case(start)),
        None => name.eq_ignore_ascii_case(pattern.as_ref()),
    })
}
