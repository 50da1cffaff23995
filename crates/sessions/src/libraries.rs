//! Sessions that look in the same folders share one scan and one watcher.

use std::collections::{HashMap, VecDeque};
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use skilldock_skills::{Library, LiveLibrary, Sources};
use tokio::sync::{OnceCell, watch};

use crate::{Result, blocking};

/// How many libraries stay watched when no open session uses them.
const KEPT_WARM: usize = 4;

/// The scanned libraries, by the folders that each looks in.
#[derive(Default)]
pub struct Libraries {
    inner: Mutex<Inner>,
}

#[derive(Default)]
struct Inner {
    by_sources: HashMap<Sources, Weak<SharedLibrary>>,
    recent: VecDeque<Arc<SharedLibrary>>,
}

/// A library that is scanned when it is first needed, and watched while anyone holds it.
pub struct SharedLibrary {
    sources: Sources,
    live: OnceCell<Arc<LiveLibrary>>,
    changes: watch::Sender<()>,
    is_indexed: AtomicBool,
}

impl Libraries {
    pub fn get(&self, sources: Sources) -> Arc<SharedLibrary> {
        let mut inner = self.inner.lock();
        if let Some(library) = inner.by_sources.get(&sources).and_then(Weak::upgrade) {
            return library;
        }
        let library = Arc::new(SharedLibrary {
            sources: sources.clone(),
            live: OnceCell::new(),
            changes: watch::Sender::new(()),
            is_indexed: AtomicBool::new(false),
        });
        inner.recent.push_front(library.clone());
        inner.recent.truncate(KEPT_WARM);
        inner.by_sources.retain(|_, library| library.strong_count() > 0);
        inner.by_sources.insert(sources, Arc::downgrade(&library));
        library
    }
}

impl SharedLibrary {
    pub async fn current(&self) -> Result<Arc<Library>> {
        Ok(self.live().await?.current())
    }

    /// Has each scan indexed for search in the background from now on, so that no message waits for that.
    pub fn keep_indexed(self: &Arc<Self>) {
        if self.is_indexed.swap(true, Ordering::Relaxed) {
            return;
        }
        let (shared, mut changes) = (Arc::downgrade(self), self.changes());
        tokio::spawn(async move {
            loop {
                let library = shared.upgrade()?.current().await.ok()?;
                blocking(move || library.prepare_search()).await.ok()?;
                if changes.changed().await.is_err() {
                    return Some(());
                }
            }
        });
    }

    /// The library as it was last scanned, with no wait. None before the first scan has ended.
    pub fn last_scan(&self) -> Option<Arc<Library>> {
        self.live.get().map(|live| live.current())
    }

    pub async fn rescan(&self) -> Result<Arc<Library>> {
        let live = self.live().await?.clone();
        blocking(move || live.rescan()).await
    }

    /// The current library, scanned again if it lacks one of `ids`: a file may be newer than the watcher's last look.
    pub async fn expecting(&self, ids: &[impl Deref<Target = str>]) -> Result<Arc<Library>> {
        let library = self.current().await?;
        if ids.iter().all(|id| library.find(id).is_some()) { Ok(library) } else { self.rescan().await }
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    async fn live(&self) -> Result<&Arc<LiveLibrary>> {
        let start = || {
            let (sources, changes) = (self.sources.clone(), self.changes.clone());
            blocking(move || Arc::new(LiveLibrary::watch(sources, move |_| changes.send_replace(()))))
        };
        self.live.get_or_try_init(start).await
    }
}
