//! Items as chips, and images as thumbnails.

use leptos::prelude::*;
use skilldock_protocol::{InputItem, SessionId};

use super::{Field, Uploads};
use crate::state::DraftState;
use crate::ui::{Icon, IconName, focus};

/// The items of a message that has been sent. Without any, it shows nothing.
#[component]
pub fn MessageItems(session_id: SessionId, items: Vec<InputItem>) -> impl IntoView {
    let chips: Vec<AnyView> = items.iter().map(|item| chip(&session_id, item, None)).collect();
    (!chips.is_empty()).then(|| view! { <ul class="chips message-items" aria-label="Included">{chips}</ul> }).into_any()
}

/// The chips of a draft's items and uploads.
#[component]
pub fn DraftItems(draft: DraftState, uploads: Uploads, field: Field) -> impl IntoView {
    let draft_chip = move |item: InputItem| {
        let removed = item.clone();
        let remove = move || {
            // The server would attach a path that still has its @.
            if let InputItem::File { path: Some(path), .. } = &removed {
                let text = draft.text.get_untracked();
                draft.set_text(
                    text.replace(&format!("@{path}"), path).replace(&format!("@\"{path}"), &format!("\"{path}")),
                );
            }
            draft.set_items(draft.items.get_untracked().into_iter().filter(|item| *item != removed).collect());
            focus(field);
        };
        chip(&draft.session.id(), &item, Some(Box::new(remove)))
    };
    let upload_chip = move |(number, name): (u32, String)| {
        let cancel = move || {
            uploads.cancel(number);
            focus(field);
        };
        let button = remove_button(&name, Box::new(cancel));
        let percent = move || Some(uploads.progress.get()).filter(|(sent, _)| *sent == number).map_or(0, |it| it.1);
        view! {
            <li class="chip">
                <progress max="100" value=move || percent().to_string() aria-label=format!("Uploading {name}")></progress>
                <span class="chip-name">{name.clone()}</span>
                {button}
            </li>
        }
        .into_any()
    };
    let chips = move || {
        let items = draft.items.get().into_iter().map(draft_chip);
        let chips: Vec<AnyView> = items.chain(uploads.under_way.get().into_iter().map(upload_chip)).collect();
        (!chips.is_empty()).then(|| view! { <ul class="chips" aria-label="To send">{chips}</ul> })
    };
    chips.into_any()
}

type Remove = Box<dyn Fn()>;

pub(super) fn remove_button(name: &str, remove: Remove) -> AnyView {
    let label = format!("Remove {name}");
    view! {
        <button type="button" class="chip-remove" aria-label=label on:click=move |_| remove()>
            <Icon name=IconName::Close />
        </button>
    }
    .into_any()
}

fn chip(session_id: &SessionId, item: &InputItem, remove: Option<Remove>) -> AnyView {
    let (class, icon, path) = match item {
        InputItem::Skill { path, .. } => ("chip skill", IconName::Sparkles, path.as_deref()),
        InputItem::File { path, .. } => ("chip", IconName::File, path.as_deref()),
        InputItem::Image { .. } => ("chip", IconName::Image, None),
    };
    let name = if item.name().is_empty() { path.unwrap_or_default() } else { item.name() }.to_owned();
    let title = path.unwrap_or(&name).to_owned();
    let button = remove.map(|remove| remove_button(&name, remove));
    let address = item.digest().map(|digest| format!("/api/sessions/{session_id}/contents/{digest}"));
    let name = match (item, address) {
        (InputItem::Image { .. }, Some(address)) => {
            let href = address.clone();
            return view! {
                <li class="chip thumbnail" title=title>
                    <a href=href target="_blank"><img src=address alt=name /></a>
                    {button}
                </li>
            }
            .into_any();
        }
        (InputItem::File { path: Some(_), .. }, Some(address)) => {
            view! { <a class="chip-name" href=address target="_blank">{name}</a> }.into_any()
        }
        (_, Some(address)) => {
            view! { <a class="chip-name" href=address download=name.clone() target="_blank">{name.clone()}</a> }
                .into_any()
        }
        (_, None) => view! { <span class="chip-name">{name}</span> }.into_any(),
    };
    view! { <li class=class title=title><Icon name=icon />{name}{button}</li> }.into_any()
}
