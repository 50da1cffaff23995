//! Applies the filters again whenever the library changes.

use std::collections::HashSet;
use std::sync::{Arc, mpsc};

use skilldock_skills::{Filter, Library, LiveLibrary, Problem, Sources};
use tokio::sync::watch;

use super::offer::Offer;
use crate::output::report_problems;

/// The current offer. It stops changing once the [`LiveLibrary`] is dropped.
pub type Offers = watch::Receiver<Arc<Offer>>;

pub fn follow(sources: Sources, filter: Filter, on_offer: impl Fn(&Offer) + Send + 'static) -> (LiveLibrary, Offers) {
    let (changed, libraries) = mpsc::channel();
    let live = LiveLibrary::watch(sources, move |library| drop(changed.send(library)));
    let filter = Arc::new(filter);
    let mut reported: HashSet<Problem> = HashSet::new();
    let mut make_offer = move |library: Arc<Library>| {
        let problems = library.problems();
        report_problems(problems.iter().filter(|problem| !problem.disabled && !reported.contains(*problem)));
        reported = problems.iter().cloned().collect();
        let offer = Offer::new(library, filter.clone());
        on_offer(&offer);
        Arc::new(offer)
    };
    let (current, offers) = watch::channel(make_offer(live.current()));
    std::thread::spawn(move || {
        while let Ok(library) = libraries.recv() {
            current.send_replace(make_offer(libraries.try_iter().last().unwrap_or(library)));
        }
    });
    (live, offers)
}
