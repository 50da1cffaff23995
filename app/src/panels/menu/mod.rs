//! The Panels button of the chat header, and its dropdown: the registry of what the chat can be told.

mod group;
mod keys;

use std::collections::BTreeSet;

use leptos::html;
use leptos::prelude::*;
use skilldock_protocol::{IntentSpec, Panel, PanelManifest, calls};
use skilldock_viewmodel::format;
use skilldock_viewmodel::search::has_every_word;

use crate::parts::part;
use crate::state::Chat;
use crate::transport::call;
use crate::ui::{ConfirmDialog, Confirmation, HeaderMenu, IconName, MenuButton, MenuSearch, ignored_row, spawn_action};
use group::Group;

/// The open dropdown.
#[derive(Clone, Copy)]
struct PanelsMenuState {
    chat: Chat,
    close: Callback<()>,
    input: NodeRef<html::Input>,
    query: RwSignal<String>,
    unfolded: RwSignal<BTreeSet<String>>,
    to_remove: RwSignal<Option<PanelManifest>>,
}

impl PanelsMenuState {
    fn is_searching(self) -> bool {
        !self.query.read().trim().is_empty()
    }

    /// The intents in whose texts every word of the query is found.
    fn matches(self, panel: &PanelManifest) -> Vec<IntentSpec> {
        let query = self.query.read();
        let fits = |intent: &&IntentSpec| {
            let text = [panel.title.as_str(), &intent.name, &intent.description, &intent.examples.join(" ")].join(" ");
            has_every_word(&text, &query)
        };
        panel.intents.iter().filter(fits).cloned().collect()
    }

    fn focus_search(self) {
        _ = self.input.try_get_untracked().flatten().map(|input| input.focus());
    }
}

/// The header's Panels button.
#[component]
pub fn PanelsMenu(chat: Chat) -> impl IntoView {
    let button = Memo::new(move |_| MenuButton {
        icon: IconName::Panels,
        label: "Panels".to_owned(),
        tooltip: "Show panels, and see their commands",
        is_active: false,
        warns: !chat.app.panels.read().ignored.is_empty(),
        has_news: false,
        unavailable: None,
    });
    let unfolded = RwSignal::default();
    let content = Callback::new(move |close| {
        let (input, query, to_remove) = (NodeRef::new(), RwSignal::default(), RwSignal::new(None));
        DROPDOWN.view(PanelsMenuState { chat, close, input, query, unfolded, to_remove })
    });
    view! { <HeaderMenu name="Panels" class="panels-menu compact" button open=RwSignal::new(false) content prefetch=|| DROPDOWN.prefetch() /> }
        .into_any()
}

part!(static DROPDOWN: Part<PanelsMenuState> = dropdown, in menus);

fn dropdown(menu: PanelsMenuState) -> AnyView {
    let app = menu.chat.app;
    Effect::new(move || _ = menu.input.get().map(|input| input.focus()));
    let found = Memo::new(move |_| {
        app.panels.read().panels.iter().map(|panel| menu.matches(&panel.manifest).len()).sum::<usize>()
    });
    let listed = move || {
        let mut panels = app.panels.get().panels;
        panels.retain(|panel| !menu.is_searching() || !menu.matches(&panel.manifest).is_empty());
        panels
    };
    let key = |panel: &Panel| serde_json::to_string(panel).unwrap_or_default();
    let empty_text = move || if app.has_panels() { "No command has these words." } else { "Loading panels…" };
    let list = NodeRef::<html::Div>::new();
    view! {
        <MenuSearch count=Signal::derive(move || format::counted(found.get(), "command")) close=menu.close>
            <input
                type="search"
                node_ref=menu.input
                placeholder="Search commands"
                autocomplete="off"
                autocapitalize="off"
                spellcheck="false"
                aria-label="Search commands"
                on:input=move |event| menu.query.set(event_target_value(&event))
                on:keydown=move |event| keys::in_search(list, &event)
            />
        </MenuSearch>
        <div class="panels-list" node_ref=list on:keydown=move |event| keys::in_list(menu, list, &event)>
            <For each=listed key=key children=move |panel| view! { <Group menu panel /> } />
            <p class="panel-empty" hidden=move || found.get() != 0>{empty_text}</p>
            {move || app.panels.get().ignored.into_iter().map(ignored_row).collect_view()}
        </div>
        <p class="panels-footer">
            "To add your own, put its manifest in "<code>"panels/"</code>" in the data folder."
        </p>
        <RemoveDialog menu />
    }
    .into_any()
}

#[component]
fn RemoveDialog(menu: PanelsMenuState) -> impl IntoView {
    let (panel, error) = (menu.to_remove, menu.chat.app.error);
    let confirmation = Confirmation::of(panel, move |PanelManifest { panel_id, .. }| {
        let request = call(calls::RemovePanel { panel_id: panel_id.into() });
        spawn_action(error, "The panel was not removed.", request, move |()| menu.focus_search());
    });
    view! {
        <ConfirmDialog confirmation title="Remove this panel?" verb="Remove">
            <strong>{move || panel.get().map(|panel| panel.title)}</strong>
            " and its commands will leave every chat, until it is registered again."
        </ConfirmDialog>
    }
    .into_any()
}
