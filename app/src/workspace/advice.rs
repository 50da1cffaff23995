//! The line above the composer that offers to choose a project, or to trust one.

use leptos::prelude::*;
use skilldock_protocol::{FolderAdvice, calls};

use super::folder::FOLDER_DIALOG;
use crate::parts::part;
use crate::state::Chat;
use crate::storage;
use crate::transport::call;
use crate::ui::{Icon, IconName, PageAction, Query, visible};

part!(static BANNER: Part<(Chat, FolderAdvice)> = |(chat, advice)| banner(chat, advice), in menus);

/// What the person should decide about the project folder, if anything.
#[component]
pub fn FolderBanner(chat: Chat) -> impl IntoView {
    // The server answers for the folder and the agent that it has confirmed.
    let confirmed = Memo::new(move |_| chat.setup.revision());
    let (query, answer) = (Query::new(), RwSignal::new(None));
    Effect::new(move || {
        _ = confirmed.read();
        chat.skills.catalog.track();
        chat.app.permissions_changed.track();
        if chat.session.joined.get() {
            let request = call(calls::LoadFolderAdvice { session_id: chat.session.id() });
            query.run(request, move |advice| answer.set(advice.ok().flatten()));
        }
    });
    let advice = Memo::new(move |_| answer.get());
    (move || advice.get().map(|advice| BANNER.view((chat, advice)))).into_any()
}

fn banner(chat: Chat, advice: FolderAdvice) -> AnyView {
    let key = match &advice {
        FolderAdvice::ChooseProject => "skilldock.dismissed.project".to_owned(),
        FolderAdvice::Trust { project, .. } => format!("skilldock.dismissed.trust.{project}"),
    };
    let is_dismissed = RwSignal::new(storage::read(&key).is_some());
    let dismiss = move |_| {
        storage::write(&key, "1");
        is_dismissed.set(true);
    };
    let (icon, text, action) = match advice {
        FolderAdvice::ChooseProject => {
            let text = "This chat works in an empty folder of its own, and cannot change your files.";
            (IconName::Folder, text.to_owned(), choose_button(chat))
        }
        FolderAdvice::Trust { project, held_back } => {
            let text = format!(
                "{project} brings {}. Until you trust it, its skills are used only when you select them, and other \
                 agents do not get its settings.",
                held_back.join(", ")
            );
            (IconName::Shield, text, trust_button(chat, project))
        }
    };
    view! {
        <div class="callout folder-banner" role="group" aria-label="About this project" hidden=move || is_dismissed.get()>
            <Icon name=icon />
            <p>{visible(&text)}</p>
            {action}
            <button type="button" class="icon-button" aria-label="Dismiss" title="Do not show this again" on:click=dismiss>
                <Icon name=IconName::Close />
            </button>
        </div>
    }
    .into_any()
}

fn choose_button(chat: Chat) -> AnyView {
    let open = RwSignal::new(false);
    let on_close = Callback::new(move |()| open.set(false));
    view! {
        <button type="button" class="button" on:click=move |_| open.set(true)>"Choose a project"</button>
        {move || open.get().then(|| FOLDER_DIALOG.view((chat.setup, on_close)))}
    }
    .into_any()
}

fn trust_button(chat: Chat, folder: String) -> AnyView {
    let saving = PageAction::reporting_to(chat.session.error);
    let trust = move |_| {
        let request = call(calls::Trust { folder: folder.clone().into(), trusted: true, mode: None });
        saving.run("The folder was not trusted.", request, drop);
    };
    view! { <button type="button" class="button" on:click=trust>"Trust this project"</button> }.into_any()
}
