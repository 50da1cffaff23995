//! The sandbox of macOS. It has not been run on a Mac.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Policy;

const PROGRAM: &str = "/usr/bin/sandbox-exec";
/// A later rule wins over an earlier one.
const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork file-read* sysctl-read ipc-posix-sem ipc-posix-shm user-preference-read)
(allow signal process-info* (target same-sandbox))
(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (regex #"^/dev/fd/"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.bsd.dirhelper"))
"#;
const NETWORK: &str = r#"(allow system-socket)
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow mach-lookup (global-name "com.apple.SystemConfiguration.configd") (global-name "com.apple.networkd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration") (global-name "com.apple.trustd.agent"))
"#;

pub(super) fn why_unavailable() -> Option<&'static str> {
    (!Path::new(PROGRAM).exists()).then_some("only Linux and macOS have one")
}

/// Gives the command, and says that it holds `policy.read_only`.
pub(super) fn command(program: &str, policy: &Policy) -> io::Result<(Command, bool)> {
    let (mut command, mut profile) = (Command::new(PROGRAM), BASE.to_owned());
    let rules: [(&str, &[PathBuf]); 3] = [
        ("deny file-read-data file-write*", &policy.hidden),
        ("allow file-read-data file-write*", &policy.writable),
        ("deny file-write*", &policy.read_only),
    ];
    let paths = rules.into_iter().flat_map(|(rule, paths)| paths.iter().map(move |path| (rule, path)));
    // As parameters, so that a path stays text.
    for (number, (rule, path)) in paths.enumerate() {
        profile.push_str(&format!("({rule} (subpath (param \"P{number}\")))\n"));
        let mut definition = OsString::from(format!("-DP{number}="));
        definition.push(path);
        command.arg(definition);
    }
    if policy.network {
        profile.push_str(NETWORK);
    }
    command.args(["-p", &profile, "--", program]);
    Ok((command, true))
}
