//! The copies of a skill, and differences between folders.

mod copies;

mod overwrite;

use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use leptos::task::spawn_local;
use skilldock_protocol::ApiError;

pub use copies::Copies;

/// None until the first answer.
type Answer<T> = Memo<Option<Result<T, String>>>;

/// Asks again when `again` fires or a signal that `ask` reads changes. Only the newest question's answer counts.
pub fn latest<T: Clone + PartialEq + Send + Sync + 'static>(
    again: Trigger,
    ask: impl Fn() -> LocalBoxFuture<'static, Result<T, ApiError>> + 'static,
) -> Answer<T> {
    let (answer, asked) = (RwSignal::new(None), StoredValue::new(0_u32));
    Effect::new(move || {
        again.track();
        let (number, call) = (asked.get_value() + 1, ask());
        asked.set_value(number);
        spawn_local(async move {
            let outcome = call.await.map_err(|error| error.to_string());
            if asked.try_get_value() == Some(number) {
                answer.set(Some(outcome));
            }
        });
    });
    Memo::new(move |_| answer.get())
}
