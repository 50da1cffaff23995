//! The files that a turn changed, each with its diff.

use leptos::prelude::*;
use skilldock_protocol::{ChangedFile, FileChangeKind, calls};

use crate::state::SessionState;
use crate::transport::call;
use crate::ui::{Icon, IconName, Modal, PatchView, retry_callout, show_more, use_query, visible};

const FILES_A_PAGE: usize = 200;
/// With no more files than this, every diff is open from the start.
const UNFOLDED_FILES: usize = 8;
const NOT_COVERED: &str = "Undo does not cover files that git ignores, files over 10 MB, files that hold secrets, \
                           staged changes, commits, or anything outside the project folder.";

#[component]
pub(super) fn ReviewDialog(session: SessionState, seq: u64, open: RwSignal<bool>) -> impl IntoView {
    let (again, shown) = (Trigger::new(), RwSignal::new(FILES_A_PAGE));
    let loaded = use_query(again, move || call(calls::LoadChanges { session_id: session.id(), turn_seq: seq }));
    let content = move || match loaded.get() {
        None => view! { <span class="spinner" role="img" aria-label="Loading"></span> }.into_any(),
        Some(Err(error)) => retry_callout(error, again),
        Some(Ok(files)) => {
            let total = files.len();
            let rows = move || files.iter().take(shown.get()).cloned().collect::<Vec<_>>();
            view! {
                <For each=rows key=|file| file.path.clone() let:file>
                    {file_row(session, seq, file, total <= UNFOLDED_FILES)}
                </For>
                {show_more("button show-more", shown, FILES_A_PAGE, total, "file")}
            }
            .into_any()
        }
    };
    view! {
        <Modal title="Changed files" class="review-dialog" on_close=Callback::new(move |()| open.set(false))>
            <div class="review-files">{content}</div>
            <p class="hint">{NOT_COVERED}</p>
        </Modal>
    }
    .into_any()
}

fn file_row(session: SessionState, seq: u64, ChangedFile { path, change }: ChangedFile, unfolded: bool) -> AnyView {
    let open = RwSignal::new(unfolded);
    let on_toggle = move |event: web_sys::Event| {
        open.try_set(event_target::<web_sys::Element>(&event).has_attribute("open"));
    };
    let badge = match change {
        FileChangeKind::Added => Some(view! { <span class="badge accent">{"added"}</span> }),
        FileChangeKind::Deleted => Some(view! { <span class="badge danger">{"deleted"}</span> }),
        FileChangeKind::Modified => None,
    };
    let name = visible(&path);
    view! {
        <details class="fold" open=unfolded on:toggle=on_toggle>
            <summary><Icon name=IconName::ChevronRight /><code>{name}</code>{badge}</summary>
            {move || open.get().then(|| diff(session, seq, path.clone()))}
        </details>
    }
    .into_any()
}

fn diff(session: SessionState, seq: u64, path: String) -> AnyView {
    let again = Trigger::new();
    let request =
        move || call(calls::LoadChangeDiff { session_id: session.id(), turn_seq: seq, path: path.clone().into() });
    let loaded = use_query(again, request);
    let note = |text: &'static str| view! { <p class="hint">{text}</p> }.into_any();
    let content = move || match loaded.get() {
        None => note("Loading…"),
        Some(Err(error)) => retry_callout(error, again),
        Some(Ok(None)) => note("This is a binary file."),
        Some(Ok(Some(diff))) if diff.is_empty() => note("Its text is empty or the same."),
        Some(Ok(Some(diff))) => view! { <PatchView diff /> }.into_any(),
    };
    view! { <div class="review-diff">{content}</div> }.into_any()
}
