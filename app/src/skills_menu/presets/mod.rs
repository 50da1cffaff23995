//! The dropdown's row of presets.

mod manage;
mod save;
mod state;

use leptos::prelude::*;
use skilldock_protocol::{PresetChoice, PresetEdit, SkillMode, calls};
use skilldock_viewmodel::format;

pub use self::state::Presets;
use super::state::SkillsMenuState;
use crate::transport::call;
use crate::ui::{ConfirmDialog, Confirmation, ErrorBanner, Icon, IconName, spawn_action};

/// What is unfolded beneath the row.
#[derive(Clone, Copy, PartialEq)]
enum Drawer {
    Closed,
    Save,
    Manage,
}

#[derive(Clone, Copy)]
struct PresetBarState {
    menu: SkillsMenuState,
    presets: Presets,
    drawer: RwSignal<Drawer>,
    /// The replacement or deletion that waits for a yes.
    asked: RwSignal<Option<PresetEdit>>,
    error: RwSignal<Option<String>>,
}

impl PresetBarState {
    fn toggle(self, drawer: Drawer) {
        self.error.set(None);
        self.drawer.update(|open| *open = if *open == drawer { Drawer::Closed } else { drawer });
    }

    /// The list follows by itself, as it does in other tabs.
    fn send(self, edit: PresetEdit) {
        self.error.set(None);
        let (saves, deletes) = (matches!(edit, PresetEdit::Save(_)), matches!(edit, PresetEdit::Delete(_)));
        spawn_action(self.error, "Nothing was changed.", call(calls::EditPresets { edit }), move |()| {
            if saves {
                self.drawer.try_set(Drawer::Closed);
            }
            if (saves || deletes) && !self.drawer.is_disposed() {
                self.menu.focus_search();
            }
        });
    }
}

/// The dropdown's row of presets.
#[component]
pub fn PresetBar(menu: SkillsMenuState, presets: Presets) -> impl IntoView {
    let bar = PresetBarState {
        menu,
        presets,
        drawer: RwSignal::new(Drawer::Closed),
        asked: RwSignal::new(None),
        error: RwSignal::new(None),
    };
    let names: Memo<Vec<String>> =
        Memo::new(move |_| presets.listed.read().presets.iter().map(|preset| preset.name.clone()).collect());
    let is_empty = move || names.with(Vec::is_empty);
    let is_open = move |drawer: Drawer| (bar.drawer.get() == drawer).to_string();
    let drawer = move || match bar.drawer.get() {
        Drawer::Closed => ().into_any(),
        Drawer::Save => untrack(|| save::form(bar)),
        Drawer::Manage => untrack(|| manage::list(bar, names)),
    };
    let row = view! {
        <div class="presets-row">
            <div class="presets-chips">
                {move || names.get().into_iter().map(|name| chip(bar, name)).collect_view()}
                <span class="presets-hint" hidden=move || !is_empty()>"Save a selection to reuse it in one click."</span>
            </div>
            <button
                type="button"
                class="button ghost"
                disabled=move || menu.choices.selection.read().count() == 0
                aria-expanded=move || is_open(Drawer::Save)
                on:click=move |_| bar.toggle(Drawer::Save)
            >
                "Save preset"
            </button>
            <button
                type="button"
                class="icon-button"
                aria-label="Manage presets"
                title="Manage presets"
                aria-expanded=move || is_open(Drawer::Manage)
                on:click=move |_| bar.toggle(Drawer::Manage)
            >
                <Icon name=IconName::Pencil />
            </button>
        </div>
    }
    .into_any();
    view! {
        <div class="presets" role="group" aria-label="Presets">
            {row}
            {drawer}
            {notice(bar)}
            <ErrorBanner message=bar.error />
            {question(bar)}
        </div>
    }
    .into_any()
}

fn chip(bar: PresetBarState, name: String) -> AnyView {
    let label = name.clone();
    let preset = Memo::new(move |_| bar.presets.named(&name).unwrap_or_default());
    view! {
        <button
            type="button"
            class="button preset-chip"
            title=move || summary(&preset.read())
            aria-pressed=move || bar.presets.is_applied(&preset.read()).to_string()
            on:click=move |_| bar.menu.choices.on_change.run(preset.read_untracked().selection.patch())
        >
            <Icon name=IconName::Check />
            <span>{label}</span>
            <small hidden=move || !preset.read().is_default>" default"</small>
        </button>
    }
    .into_any()
}

fn summary(preset: &PresetChoice) -> String {
    let mut parts = vec![format::counted(preset.selection.skill_ids.len() + preset.missing.len(), "skill")];
    if preset.selection.skill_mode == SkillMode::Inline {
        parts.push("inline".to_owned());
    }
    for (count, what) in [(preset.selection.pinned_skill_ids.len(), "pinned"), (preset.missing.len(), "unavailable")] {
        parts.extend((count > 0).then(|| format!("{count} {what}")));
    }
    parts.join(", ")
}

/// Why there are no presets, or which skills the one in force has to do without.
fn notice(bar: PresetBarState) -> AnyView {
    let text = Memo::new(move |_| {
        let listed = bar.presets.listed.read();
        let lacks = |preset: &&PresetChoice| !preset.missing.is_empty() && bar.presets.is_applied(preset);
        listed.problem.clone().or_else(|| {
            let preset = listed.presets.iter().find(lacks)?;
            let ids: Vec<&str> = preset.missing.iter().map(|skill| skill.id()).collect();
            Some(format!(
                "Left out of “{}”, as gone, disabled or beyond this agent's folders: {}.",
                preset.name,
                ids.join(", ")
            ))
        })
    });
    let notice =
        move || text.get().map(|text| view! { <p class="presets-notice" role="alert" tabindex="0">{text}</p> });
    notice.into_any()
}

fn question(bar: PresetBarState) -> AnyView {
    let words = Memo::new(move |_| match bar.asked.get() {
        Some(PresetEdit::Save(draft)) => {
            ("Replace", draft.name, "The current selection takes the place of its skills.")
        }
        Some(PresetEdit::Delete(name)) => ("Delete", name, "Chats keep their skills, and no skill is deleted."),
        _ => ("", String::new(), ""),
    });

    view! {
        <ConfirmDialog
            confirmation=Confirmation::of(bar.asked, move |edit| bar.send(edit))
            title=Signal::derive(move || words.with(|(verb, name, _)| format!("{verb} the preset “{name}”?")))
            verb=Signal::derive(move || words.read().0.to_owned())
        >
            {move || words.read().2}
        </ConfirmDialog>
    }
    .into_any()
}
