//! Keeps an answer from the server up to date.

use leptos::prelude::*;
use leptos::task::spawn_local;

/// Runs `load` now, and again after `track`'s sources change. Runs never overlap, and changes during one make one more.
pub fn keep_loading<Run: Future<Output = ()> + 'static>(
    track: impl Fn() + 'static,
    load: impl Fn() -> Run + Copy + 'static,
) {
    let (is_running, is_due) = (StoredValue::new(false), StoredValue::new(false));
    Effect::new(move || {
        track();
        is_due.set_value(true);
        if is_running.try_update_value(|running| std::mem::replace(running, true)) == Some(false) {
            spawn_local(async move {
                while is_due.try_update_value(std::mem::take) == Some(true) {
                    untrack(load).await;
                }
                is_running.try_set_value(false);
            });
        }
    });
}
