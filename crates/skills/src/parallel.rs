//! Spreading work over the cores. No thread outlives a call.

use std::sync::mpsc;
use std::thread;

use rayon::prelude::*;
use rayon::{ThreadBuilder, ThreadPoolBuilder};
use skilldock_base::file_threads;

/// Threads cost more than they save on so few items.
const FEW_ITEMS: usize = 16;
/// Items may differ much in cost, so the work is cut this finely.
const PIECES: usize = 256;
/// How many results a thread may have ready before they are taken.
const RESULTS_AHEAD: usize = 4;

/// Maps `items` and keeps their order.
pub(crate) fn map<T: Sync, R: Send>(items: &[T], job: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let on_threads = || {
        let work = || items.par_iter().with_max_len(items.len().div_ceil(PIECES)).map(&job).collect();
        let pool = ThreadPoolBuilder::new().num_threads(file_threads());
        pool.build_scoped(ThreadBuilder::run, |pool| pool.install(work)).ok()
    };
    (items.len() > FEW_ITEMS).then(on_threads).flatten().unwrap_or_else(|| items.iter().map(&job).collect())
}

/// Gives `take` each item's result, in order, while later ones are still being made.
pub(crate) fn stream<T: Sync, R: Send, E>(
    items: &[T],
    job: impl Fn(&T) -> R + Sync,
    mut take: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    if let [only] = items {
        return take(job(only));
    }
    let (threads, job) = (file_threads().min(items.len()), &job);
    thread::scope(|scope| {
        let start = |first| {
            let (sender, results) = mpsc::sync_channel(RESULTS_AHEAD);
            let work = move || items.iter().skip(first).step_by(threads).try_for_each(|item| sender.send(job(item)));
            _ = thread::Builder::new().spawn_scoped(scope, work);
            results
        };
        let results: Vec<_> = (0..threads).map(start).collect();
        // The system may have refused a thread.
        let mut ordered = items.iter().zip(results.iter().cycle());
        ordered.try_for_each(|(item, results)| take(results.recv().unwrap_or_else(|_| job(item))))
    })
}
