//! The open dropdown: search box, list, problems and totals.

use std::sync::Arc;

use gloo_timers::callback::Timeout;
use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use leptos::task::spawn_local;
use skilldock_viewmodel::format;

use super::auto::AutoSwitch;
use super::changes::ChangedSkills;
use super::footer::Footer;
use super::keys::{Focus, on_keydown};
use super::list::{LIST_ID, List};
use super::notices::{Empty, Problems};
use super::presets::{PresetBar, Presets};
use super::state::{SkillChoices, SkillsMenuState};
use crate::ui::MenuSearch;

const DEBOUNCE_MS: u32 = 60;
/// Few enough that a key pressed meanwhile is not kept waiting.
const SKILLS_INDEXED_AT_ONCE: usize = 500;

/// The open dropdown.
#[component]
pub fn Popover(
    choices: SkillChoices,
    presets: Presets,
    context_tokens: Signal<Option<u32>>,
    close: Callback<()>,
) -> impl IntoView {
    let menu = SkillsMenuState::new(choices);
    let has_rows = Memo::new(move |_| choices.loaded.get() && menu.listing.get().row_count() > 0);
    // Dropping a timeout cancels it: when the next key replaces it, and when the dropdown closes.
    let debounce = StoredValue::new_local(None);
    Effect::new(move || _ = menu.input.get().map(|input| input.focus()));
    Effect::new(move || {
        let picker = Arc::downgrade(&choices.picker.get());
        spawn_local(async move {
            while picker.upgrade().is_some_and(|picker| picker.prepare(SKILLS_INDEXED_AT_ONCE)) {
                TimeoutFuture::new(0).await;
            }
        });
    });

    let result_count = move || {
        let count = menu.listing.get().skill_count();
        let noun = if menu.search.get().1.is_blank() { "skill" } else { "result" };
        if choices.loaded.get() { format::counted(count, noun) } else { String::new() }
    };

    view! {
        <AutoSwitch choices />
        <PresetBar menu presets />
        <MenuSearch count=Signal::derive(result_count) close>
            <input
                type="search"
                node_ref=menu.input
                placeholder="Search skills"
                autocomplete="off"
                autocapitalize="off"
                spellcheck="false"
                aria-label="Search skills"
                aria-describedby="skills-keys"
                aria-controls=move || has_rows.get().then_some(LIST_ID)
                aria-activedescendant=move || menu.active_element_id().filter(|_| has_rows.get())
                on:input=move |_| debounce.set_value(Some(Timeout::new(DEBOUNCE_MS, move || menu.apply_query())))
                on:keydown=move |event| on_keydown(menu, &event, Focus::Search)
            />
        </MenuSearch>
        {move || if has_rows.get() { view! { <List menu /> }.into_any() } else { view! { <Empty menu /> }.into_any() }}
        <ChangedSkills changes=choices.changes />
        <Problems choices />
        <Footer menu context_tokens />
    }
    .into_any()
}
