//! The Applets button of the chat header, and its dropdown.

use std::collections::BTreeMap;

use leptos::ev::{KeyboardEvent, MouseEvent};
use leptos::html;
use leptos::prelude::*;
use skilldock_protocol::AppletMeta;
use skilldock_viewmodel::applets::AppletLink;
use skilldock_viewmodel::format;
use skilldock_viewmodel::search::has_every_word;
use web_sys::{Element, HtmlElement};

use super::frame::{list_failure, load_list};
use super::help::opening;
use crate::parts::part;
use crate::state::Chat;
use crate::ui::{HeaderMenu, IconName, MenuButton, MenuSearch, ignored_row, is_composing, select_all};

/// The header's Applets button.
#[component]
pub fn AppletsMenu(chat: Chat) -> impl IntoView {
    let button = Memo::new(move |_| MenuButton {
        icon: IconName::Applets,
        label: "Applets".to_owned(),
        tooltip: "Open git, files, an editor or jobs beside the chat",
        is_active: false,
        warns: matches!(&*chat.dock.applets.read(), Some(Ok(list)) if !list.ignored.is_empty()),
        has_news: false,
        unavailable: None,
    });
    let content = Callback::new(move |close| DROPDOWN.view((chat, close)));
    view! { <HeaderMenu name="Applets" class="applets-menu compact" button open=RwSignal::new(false) content prefetch=|| DROPDOWN.prefetch() /> }
        .into_any()
}

/// A list of links to applets. Each has the project folder as its `path`, unless `given` says otherwise.
pub(super) fn applet_links(chat: Chat, applets: Vec<AppletMeta>, given: &BTreeMap<String, String>) -> AnyView {
    let folder = chat.setup.attributes.read().working_dir.clone();
    let row = |applet: AppletMeta| {
        let mut link = AppletLink::in_folder(&applet, &folder);
        link.params.extend(given.clone());
        view! { <li><a href=link.href()><strong>{applet.name}</strong>" "<span>{applet.description}</span></a></li> }
    };
    view! { <ul class="applet-links">{applets.into_iter().map(row).collect_view()}</ul> }.into_any()
}

part!(static DROPDOWN: Part<(Chat, Callback<()>)> = dropdown, in menus);

fn dropdown((chat, close): (Chat, Callback<()>)) -> AnyView {
    load_list(chat.dock);
    let (input, list) = (NodeRef::<html::Input>::new(), NodeRef::<html::Div>::new());
    let query = RwSignal::new(String::new());
    Effect::new(move || _ = input.get().map(|input| input.focus()));
    let loaded = Memo::new(move |_| chat.dock.applets.get());
    let found = Memo::new(move |_| {
        let query = query.read();
        let mut applets = loaded.get().and_then(Result::ok).unwrap_or_default().applets;
        applets.retain(|applet| {
            has_every_word(&format!("{} {} {}", applet.slug, applet.name, applet.description), &query)
        });
        applets
    });
    let rows = move || match loaded.get() {
        None => opening(),
        Some(Err(cause)) => list_failure(chat.dock, cause),
        Some(Ok(_)) if found.read().is_empty() => {
            view! { <p class="panel-empty">"No applet has these words."</p> }.into_any()
        }
        Some(Ok(all)) => {
            let ignored = all.ignored.into_iter().map(ignored_row).collect::<Vec<_>>();
            (applet_links(chat, found.get(), &BTreeMap::new()), ignored).into_any()
        }
    };
    let on_keydown = move |event: KeyboardEvent| {
        let Some((input, list)) = input.get_untracked().zip(list.get_untracked()) else { return };
        move_focus(&event, &input, &list);
    };
    let on_click = move |event: MouseEvent| {
        if event_target::<Element>(&event).closest("a").is_ok_and(|link| link.is_some()) {
            // The link must still be in the document when the click reaches the window.
            request_animation_frame(move || _ = close.try_run(()));
        }
    };
    view! {
        <MenuSearch count=Signal::derive(move || format::counted(found.read().len(), "applet")) close>
            <input
                type="search"
                node_ref=input
                placeholder="Search applets"
                autocomplete="off"
                autocapitalize="off"
                spellcheck="false"
                aria-label="Search applets"
                on:input=move |event| query.set(event_target_value(&event))
                on:keydown=on_keydown
            />
        </MenuSearch>
        <div class="panels-list" node_ref=list on:keydown=on_keydown on:click=on_click>{rows}</div>
        <p class="panels-footer">
            "To add your own, put its folder in "<code>"applets/"</code>" in the data folder, and start a new chat."
        </p>
    }
    .into_any()
}

/// Arrows go round the search box and the links, and Enter in the box opens the first.
fn move_focus(event: &KeyboardEvent, input: &HtmlElement, list: &Element) {
    let stops: Vec<_> = std::iter::once(input.clone()).chain(select_all(list, "a")).collect();
    let focused = event_target::<HtmlElement>(event);
    let Some(place) = stops.iter().position(|stop| *stop == focused).filter(|_| !is_composing(event)) else { return };
    match event.key().as_str() {
        "ArrowDown" => _ = stops[(place + 1) % stops.len()].focus(),
        "ArrowUp" => _ = stops[(place + stops.len() - 1) % stops.len()].focus(),
        "Home" if place > 0 => _ = stops[1].focus(),
        "End" if place > 0 => _ = stops.last().map(HtmlElement::focus),
        "Enter" if place == 0 => _ = stops.get(1).map(HtmlElement::click),
        _ => return,
    }
    event.prevent_default();
}
