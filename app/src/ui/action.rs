//! Asking the server to change something, and showing why it did not.

use std::fmt::Display;

use leptos::prelude::*;
use leptos::task::spawn_local;

/// What a button does on the server, one run at a time. Leptos's own `Action` would add much code for each type.
#[derive(Clone, Copy)]
pub struct PageAction {
    /// Where a failure is shown.
    pub error: RwSignal<Option<String>>,
    busy: RwSignal<bool>,
    clears_error: bool,
}

impl PageAction {
    /// An action with an error of its own, which each run clears.
    pub fn new() -> Self {
        Self { clears_error: true, ..Self::reporting_to(RwSignal::new(None)) }
    }

    /// An action that shares its place for errors with others, and so never clears it.
    pub fn reporting_to(error: RwSignal<Option<String>>) -> Self {
        Self { error, busy: RwSignal::new(false), clears_error: false }
    }

    pub fn is_busy(self) -> bool {
        self.busy.get()
    }

    /// Runs `request`, unless a run is under way. Its value goes to `then` if the view is still there. Its error is
    /// shown after the sentence `failure`, which may be empty.
    pub fn run<T, E: Display>(
        self,
        failure: &'static str,
        request: impl Future<Output = Result<T, E>> + 'static,
        then: impl FnOnce(T) + 'static,
    ) {
        if self.begin() {
            spawn_local(async move {
                match (request.await, self.finish()) {
                    (Ok(value), true) => then(value),
                    (Ok(_), false) => {}
                    (Err(cause), _) => report(self.error, failure, &cause),
                }
            });
        }
    }

    fn begin(self) -> bool {
        if self.busy.get_untracked() {
            return false;
        }
        self.busy.set(true);
        if self.clears_error {
            self.error.set(None);
        }
        true
    }

    /// Says whether the view is still there.
    fn finish(self) -> bool {
        self.busy.try_set(false).is_none()
    }
}

/// Runs an action that no button waits for. Runs may overlap, and `then` runs even if the view has gone.
pub fn spawn_action<T, E: Display>(
    error: RwSignal<Option<String>>,
    failure: &'static str,
    request: impl Future<Output = Result<T, E>> + 'static,
    then: impl FnOnce(T) + 'static,
) {
    spawn_local(async move {
        match request.await {
            Ok(value) => then(value),
            Err(cause) => report(error, failure, &cause),
        }
    });
}

fn report(error: RwSignal<Option<String>>, failure: &str, cause: &dyn Display) {
    let gap = if failure.is_empty() { "" } else { " " };
    error.try_set(Some(format!("{failure}{gap}{cause}")));
}
