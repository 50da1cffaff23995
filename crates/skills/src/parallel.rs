use std::num::NonZero;
use std::thread;

use rayon::prelude::*;
use rayon::{ThreadBuilder, ThreadPoolBuilder};

const BATCH: usize = 16;
/// More threads only queue in the file system.
const MAX_THREADS: usize = 8;

/// Maps `items` on several cores and keeps their order. No thread outlives the call.
pub(crate) fn map<T: Sync, R: Send>(items: &[T], job: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let on_threads = || {
        let threads = thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS);
        let work = || items.par_iter().with_min_len(BATCH).map(&job).collect();
        ThreadPoolBuilder::new().num_threads(threads).build_scoped(ThreadBuilder::run, |pool| pool.install(work)).ok()
    };
    (items.len() > BATCH).then(on_threads).flatten().unwrap_or_else(|| items.iter().map(&job).collect())
}
