//! One panel in the dropdown: a row that unfolds into its intents.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use skilldock_protocol::{CORE_PANEL_ID, IntentPermission, IntentSpec, Panel, PanelManifest, PanelSource};
use skilldock_viewmodel::format;

use super::PanelsMenuState;
use crate::panels::examples::example_buttons;
use crate::ui::{Icon, IconName};

/// One panel's row in the dropdown.
#[component]
pub(super) fn Group(menu: PanelsMenuState, panel: Panel) -> impl IntoView {
    let Panel { manifest, source } = panel;
    let title = manifest.title.clone();
    let controls = controls(menu, &manifest, source);
    let id = StoredValue::new(manifest.panel_id.clone());
    let manifest = StoredValue::new(manifest);
    let intents = Memo::new(move |_| menu.matches(&manifest.read_value()));
    // A search unfolds what it finds, and leaves the folds as they were for afterwards.
    let is_open = RwSignal::new(false);
    Effect::new(move || is_open.set(menu.is_searching() || menu.unfolded.read_untracked().contains(&*id.read_value())));
    let set_open = move |open: bool| {
        is_open.set(open);
        let mut unfolded = menu.unfolded.write();
        _ = if open { unfolded.insert(id.get_value()) } else { unfolded.remove(&*id.read_value()) };
    };
    let on_keydown = move |event: KeyboardEvent| match event.key().as_str() {
        "ArrowRight" => set_open(true),
        "ArrowLeft" => set_open(false),
        _ => {}
    };
    let rows = move || {
        let rows = intents.get().into_iter().map(|intent| intent_row(menu, &manifest.read_value(), intent));
        view! { <ul class="panels-intents">{rows.collect_view()}</ul> }.into_any()
    };
    let label = title.clone();
    view! {
        <div class="panels-group" role="group" aria-label=label>
            <div class="panels-row">
                <button
                    type="button"
                    class="panels-fold"
                    aria-expanded=move || is_open.get().to_string()
                    on:click=move |_| set_open(!is_open.get())
                    on:keydown=on_keydown
                >
                    <Icon name=IconName::ChevronRight />
                    <strong>{title}</strong>
                    " "
                    <span>{move || format::counted(intents.read().len(), "command")}</span>
                </button>
                {controls}
            </div>
            {move || is_open.get().then(rows)}
        </div>
    }
    .into_any()
}

fn controls(menu: PanelsMenuState, manifest: &PanelManifest, source: PanelSource) -> AnyView {
    if manifest.panel_id == CORE_PANEL_ID {
        return view! { <span class="panels-always">"Always on"</span> }.into_any();
    }
    let (chat, id) = (menu.chat, StoredValue::new(manifest.panel_id.clone()));
    let is_shown = move || chat.setup.attributes.read().visible_panel_ids.contains(&id.read_value());
    let (show_label, remove_label) = (format!("Show {}", manifest.title), format!("Remove {}", manifest.title));
    let remove = (source == PanelSource::Registered).then(|| {
        let ask = move |_| menu.to_remove.set(chat.app.manifest(&id.read_value()));
        view! {
            <button type="button" class="icon-button" aria-label=remove_label title="Remove" on:click=ask>
                <Icon name=IconName::Trash />
            </button>
        }
    });
    view! {
        {remove}
        <button
            type="button"
            class="switch"
            role="switch"
            aria-label=show_label
            title="Show in the dock"
            aria-checked=move || is_shown().to_string()
            on:click=move |_| if is_shown() { chat.hide_panel(id.get_value()) } else { chat.show_panel(id.get_value()) }
        ></button>
    }
    .into_any()
}

fn intent_row(menu: PanelsMenuState, panel: &PanelManifest, intent: IntentSpec) -> AnyView {
    let examples = example_buttons(menu.chat.outbox, panel, &intent, menu.close);
    let writes = intent.permission == IntentPermission::Write;
    view! {
        <li>
            <p title=intent.name>{intent.description}</p>
            <span class="badge" class:warning=writes>{if writes { "write" } else { "read" }}</span>
            <div class="panel-examples">{examples}</div>
        </li>
    }
    .into_any()
}
