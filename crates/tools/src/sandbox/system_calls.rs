//! Seccomp filters for what neither Landlock nor namespaces cover on this kernel.

use std::ffi::{c_int, c_long};
use std::io;

use seccompiler::SeccompCmpOp::{self, Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule,
};

/// With this bit in its number, a call on x86-64 would pass a filter that names the plain number.
const X32_BIT: c_long = 0x4000_0000;
const SOCKET_TYPE_MASK: u64 = 0xf;

/// What is still open, and has to be closed here.
pub(super) struct Gaps {
    pub internet: bool,
    pub local_sockets: bool,
    pub truncation: bool,
    /// A process that left its group would outlive the command, and the check that follows it.
    pub leaving_the_group: bool,
}

/// A system call, and the tests of its arguments that must all hold. Each is a place, a comparison and a value.
type Refusal = (c_long, Vec<(u8, SeccompCmpOp, c_int)>);

pub(super) fn filters(gaps: Gaps) -> io::Result<Vec<BpfProgram>> {
    let whole = |calls: &[c_long]| -> Vec<Refusal> { calls.iter().map(|call| (*call, Vec::new())).collect() };
    let family = |family| (libc::SYS_socket, vec![(0, Eq, family)]);

    let usual_families = [libc::AF_UNIX, libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK];
    let mut denied = whole(&[libc::SYS_add_key, libc::SYS_keyctl, libc::SYS_request_key]);
    denied.push((libc::SYS_socket, usual_families.map(|usual| (0, Ne, usual)).into()));
    // Programs do without these when they seem to be missing. io_uring could open a socket unseen.
    let mut missing = whole(&[libc::SYS_io_uring_setup]);
    let (mut unreachable, mut ignored) = (Vec::new(), Vec::new());
    if gaps.internet {
        unreachable.extend([family(libc::AF_INET), family(libc::AF_INET6)]);
    }
    if gaps.local_sockets {
        // A pair for datagrams can still send to any address.
        let pairs = [libc::SOCK_DGRAM, libc::SOCK_RAW].map(|kind| vec![(1, MaskedEq(SOCKET_TYPE_MASK), kind)]);
        denied.extend(pairs.map(|tests| (libc::SYS_socketpair, tests)).into_iter().chain([family(libc::AF_UNIX)]));
    }
    if gaps.truncation {
        let without_writing = |place| vec![(place, MaskedEq((libc::O_TRUNC | libc::O_ACCMODE) as u64), libc::O_TRUNC)];
        denied.extend([(libc::SYS_truncate, Vec::new()), (libc::SYS_openat, without_writing(2))]);
        #[cfg(target_arch = "x86_64")]
        denied.push((libc::SYS_open, without_writing(1)));
        missing.extend(whole(&[libc::SYS_openat2]));
    }
    if gaps.leaving_the_group {
        ignored = whole(&[libc::SYS_setsid, libc::SYS_setpgid]);
    }
    let by_error = [(libc::EPERM, denied), (libc::ENOSYS, missing), (libc::ENETUNREACH, unreachable), (0, ignored)];
    let needed = by_error.into_iter().filter(|(_, refusals)| !refusals.is_empty());
    needed.map(|(error, refusals)| filter(error, refusals).map_err(io::Error::other)).collect()
}

fn filter(error: c_int, refusals: Vec<Refusal>) -> Result<BpfProgram, BackendError> {
    let mut rules = std::collections::BTreeMap::<i64, Vec<SeccompRule>>::new();
    for (call, tests) in refusals {
        let condition = |(place, op, value): (u8, _, c_int)| {
            SeccompCondition::new(place, SeccompCmpArgLen::Dword, op, value as u64)
        };
        let conditions: Vec<_> = tests.into_iter().map(condition).collect::<Result<_, _>>()?;
        let rule = if conditions.is_empty() { None } else { Some(SeccompRule::new(conditions)?) };
        for number in [call, call | X32_BIT] {
            rules.entry(number).or_default().extend(rule.clone());
        }
    }
    let architecture = std::env::consts::ARCH.try_into()?;
    SeccompFilter::new(rules, SeccompAction::Allow, SeccompAction::Errno(error.cast_unsigned()), architecture)?
        .try_into()
}
