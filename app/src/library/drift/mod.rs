//! The copies of a skill, and differences between folders.

mod copies;
mod folder_diff;
mod overwrite;

use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use leptos::task::spawn_local;
use skilldock_protocol::{ApiError, FolderChanges};

use crate::icons::{Icon, IconName};
pub use copies::Copies;
pub use folder_diff::FolderDiff;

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

/// The wait, the failure or the files.
pub fn changes_view(changes: Answer<FolderChanges>, again: Trigger, with_notes: bool) -> AnyView {
    let content = move || match changes.get() {
        None => view! { <p class="drift-wait" role="status"><span class="spinner"></span> "Comparing…"</p> }.into_any(),
        Some(Err(error)) => failure(error, again),
        Some(Ok(FolderChanges { files, notes, .. })) => {
            let notes =
                (with_notes && !notes.is_empty()).then(|| view! { <p class="drift-note">{notes.join(" ")}</p> });
            view! { {notes} <FolderDiff files /> }.into_any()
        }
    };
    content.into_any()
}

fn failure(error: String, again: Trigger) -> AnyView {
    view! {
        <div class="callout danger" role="alert">
            <Icon name=IconName::Warning />
            <p>{error}</p>
            <button type="button" class="button" on:click=move |_| again.notify()>"Try again"</button>
        </div>
    }
    .into_any()
}
