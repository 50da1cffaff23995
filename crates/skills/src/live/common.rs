//! The roots that belong to no project. All live libraries that have them share one scan and one set of watches.

use std::sync::mpsc::Sender;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::follower::{Follower, MakeWatches, Message};
use crate::load::Cache;
use crate::pool::Pool;
use crate::scan::{RootScan, ScanInputs, Scanner};
use crate::sources::Root;

static POOL: Pool<Vec<Root>, CommonRoots> = Pool::new();

pub(super) struct CommonRoots {
    state: Arc<State>,
    follower: OnceLock<Follower>,
}

#[derive(Default)]
struct State {
    roots: Vec<Root>,
    /// Held for a whole scan.
    cache: Mutex<Cache>,
    /// One for each root.
    scans: Mutex<Vec<RootScan>>,
    listeners: Mutex<Vec<Sender<Message>>>,
}

impl CommonRoots {
    /// Blocks for the first scan, unless another library has made it.
    pub fn get(roots: Vec<Root>, watches: MakeWatches) -> Arc<Self> {
        let common = POOL.get(roots, |roots| Self {
            state: Arc::new(State { roots: roots.clone(), ..State::default() }),
            follower: OnceLock::new(),
        });
        let state = Arc::clone(&common.state);
        common.follower.get_or_init(|| Follower::start(state.rescan(), watches, move || state.rescan()));
        common
    }

    /// What `root` held at the last scan, if it is one of these.
    pub fn scan_of(&self, root: &Root) -> Option<RootScan> {
        let index = self.state.roots.iter().position(|known| known == root)?;
        self.state.scans.lock().get(index).cloned()
    }

    pub fn rescan(&self) {
        self.state.rescan();
    }

    /// Has `listener` woken after each later scan, and now in case it has just missed one.
    pub fn listen(&self, listener: Sender<Message>) {
        self.state.listeners.lock().push(listener.clone());
        listener.send(Message::Scan).ok();
    }
}

impl State {
    fn rescan(&self) -> ScanInputs {
        let mut cache = self.cache.lock();
        let mut scanner = Scanner::with_cache(&mut cache);
        let scans = self.roots.iter().map(|root| scanner.scan(root)).collect();
        *self.scans.lock() = scans;
        self.listeners.lock().retain(|listener| listener.send(Message::Scan).is_ok());
        scanner.inputs
    }
}
