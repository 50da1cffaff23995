//! A library that follows the disk.

mod common;
mod follower;
mod interest;
mod watches;

use std::sync::Arc;
use std::sync::mpsc::Sender;

use parking_lot::Mutex;
use skilldock_protocol::SkillLocation;

use self::common::CommonRoots;
use self::follower::{Follower, MakeWatches, Message};
use self::watches::Watches;
use crate::library::Library;
use crate::load::Cache;
use crate::scan::{Scan, ScanInputs, Scanner};
use crate::sources::Sources;

type OnChange = Box<dyn Fn(Arc<Library>) + Send + Sync>;

/// Keeps a [`Library`] current until it is dropped. It scans and watches only its project's folders by itself.
pub struct LiveLibrary {
    shared: Arc<Shared>,
    _follower: Follower,
}

struct Shared {
    /// Held for a whole scan and its callback, so that changes are announced in order.
    reader: Mutex<Reader>,
    current: Mutex<Arc<Library>>,
    on_change: OnChange,
}

struct Reader {
    sources: Sources,
    cache: Cache,
    watches: MakeWatches,
    common: Option<Arc<CommonRoots>>,
    /// Wakes this library's own follower, once that runs.
    waker: Option<Sender<Message>>,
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
        let common = self.shared.reader.lock().common.clone();
        common.iter().for_each(|common| common.rescan());
        self.shared.refresh();
        self.current()
    }

    fn start(sources: Sources, on_change: OnChange, watches: MakeWatches) -> Self {
        let mut reader = Reader { sources, cache: Cache::default(), watches, common: None, waker: None };
        let (library, inputs) = reader.read();
        let shared = Arc::new(Shared { reader: Mutex::new(reader), current: Mutex::new(Arc::new(library)), on_change });
        let (mut reader, background) = (shared.reader.lock(), Arc::clone(&shared));
        let follower = Follower::start(inputs, watches, move || background.refresh());
        reader.waker = Some(follower.waker());
        reader.common.iter().for_each(|common| common.listen(follower.waker()));
        drop(reader);
        Self { shared, _follower: follower }
    }
}

impl Shared {
    fn refresh(&self) -> ScanInputs {
        let mut reader = self.reader.lock();
        let (library, inputs) = reader.read();
        let known = self.current.lock().clone();
        if known.version() != library.version() {
            let library = Arc::new(library);
            *self.current.lock() = Arc::clone(&library);
            (self.on_change)(library);
        }
        inputs
    }
}

impl Reader {
    /// Scans the project's roots, and takes the others as they were last scanned.
    fn read(&mut self) -> (Library, ScanInputs) {
        let mut search = self.sources.search();
        let roots = search.roots.iter().filter(|root| root.location != SkillLocation::Project);
        let common = CommonRoots::get(roots.cloned().collect(), self.watches);
        if self.common.replace(Arc::clone(&common)).is_none_or(|last| !Arc::ptr_eq(&last, &common)) {
            self.waker.iter().for_each(|waker| common.listen(waker.clone()));
        }
        let mut scanner = Scanner::with_cache(&mut self.cache);
        scanner.inputs.entrances = std::mem::take(&mut search.inputs);
        let filter = self.sources.filter.clone();
        let scan = Scan::join(search, filter, |root| common.scan_of(root).unwrap_or_else(|| scanner.scan(root)));
        (Library::new(scan), scanner.inputs)
    }
}
