//! The system's watches: one a folder and never recursive, so that what a scan skips costs nothing.

use std::collections::BTreeSet;
use std::io;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;

use notify::event::ModifyKind;
use notify::{Config, ErrorKind, Event, EventKind, EventKindMask, PathOp, RecommendedWatcher, Watcher};

use super::follower::Message;
use super::interest::EventFilter;

pub(super) struct Watches {
    watcher: RecommendedWatcher,
    watched: BTreeSet<PathBuf>,
    /// Watched paths that may name another folder by now.
    stale: Vec<PathBuf>,
}

impl Watches {
    pub fn new(messages: Sender<Message>) -> Option<Self> {
        let forward = move |event| drop(messages.send(Message::Event(event)));
        // Without access events, which a scan itself would cause.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        Some(Self {
            watcher: RecommendedWatcher::new(forward, config).ok()?,
            watched: BTreeSet::new(),
            stale: Vec::new(),
        })
    }

    pub fn notice(&mut self, event: &Event) {
        if matches!(event.kind, EventKind::Modify(ModifyKind::Data(_))) {
            return;
        }
        for path in &event.paths {
            let onwards = self.watched.range::<Path, _>((Bound::Included(path.as_path()), Bound::Unbounded));
            let beneath: Vec<PathBuf> = onwards.take_while(|folder| folder.starts_with(path)).cloned().collect();
            for folder in beneath {
                self.watched.remove(&folder);
                self.stale.push(folder);
            }
        }
    }

    pub fn distrust_all(&mut self) {
        self.stale.extend(std::mem::take(&mut self.watched));
    }

    /// Watches exactly what `interest` needs, and says whether that took any new watch.
    pub fn cover(&mut self, interest: &EventFilter) -> notify::Result<bool> {
        let wanted = interest.folders_to_watch();
        self.stale.extend(self.watched.extract_if(.., |folder| !wanted.contains(folder.as_path())));
        for folder in self.stale.drain(..) {
            // The system has already dropped the watch of a deleted folder.
            self.watcher.unwatch(&folder).ok();
        }
        let mut additions: Vec<PathOp> = wanted
            .into_iter()
            .filter(|folder| self.watched.insert(folder.to_path_buf()))
            .map(PathOp::watch_non_recursive)
            .collect();
        let added = !additions.is_empty();
        while !additions.is_empty() {
            additions = match self.watcher.update_paths(additions) {
                Ok(()) => break,
                Err(failure) if is_about_one_folder(&failure.source) => failure.remaining,
                Err(failure) => return Err(failure.source),
            };
        }
        Ok(added)
    }
}

/// Such a folder's parent reports when it comes back or becomes readable.
fn is_about_one_folder(error: &notify::Error) -> bool {
    use io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
    match &error.kind {
        ErrorKind::PathNotFound => true,
        ErrorKind::Io(cause) => matches!(cause.kind(), NotFound | NotADirectory | PermissionDenied),
        _ => false,
    }
}
