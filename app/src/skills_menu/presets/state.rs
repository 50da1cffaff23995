//! The presets as this chat can use them, kept current while the dropdown is closed too.

use leptos::prelude::*;
use skilldock_protocol::{Attributes, PresetChoice, PresetChoices, PresetDraft, calls};

use crate::skills_menu::state::SkillChoices;
use crate::state::AppState;
use crate::transport::call;
use crate::ui::Query;

/// The presets as one chat can use them.
#[derive(Clone, Copy)]
pub struct Presets {
    pub listed: Memo<PresetChoices>,
    attributes: Signal<Attributes>,
    choices: SkillChoices,
}

impl Presets {
    pub fn follow(attributes: Signal<Attributes>, choices: SkillChoices, open: RwSignal<bool>) -> Self {
        let app = AppState::current();
        let scope = Memo::new(move |_| attributes.with(|chat| (chat.agent_id.clone(), chat.working_dir.clone())));
        let (loaded, query) = (RwSignal::new(PresetChoices::default()), Query::new());
        // The file may have been edited by hand, so each opening reads it again.
        let openings = Memo::new(move |last: Option<&u32>| last.copied().unwrap_or(0) + u32::from(open.get()));
        Effect::new(move || {
            app.presets_changed.track();
            choices.picker.track();
            _ = openings.read();
            let (agent_id, working_dir) = scope.get();
            query.cancel();
            if !choices.loaded.get() || app.reconnecting.get() {
                return;
            }
            let request = call(calls::LoadPresets { agent_id: agent_id.into(), working_dir: working_dir.into() });
            query.run(request, move |answer| {
                loaded.set(answer.unwrap_or_else(|error| PresetChoices {
                    presets: Vec::new(),
                    problem: Some(format!("The presets could not be loaded. {error}")),
                }));
            });
        });
        Self { listed: Memo::new(move |_| loaded.get()), attributes, choices }
    }

    pub(super) fn named(self, name: &str) -> Option<PresetChoice> {
        self.listed.read().presets.iter().find(|preset| preset.name == name).cloned()
    }

    pub(super) fn is_applied(self, preset: &PresetChoice) -> bool {
        let mode = (!self.choices.always_inline.get()).then(|| self.attributes.read().skill_mode);
        self.choices.selection.read().is_preset(preset, mode)
    }

    pub(super) fn agent_id(self) -> String {
        self.attributes.read_untracked().agent_id.clone()
    }

    pub(super) fn working_dir(self) -> String {
        self.attributes.read_untracked().working_dir.clone()
    }

    pub(super) fn draft(self, name: String, replace: bool) -> PresetDraft {
        let chat = self.attributes.get_untracked();
        PresetDraft {
            name,
            selection: chat.selection(),
            agent_id: Some(chat.agent_id.into()),
            working_dir: Some(chat.working_dir.into()),
            replace,
        }
    }
}
