use std::num::NonZero;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

const BATCH: usize = 16;

/// More than eight threads only queue in the file system.
static THREADS: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get).min(8));

/// Maps `items` on several cores and keeps their order. No thread outlives the call.
pub(crate) fn map<T: Sync, R: Send>(items: &[T], job: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if items.len() <= BATCH {
        return items.iter().map(job).collect();
    }
    let next = AtomicUsize::new(0);
    let work = || {
        let mut done: Vec<(usize, Vec<R>)> = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(batch) = items.chunks(BATCH).nth(index) else {
                return done;
            };
            done.push((index, batch.iter().map(&job).collect()));
        }
    };
    let mut batches = thread::scope(|scope| {
        let workers: Vec<_> = (1..*THREADS).map(|_| scope.spawn(work)).collect();
        let mut batches = work();
        for worker in workers {
            batches.extend(worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
        }
        batches
    });
    batches.sort_unstable_by_key(|(index, _)| *index);
    let mut results = Vec::with_capacity(items.len());
    results.extend(batches.into_iter().flat_map(|(_, batch)| batch));
    results
}
