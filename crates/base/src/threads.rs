use std::num::NonZero;
use std::thread;

/// More only queue in the file system.
const MAX_FILE_THREADS: usize = 8;

/// How many threads should share a walk through many files.
pub fn file_threads() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get).min(MAX_FILE_THREADS)
}
