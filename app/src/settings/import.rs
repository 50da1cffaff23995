//! The page at `/settings/import`.

use leptos::prelude::*;
use skilldock_protocol::{ImportItem, ImportOffer, ImportState, calls};
use skilldock_viewmodel::format::{counted, prose};

use crate::transport::call;
use crate::ui::{ErrorBanner, IconName, PageAction, callout, retry_callout, use_query};

const NOTHING: &str =
    "Claude Code, Codex, Gemini CLI, opencode and Cursor have no servers, instructions or rules on this machine.";

/// The page that imports other tools' settings.
pub fn page() -> AnyView {
    let (again, action, brought) = (Trigger::new(), PageAction::new(), RwSignal::new(None));
    let offer = use_query(again, || call(calls::LoadImportOffer {}));
    let content = move || match offer.get() {
        None => view! { <p class="hint" role="status">"Looking…"</p> }.into_any(),
        Some(Err(cause)) => retry_callout(cause, again),
        Some(Ok(offer)) => form(offer, move |ids| {
            let count = ids.len();
            let request = async move { call(calls::RunImport { ids }).await.inspect_err(|_| again.notify()) };
            action.run("", request, move |()| {
                brought.set(Some(count));
                again.notify();
            });
        }),
    };
    let outcome = move || {
        let text = format!("Brought over {}.", counted(brought.get()?, "item"));
        Some(
            view! { <p class="source-actions" role="status"><strong>{text}</strong><a class="button" href="/settings">"Go to Settings"</a><a class="button" href="/">"Start a chat"</a></p> },
        )
    };
    view! {
        <div class="source">
            <p class="source-note">"The other tools' files are only read, and their skills are in the library already. Keys go into files that only you can read."</p>
            {content}
            <ErrorBanner message=action.error />
            {outcome}
        </div>
    }
    .into_any()
}

fn form(ImportOffer { items, problems }: ImportOffer, import: impl Fn(Vec<String>) + 'static) -> AnyView {
    let ticked = RwSignal::new(
        items.iter().filter(|it| it.state == ImportState::Suggested).map(|it| it.id.clone()).collect::<Vec<_>>(),
    );
    let group = |items: &[ImportItem]| {
        let rows: Vec<_> = items.iter().cloned().map(|item| row(item, ticked)).collect();
        view! { <h2>{items[0].kind.heading()}</h2><ul class="install-list">{rows}</ul> }
    };
    let groups: Vec<_> = items.chunk_by(|one, next| one.kind == next.kind).map(group).collect();
    let has_choice = items.iter().any(|item| item.state.can_be_chosen());
    view! {
        {problems.into_iter().map(|problem| callout("warning", IconName::Warning, problem)).collect_view()}
        {items.is_empty().then(|| callout("", IconName::Info, NOTHING.to_owned()))}
        {groups}
        <div class="source-actions" hidden=!has_choice>
            <button type="button" class="button primary" disabled=move || ticked.read().is_empty() on:click=move |_| import(ticked.get_untracked())>
                {move || format!("Bring over {}", counted(ticked.read().len(), "item"))}
            </button>
        </div>
    }
    .into_any()
}

fn row(ImportItem { id, tool, title, detail, state, .. }: ImportItem, ticked: RwSignal<Vec<String>>) -> AnyView {
    let toggle = move |event| {
        ticked.write().retain(|other| *other != id);
        ticked.write().extend(event_target_checked(&event).then(|| id.clone()));
    };
    let mark = match state {
        ImportState::Present => Some(("badge success", "Already here")),
        ImportState::NoEqual => Some(("badge warning", "No equal here")),
        _ => None,
    };
    view! {
        <li>
            <label class="install-option">
                <input type="checkbox" prop:checked=state == ImportState::Suggested disabled=!state.can_be_chosen() on:change=toggle />
                <span>
                    <span class="source-line"><strong>{title}</strong><span class="badge">{tool}</span>{mark.map(|(class, text)| view! { <span class=class>{text}</span> })}</span>
                    <span class="source-note">{if state == ImportState::NoEqual { prose(&detail) } else { detail }}</span>
                </span>
            </label>
        </li>
    }
    .into_any()
}
