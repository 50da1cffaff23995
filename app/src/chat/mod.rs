//! The page at `/chat/:id`.

mod background;
mod blocks;
mod builtin_note;
mod composer;
mod context_meter;
mod cost;
mod drawn;
mod header;
mod history;
mod input;
mod queue;
mod receipt;
mod records;
mod scroll;
mod select;
mod tools;
mod transcript;
mod turn;
mod welcome;

use leptos::prelude::*;
use leptos_router::hooks::use_params_map;
use skilldock_protocol::{ApiError, ChatSnapshot, calls};

use crate::applets::{UnsavedDialog, follow_address};
use crate::compare::CompareDialog;
use crate::dock::{Dock, DockFrame};
use crate::state::{AppState, Chat};
use crate::transport::{call_optional, first_answer};
use crate::ui::{ImageSession, MessagePage, NotFound, PageTitle, Query, title_or_default};
use composer::Composer;
use header::Header;
pub use header::THINKING_LEVELS;
pub use tools::hidden_transcript;
pub use transcript::TURN;
use transcript::TranscriptView;
pub use turn::AnswerView;

type Loaded = Result<Option<ChatSnapshot>, ApiError>;

/// The page of the chat that the address names.
#[component]
pub fn ChatPage() -> impl IntoView {
    let app = AppState::current();
    let params = use_params_map();
    let id = Memo::new(move |_| params.read().get("id").unwrap_or_default());
    let first_id = StoredValue::new(id.get_untracked());
    let first = first_answer(move || call_optional(calls::LoadSnapshot { session_id: first_id.get_value().into() }));
    view! {
        <Transition>
            {move || Suspend::new(async move {
                app.loaded().await;
                let first = first.await;
                view! { <ChatSwitcher id first_id=first_id.get_value() first /> }
            })}
        </Transition>
    }
}

/// Follows the address. The old chat stays until the next has loaded, which then gets a view of its own.
#[component]
fn ChatSwitcher(id: Memo<String>, first_id: String, first: Loaded) -> impl IntoView {
    let shown = RwSignal::new((0_u32, first));
    let query = Query::new();
    let load = move || {
        let request = call_optional(calls::LoadSnapshot { session_id: id.get_untracked().into() });
        let request = async move {
            let loaded = request.await;
            if matches!(&loaded, Ok(Some(snapshot)) if !snapshot.transcript.turns.is_empty()) {
                TURN.load().await;
            }
            loaded
        };
        query.run(request, move |loaded| shown.update(|shown| *shown = (shown.0 + 1, loaded)));
    };
    Effect::new(move |previous: Option<String>| {
        let id = id.get();
        if !id.is_empty() && id != *previous.as_ref().unwrap_or(&first_id) {
            load();
        }
        id
    });
    let reconnecting = AppState::current().reconnecting;
    Effect::watch(
        move || reconnecting.get(),
        move |is_away, _, _| (!is_away && shown.read_untracked().1.is_err()).then(load),
        false,
    );
    let is_loading = move || query.is_loading();

    let page = move |(_, loaded): (u32, Loaded)| match loaded {
        Ok(Some(snapshot)) => view! { <OpenChat snapshot /> }.into_any(),
        Ok(None) => view! { <ChatNotFound /> }.into_any(),
        Err(error) => view! {
            <MessagePage title="This chat could not be loaded" hint=error.to_string()>
                <button type="button" class="button primary" on:click=move |_| load()>"Try again"</button>
            </MessagePage>
        }
        .into_any(),
    };
    view! {
        <div class="loading-bar" hidden=move || !is_loading()></div>
        <div class="page" inert=is_loading>
            <For each=move || [shown.get()] key=|(count, _)| *count children=page />
        </div>
    }
}

#[component]
fn ChatNotFound() -> impl IntoView {
    view! { <NotFound title="Chat not found" hint="It has been deleted, or the link is wrong." /> }
}

#[component]
fn OpenChat(snapshot: ChatSnapshot) -> impl IntoView {
    let chat = Chat::open(AppState::current(), snapshot);
    provide_context(ImageSession { id: chat.session.id(), folder: None });
    history::follow(chat);
    follow_address(chat.dock);
    let title = Memo::new(move |_| title_or_default(&chat.setup.attributes.read().title));
    let dock = Dock::new(chat);
    view! {
        <Show when=move || !chat.session.gone.get() fallback=ChatNotFound>
            <PageTitle text=title />
            <Header chat title dock />
            <div class="chat-body">
                <div class="page chat-column" inert=move || chat.dock.sheet_open.get() || chat.dock.maximised.get()>
                    <TranscriptView chat />
                    <Composer chat />
                </div>
                <DockFrame dock />
            </div>
            <UnsavedDialog dock=chat.dock />
            <CompareDialog chat />
            <p class="visually-hidden" aria-live="polite">{move || chat.stream.announcement.get()}</p>
        </Show>
    }
    .into_any()
}
