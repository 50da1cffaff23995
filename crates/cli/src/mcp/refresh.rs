//! Applies the filters again whenever the library changes.

use std::collections::HashSet;
use std::sync::{Arc, mpsc};

use skilldock_skills::{Filter, Library, LiveLibrary, Problem, Sources};
use tokio::sync::watch;

use super::served::ServedSkills;
use crate::output::report_problems;

/// The skills that are served now. It stops changing once the [`LiveLibrary`] is dropped.
pub type ServedUpdates = watch::Receiver<Arc<ServedSkills>>;

pub fn follow(sources: Sources, filter: Filter, on_update: fn(&ServedSkills)) -> (LiveLibrary, ServedUpdates) {
    let (changed, libraries) = mpsc::channel();
    let live = LiveLibrary::watch(sources, move |library| drop(changed.send(library)));
    let mut reported: HashSet<Problem> = HashSet::new();
    let mut serve = move |library: Arc<Library>| {
        let problems = library.problems();
        report_problems(problems.iter().filter(|problem| !problem.disabled && !reported.contains(*problem)));
        reported = problems.iter().cloned().collect();
        let all_served = ServedSkills::new(library, filter.clone());
        on_update(&all_served);
        Arc::new(all_served)
    };
    let (current, updates) = watch::channel(serve(live.current()));
    std::thread::spawn(move || {
        while let Ok(library) = libraries.recv() {
            current.send_replace(serve(libraries.try_iter().last().unwrap_or(library)));
        }
    });
    (live, updates)
}
