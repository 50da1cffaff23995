//! Tuning glibc's allocator, and giving freed memory back to the system.
//!
//! glibc keeps what a scan of many skills or the reading of a long chat has freed, which can double the server's size.

use std::ffi::{c_int, c_long};
use std::time::Duration;

const M_TOP_PAD: c_int = -2;
const GROWTH_BYTES: c_int = 32 << 20;
const M_MMAP_THRESHOLD: c_int = -3;
/// Left to itself, glibc raises this to the largest block so far, and lets each thread's heap hoard twice that.
const OWN_MAPPING_FROM_BYTES: c_int = 256 * 1024;
const LOOK_INTERVAL: Duration = Duration::from_secs(1);
/// An interval that used less processor time than this was quiet.
const QUIET_MICROSECONDS: c_long = 5_000;

// SAFETY: these are glibc's signatures, and none of them takes a pointer.
#[expect(unsafe_code, reason = "the standard library has no way to tune the allocator")]
unsafe extern "C" {
    safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
    safe fn malloc_trim(keep_bytes: usize) -> c_int;
    /// The process's processor time, in microseconds.
    safe fn clock() -> c_long;
}

/// Makes a short command's heaps grow in large steps. Left to itself, glibc grows each thread's by a page at a time, with a
/// system call for each.
pub fn grow_in_large_steps() {
    mallopt(M_TOP_PAD, GROWTH_BYTES);
}

/// Returns freed memory to the system. Trimming locks the heaps, so it waits until work is followed by quiet.
/// Call it before any other thread starts.
pub fn give_back_when_quiet() {
    mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_FROM_BYTES);
    std::thread::spawn(|| {
        let mut was_busy = false;
        loop {
            let before = clock();
            std::thread::sleep(LOOK_INTERVAL);
            let is_busy = clock().wrapping_sub(before) > QUIET_MICROSECONDS;
            if was_busy && !is_busy {
                malloc_trim(0);
            }
            was_busy = is_busy;
        }
    });
}
