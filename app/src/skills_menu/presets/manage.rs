//! Choosing the agent's default preset, and deleting.

use leptos::prelude::*;
use skilldock_protocol::PresetEdit;

use super::{PresetBarState, summary};
use crate::ui::{Icon, IconName};

/// The saved presets, each with its buttons.
pub(super) fn list(bar: PresetBarState, names: Memo<Vec<String>>) -> AnyView {
    view! {
        <ul class="presets-list" aria-label="Saved presets" hidden=move || names.read().is_empty()>
            {move || names.get().into_iter().map(|name| row(bar, name)).collect_view()}
        </ul>
    }
    .into_any()
}

fn row(bar: PresetBarState, name: String) -> AnyView {
    let (label, delete_label) = (name.clone(), format!("Delete {name}"));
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
