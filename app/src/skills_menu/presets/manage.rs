//! Choosing the agent's default preset, exporting, importing and deleting.

use leptos::prelude::*;
use leptos_router::location::Url;
use serde::de::IgnoredAny;
use skilldock_protocol::PresetEdit;

use super::{PresetBarState, summary};
use crate::transport::{upload, with_read_key};
use crate::ui::{Icon, IconName, file_button, spawn_action, with_param};

/// The saved presets, each with its buttons.
pub(super) fn list(bar: PresetBarState, names: Memo<Vec<String>>) -> AnyView {
    view! {
        <ul class="presets-list" aria-label="Saved presets" hidden=move || names.read().is_empty()>
            {move || names.get().into_iter().map(|name| row(bar, name)).collect_view()}
        </ul>
        <div class="presets-row">{file_button("Import a preset", "button ghost", ".json", Callback::new(move |file| import(bar, file)))}</div>
    }
    .into_any()
}

fn import(bar: PresetBarState, file: web_sys::File) {
    let address = with_param("/api/preset-imports", "agentId", &bar.presets.agent_id());
    let address = with_param(&address, "workingDir", &bar.presets.working_dir());
    bar.error.set(None);
    let request = async move { upload::<IgnoredAny>(&address, &file, |_| true).await };
    spawn_action(bar.error, "Nothing was imported.", request, drop);
}

fn row(bar: PresetBarState, name: String) -> AnyView {
    let (label, delete_label) = (name.clone(), format!("Delete {name}"));
    let export = with_read_key(&format!("/api/presets/{}/export", Url::escape(&name)));
    let (export_label, file_name) = (format!("Export {name}"), format!("{name}.preset.json"));
    let preset = Memo::new(move |_| bar.presets.named(&name).unwrap_or_default());
    let toggle_default = move |_| {
        let preset = preset.get_untracked();
        let name = (!preset.is_default).then_some(preset.name);
        bar.send(PresetEdit::Default { agent_id: bar.presets.agent_id(), name });
    };
    view! {
        <li>
            <p><strong>{label}</strong> <span>{move || summary(&preset.read())}</span></p>
            <button
                type="button"
                class="button preset-chip"
                title="New chats with this agent start with it"
                aria-pressed=move || preset.read().is_default.to_string()
                on:click=toggle_default
            >
                <Icon name=IconName::Check />
                "Default for this agent"
            </button>
            <a class="icon-button" href=export download=file_name aria-label=export_label title="Export"><Icon name=IconName::Download /></a>
            <button
                type="button"
                class="icon-button"
                aria-label=delete_label
                title="Delete"
                on:click=move |_| bar.asked.set(Some(PresetEdit::Delete(preset.get_untracked().name)))
            >
                <Icon name=IconName::Trash />
            </button>
        </li>
    }
    .into_any()
}
