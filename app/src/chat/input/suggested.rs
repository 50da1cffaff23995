//! Skills that fit the draft, in the line under the composer. That line's height is fixed, so nothing moves.

use leptos::prelude::*;
use skilldock_protocol::limits::SUGGESTION_DRAFT_CHARS;
use skilldock_protocol::{InputItem, Skill, all_into, calls};
use skilldock_viewmodel::format;

use super::Field;
use crate::state::{Chat, SetupState};
use crate::transport::call;
use crate::ui::{Icon, IconName, Query, focus};

const TYPING_PAUSE_MS: u32 = 300;

/// A row of buttons for the skills that fit the draft.
#[component]
pub fn SuggestedSkills(chat: Chat, field: Field) -> impl IntoView {
    let matching = RwSignal::new(Vec::<Skill>::new());
    let is_dismissed = RwSignal::new(false);
    // The person has reached for the row since the last edit, so a late answer must not change it.
    let is_held = RwSignal::new(false);
    let shown = Memo::new(move |shown: Option<&Vec<Skill>>| match (shown, is_held.get()) {
        (Some(shown), true) => shown.clone(),
        _ => matching.get(),
    });
    let draft = Memo::new(move |_| {
        let has_skills = chat.setup.offers_skills();
        let text: String = chat.draft.text.read().trim().chars().take(SUGGESTION_DRAFT_CHARS).collect();
        (has_skills && !text.is_empty() && !text.starts_with('/')).then_some(text)
    });
    let version = Memo::new(move |_| chat.skills.catalog.read().as_ref().map(|catalog| catalog.version.clone()));
    let query = Query::new();

    Effect::new(move || {
        _ = version.read();
        query.cancel();
        is_held.set(false);
        let (Some(text), false) = (draft.get(), is_dismissed.get()) else { return matching.set(Vec::new()) };
        let request = async move {
            call(calls::SuggestSkills { session_id: chat.session.id(), draft: text, taken: all_into(taken(chat)) })
                .await
        };
        // Nobody asked for these, so a failure only means that there are none.
        query.run_after(TYPING_PAUSE_MS, request, move |skills| matching.set(skills.unwrap_or_default()));
    });
    Effect::new(move || {
        if draft.read().is_none() {
            is_dismissed.set(false);
        }
    });
    let dismiss = move |_| {
        focus(field);
        is_dismissed.set(true);
    };

    view! {
        <Show when=move || !shown.read().is_empty()>
            <div
                class="suggested"
                role="group"
                aria-label="Skills that fit the draft"
                on:mousedown=|event| event.prevent_default()
                on:pointermove=move |_| is_held.set(true)
                on:pointerleave=move |_| _ = is_held.try_set(false)
                on:focusin=move |_| is_held.set(true)
            >
                <span class="suggested-label" aria-hidden="true">"Suggested"</span>
                <div class="suggested-skills">
                    <For
                        each=move || shown.get()
                        key=|skill| skill.key.clone()
                        children=move |skill| skill_button(chat.setup, skill)
                    />
                </div>
                <button
                    type="button"
                    class="icon-button"
                    aria-label="Dismiss suggestions"
                    title="Dismiss for this message"
                    on:click=dismiss
                >
                    <Icon name=IconName::Close />
                </button>
            </div>
        </Show>
    }
    .into_any()
}

/// Once pressed it keeps its place until the next edit, and a second press undoes the first.
fn skill_button(setup: SetupState, skill: Skill) -> AnyView {
    let title = format!("{}\n~{} tokens when read", skill.description, format::tokens(skill.tokens.into()));
    let (name, skill) = (skill.name.clone(), StoredValue::new(skill));
    let is_selected = move || setup.attributes.read().selects(&skill.read_value());
    let toggle = move |_| setup.toggle_skill(&skill.read_value());
    view! {
        <button
            type="button"
            class="suggested-skill"
            title=title
            aria-pressed=move || is_selected().to_string()
            on:click=toggle
        >
            <Icon name=IconName::Plus />
            <Icon name=IconName::Check />
            <span class="chip-name">{name}</span>
        </button>
    }
    .into_any()
}

/// The skills that are selected, or go with the draft as `$name`.
fn taken(chat: Chat) -> Vec<String> {
    let mut ids = chat.setup.attributes.read_untracked().selected_skill_ids.clone();
    for item in chat.draft.items.get_untracked() {
        if let InputItem::Skill { name, .. } = item {
            ids.push(name);
        }
    }
    ids
}
