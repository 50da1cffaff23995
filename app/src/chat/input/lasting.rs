//! The skills that stay in the conversation, as chips above the composer.

use leptos::prelude::*;
use skilldock_protocol::{AttributesPatch, SkillReceipt, lasting_uses, skill_label};

use super::Field;
use super::chips::remove_button;
use crate::state::Chat;
use crate::ui::{Icon, IconName, focus};

/// A chip for each skill that was invoked or read, with a button that takes it out.
#[component]
pub fn LastingSkills(chat: Chat, field: Field) -> impl IntoView {
    let ids = Memo::new(move |_| {
        let (transcript, attributes) = (chat.stream.transcript.read(), chat.setup.attributes.read());
        let is_selected = |used: &SkillReceipt| {
            attributes.selected_skill_ids.iter().any(|entry| skill_label(entry) == skill_label(&used.id))
        };
        let mut ids: Vec<String> = Vec::new();
        for (_, used) in lasting_uses(&transcript.turns, &attributes, is_selected) {
            if !ids.contains(&used.id) {
                ids.push(used.id.clone());
            }
        }
        ids
    });
    let chip = move |id: String| {
        let name = skill_label(&id).to_owned();
        let dismiss = move || {
            chat.setup
                .change(AttributesPatch { dismiss_skill_ids: vec![id.clone().into()], ..AttributesPatch::default() });
            focus(field);
        };
        let button = remove_button(&format!("{name} from the conversation"), Box::new(dismiss));
        view! {
            <li class="chip" title="The model has this skill's text until you remove it">
                <Icon name=IconName::Sparkles />
                <span class="chip-name">{name}</span>
                {button}
            </li>
        }
        .into_any()
    };
    let list = move || {
        let chips: Vec<AnyView> = ids.get().into_iter().map(chip).collect();
        (!chips.is_empty()).then(|| view! { <ul class="chips lasting-skills" aria-label="Skills in use">{chips}</ul> })
    };
    list.into_any()
}
