//! A library that follows the disk.

mod interest;
mod watches;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use self::interest::EventFilter;
use self::watches::Watches;
use crate::library::Library;
use crate::load::Cache;
use crate::scan::{Scan, ScanInputs};
use crate::sources::Sources;

/// Saving a file takes several steps. A scan waits for this much quiet, but not for ever.
const QUIET: Duration = Duration::from_millis(40);
const LONGEST_WAIT: Duration = Duration::from_millis(200);
const POLL_INTERVAL: Duration = Duration::from_millis(400);

enum Message {
    Event(notify::Result<notify::Event>),
    Stop,
}

/// Keeps a [`Library`] current until it is dropped.
pub struct LiveLibrary {
    shared: Arc<Shared>,
    worker: Sender<Message>,
}

struct Shared {
    sources: Sources,
    /// Held for a whole scan and its callback, so that changes are announced in order.
    cache: Mutex<Cache>,
    current: Mutex<Arc<Library>>,
    on_change: Box<dyn Fn(Arc<Library>) + Send + Sync>,
    stopped: AtomicBool,
}

impl LiveLibrary {
    /// Blocks for the first scan. `on_change` gets each later library whose version differs; it
    /// must not call [`Self::rescan`].
    pub fn watch(sources: Sources, on_change: impl Fn(Arc<Library>) + Send + Sync + 'static) -> Self {
        Self::start(sources, Box::new(on_change), Watches::new)
    }

    /// Like [`Self::watch`], for file systems that send no events.
    pub fn poll(sources: Sources, on_change: impl Fn(Arc<Library>) + Send + Sync + 'static) -> Self {
        Self::start(sources, Box::new(on_change), |_| None)
    }

    pub fn current(&self) -> Arc<Library> {
        self.shared.current.lock().clone()
    }

    /// Scans now, and blocks until that is done.
    pub fn rescan(&self) -> Arc<Library> {
        self.shared.rescan();
        self.current()
    }

    fn start(
        sources: Sources,
        on_change: Box<dyn Fn(Arc<Library>) + Send + Sync>,
        watches: fn(Sender<Message>) -> Option<Watches>,
    ) -> Self {
        let mut cache = Cache::default();
        let (scan, footprint) = Scan::run(&sources, Some(&mut cache));
        let shared = Arc::new(Shared {
            sources,
            cache: Mutex::new(cache),
            current: Mutex::new(Arc::new(Library::new(scan))),
            on_change,
            stopped: AtomicBool::new(false),
        });
        let (worker, messages) = mpsc::channel();
        let (events, background) = (worker.clone(), Arc::clone(&shared));
        thread::spawn(move || {
            if let Some(watches) = watches(events) {
                background.follow_events(watches, footprint, &messages);
            }
            background.poll(&messages);
        });
        Self { shared, worker }
    }
}

impl Drop for LiveLibrary {
    fn drop(&mut self) {
        self.shared.stopped.store(true, Ordering::Relaxed);
        self.worker.send(Message::Stop).ok();
    }
}

impl Shared {
    fn is_stopped(&self) -> bool {
        self.stopped.load(Ordering::Relaxed)
    }

    fn rescan(&self) -> ScanInputs {
        let mut cache = self.cache.lock();
        let (scan, footprint) = Scan::run(&self.sources, Some(&mut cache));
        let library = Arc::new(Library::new(scan));
        let changed = self.current.lock().version() != library.version();
        if changed && !self.is_stopped() {
            *self.current.lock() = Arc::clone(&library);
            (self.on_change)(library);
        }
        footprint
    }

    /// Returns when stopped, or when the system has no more watches to give.
    fn follow_events(&self, mut watches: Watches, mut footprint: ScanInputs, messages: &Receiver<Message>) {
        while !self.is_stopped() {
            let interest = EventFilter::new(footprint);
            match watches.cover(&interest) {
                // A folder may have changed between its scan and the start of its watch.
                Ok(true) => thread::sleep(QUIET),
                Ok(false) => wait_for_change(messages, &interest, &mut watches),
                Err(_) => return,
            }
            if self.is_stopped() {
                return;
            }
            footprint = self.rescan();
        }
    }

    fn poll(&self, messages: &Receiver<Message>) {
        let mut pause = POLL_INTERVAL;
        while !self.is_stopped() {
            if let Err(RecvTimeoutError::Timeout) = messages.recv_timeout(pause) {
                let started = Instant::now();
                self.rescan();
                // However large the library, scanning takes a fifth of the time at most.
                pause = POLL_INTERVAL.max(started.elapsed() * 4);
            }
        }
    }
}

fn wait_for_change(messages: &Receiver<Message>, interest: &EventFilter, watches: &mut Watches) {
    let mut first_change: Option<Instant> = None;
    let mut scan_at: Option<Instant> = None;
    loop {
        let message = match scan_at {
            None => messages.recv().ok(),
            Some(time) => time.checked_duration_since(Instant::now()).and_then(|left| messages.recv_timeout(left).ok()),
        };
        match message {
            None | Some(Message::Stop) => return,
            Some(Message::Event(Ok(event))) if !event.need_rescan() => {
                if !interest.is_affected_by(&event) {
                    continue;
                }
                watches.notice(&event);
            }
            // Events were lost, so any watch may be on a folder that is gone.
            Some(Message::Event(_)) => watches.distrust_all(),
        }
        let now = Instant::now();
        scan_at = Some((now + QUIET).min(*first_change.get_or_insert(now) + LONGEST_WAIT));
    }
}
