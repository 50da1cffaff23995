//! Saving the selection under a name.

use leptos::ev::{KeyboardEvent, SubmitEvent};
use leptos::html::Input;
use leptos::prelude::*;
use skilldock_protocol::limits::MAX_PRESET_NAME_CHARS;
use skilldock_protocol::{PresetEdit, same_preset_name, tidy_preset_name};

use super::{Drawer, PresetBarState};
use crate::ui::is_composing;

/// The form that names a new preset.
pub(super) fn form(bar: PresetBarState) -> AnyView {
    let (input, name) = (NodeRef::<Input>::new(), RwSignal::new(String::new()));
    Effect::new(move || _ = input.get().map(|input| input.focus()));
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let name = name.get_untracked();
        let is_taken =
            bar.presets.listed.read_untracked().presets.iter().any(|preset| same_preset_name(&preset.name, &name));
        let edit = PresetEdit::Save(bar.presets.draft(name, is_taken));
        if is_taken { bar.asked.set(Some(edit)) } else { bar.send(edit) }
    };
    let cancel = move |event: KeyboardEvent| {
        if event.key() == "Escape" && !is_composing(&event) {
            event.stop_propagation();
            bar.toggle(Drawer::Save);
            bar.menu.focus_search();
        }
    };
    view! {
        <form class="presets-save" on:submit=submit on:keydown=cancel>
            <input
                class="input"
                node_ref=input
                aria-label="Preset name"
                placeholder="Name this selection"
                autocomplete="off"
                maxlength=MAX_PRESET_NAME_CHARS.to_string()
                on:input=move |event| name.set(tidy_preset_name(&event_target_value(&event)))
            />
            <button type="submit" class="button primary" disabled=move || name.read().is_empty()>"Save"</button>
        </form>
    }
    .into_any()
}
