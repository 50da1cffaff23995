//! One chat in the list.

use leptos::html;
use leptos::prelude::*;
use leptos_router::hooks::use_location;
use skilldock_protocol::{AttributesPatch, SessionId, SessionSummary};

use crate::server_fns::update_attributes;
use crate::state::AppState;
use crate::ui::{Icon, IconName, TitleInput, spawn_action, title_or_default};

/// Each has a shape of its own, so that colour is not needed to tell them apart.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Waiting,
    Running,
    Unread,
}

impl Mark {
    fn of(session: &SessionSummary, is_in_sight: bool) -> Option<Self> {
        match session {
            SessionSummary { waiting: true, .. } => Some(Self::Waiting),
            SessionSummary { running: true, .. } => Some(Self::Running),
            SessionSummary { unread: true, .. } if !is_in_sight => Some(Self::Unread),
            _ => None,
        }
    }

    fn view(self) -> AnyView {
        let (label, shape) = match self {
            Self::Waiting => ("Needs approval", view! { <Icon name=IconName::Warning /> }.into_any()),
            Self::Running => ("Answering", view! { <span class="spinner"></span> }.into_any()),
            Self::Unread => ("Unread", view! { <span class="unread-dot"></span> }.into_any()),
        };
        view! { <span class="session-mark" role="img" aria-label=label title=label>{shape}</span> }.into_any()
    }
}

/// One chat in the list, with Pin, Rename and Delete.
#[component]
pub fn SessionRow(id: SessionId, to_delete: RwSignal<Option<SessionSummary>>) -> impl IntoView {
    let AppState { ready, visible, sessions, sheet_open, error, .. } = AppState::current();
    let href = format!("/chat/{id}");
    let path = use_location().pathname;
    let is_open = Memo::new({
        let href = href.clone();
        move |_| *path.read() == href
    });
    let session = Memo::new(move |_| sessions.read().iter().find(|session| session.session_id == id).cloned());
    let title = move || session.read().as_ref().map(|session| title_or_default(&session.title)).unwrap_or_default();
    let mark = Memo::new(move |_| Mark::of(session.read().as_ref()?, is_open.get() && visible.get()));

    let renaming = RwSignal::new(false);
    let rename_button = NodeRef::<html::Button>::new();
    let on_done = Callback::new(move |title: Option<String>| {
        renaming.set(false);
        let (Some(session), Some(_)) = (session.get_untracked(), &title) else { return };
        let request = update_attributes(session.session_id, AttributesPatch { title, ..Default::default() });
        spawn_action(error, "The chat was not renamed.", request, |_| {});
    });
    let is_pinned = move || session.read().as_ref().is_some_and(|session| session.pinned);
    let pin_verb = move || if is_pinned() { "Unpin" } else { "Pin" };
    let toggle_pin = move |_| {
        let Some(SessionSummary { session_id, pinned, .. }) = session.get_untracked() else { return };
        let request = update_attributes(session_id, AttributesPatch { pinned: Some(!pinned), ..Default::default() });
        spawn_action(error, "The pin was not changed.", request, |_| {});
    };

    view! {
        <li class="session">
            {move || renaming.get().then(|| view! { <TitleInput title=untrack(title) on_done opener=rename_button /> })}
            <a
                href=href
                title=title
                hidden=move || renaming.get()
                aria-current=move || is_open.get().then_some("page")
                on:click=move |_| sheet_open.set(false)
            >
                <span class="session-title">{title}</span>
                {move || mark.get().map(Mark::view)}
            </a>
            <span class="session-actions" hidden=move || renaming.get()>
                <button
                    type="button"
                    class="icon-button"
                    title=pin_verb
                    aria-label=move || format!("{} {}", pin_verb(), title())
                    disabled=move || !ready.get()
                    on:click=toggle_pin
                >
                    <Icon name=IconName::Pin />
                </button>
                <button
                    node_ref=rename_button
                    type="button"
                    class="icon-button"
                    title="Rename"
                    aria-label=move || format!("Rename {}", title())
                    disabled=move || !ready.get()
                    on:click=move |_| renaming.set(true)
                >
                    <Icon name=IconName::Pencil />
                </button>
                <button
                    type="button"
                    class="icon-button"
                    title="Delete"
                    aria-label=move || format!("Delete {}", title())
                    disabled=move || !ready.get()
                    on:click=move |_| to_delete.set(session.get())
                >
                    <Icon name=IconName::Trash />
                </button>
            </span>
        </li>
    }
}
