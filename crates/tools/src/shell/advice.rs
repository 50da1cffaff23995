//! Telling the model when the sandbox is the likely cause of a failure.

use skilldock_protocol::CommandAccess;

const NETWORK_SIGNS: [&str; 16] = [
    "connection refused",
    "could not resolve",
    "couldn't connect",
    "couldn't resolve",
    "dns error",
    "eai_again",
    "econnrefused",
    "enetunreach",
    "enotfound",
    "failed to connect",
    "fetch failed",
    "getaddrinfo",
    "name resolution",
    "network is unreachable",
    "no matching distribution",
    "unable to resolve",
];
const ACCESS_SIGNS: [&str; 11] = [
    "cannot connect to the docker daemon",
    "could not read username",
    "eacces",
    "eperm",
    "erofs",
    "failed to sign",
    "host key verification failed",
    "operation not permitted",
    "permission denied",
    "read-only file system",
    "resource busy",
];

/// The way out, if what a failed command printed points to its sandbox.
pub(super) fn way_out(output: &str, access: CommandAccess) -> Option<&'static str> {
    let output = output.to_lowercase();
    let shows = |signs: &[&str]| signs.iter().any(|sign| output.contains(sign));
    match access {
        CommandAccess::Sandbox if shows(&NETWORK_SIGNS) => Some(
            "The sandbox has no network, and reaches no server outside this command. If it needs one, run it again \
             with access \"network\", and the user will be asked.",
        ),
        CommandAccess::Sandbox | CommandAccess::Network if shows(&ACCESS_SIGNS) => Some(
            "The sandbox may be the cause: it writes only in the project folder and $TMPDIR, and keeps credentials, \
             other programs' sockets, git's config and hooks out of reach. If it needs them, run it again with access \
             \"full\", and the user will be asked.",
        ),
        _ => None,
    }
}
