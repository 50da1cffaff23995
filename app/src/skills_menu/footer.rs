//! What applies to the whole selection: its mode, its cost and Clear.

use leptos::prelude::*;
use skilldock_protocol::{AttributesPatch, SkillMode};
use skilldock_viewmodel::format;

use super::state::SkillsMenuState;

/// The share of the context, in per cent, past which little is left for the conversation.
const CROWDED_PERCENT: u64 = 50;

/// The selection's count, cost and mode.
#[component]
pub fn Footer(menu: SkillsMenuState, context_tokens: Signal<Option<u32>>) -> impl IntoView {
    let choices = menu.choices;
    let count = Memo::new(move |_| choices.selection.read().count());
    let tokens = Memo::new(move |_| choices.selection.read().tokens());
    let context = move || context_tokens.get().filter(|&size| size > 0).map(u64::from);
    let percent = Memo::new(move |_| context().map(|size| (tokens.get() * 100).div_ceil(size)));
    let past = move |limit: u64| percent.get().is_some_and(|percent| percent > limit);
    let total = move || {
        let about = if tokens.get() == 0 { "" } else { "~" };
        let limit = context().map(|size| format!(" of {}", format::tokens(size))).unwrap_or_default();
        let verdict = if past(100) { ": too many" } else { "" };
        format!("{about}{}{limit} tokens{verdict}", format::tokens(tokens.get()))
    };
    let set_mode = move |event| {
        let mode = if event_target_checked(&event) { SkillMode::Inline } else { SkillMode::Reference };
        choices.on_change.run(AttributesPatch { skill_mode: Some(mode), ..AttributesPatch::default() });
    };
    let clear = move |_| {
        let patch = choices.selection.read_untracked().clear();
        choices.on_change.run(patch);
        menu.selected_only.set(false);
        // The button is about to be disabled, which would drop the focus.
        menu.focus_search();
    };

    view! {
        <div class="skills-footer">
            <div class="skills-summary">
                <button
                    type="button"
                    class="button ghost skills-selected"
                    title="Show only the selected skills"
                    disabled=move || count.get() == 0 && !menu.selected_only.get()
                    aria-pressed=move || menu.selected_only.get().to_string()
                    on:click=move |_| {
                        menu.selected_only.update(|only| *only = !*only);
                        menu.go_to_start();
                        menu.focus_search();
                    }
                >
                    {move || format!("{} selected", format::count(count.get()))}
                </button>
                <button type="button" class="button ghost" disabled=move || count.get() == 0 on:click=clear>
                    "Clear"
                </button>
                <span
                    class="skills-total"
                    class:is-crowded=move || past(CROWDED_PERCENT)
                    class:is-over=move || past(100)
                    title="An estimate of what the selection adds to each request"
                    aria-live="polite"
                    hidden=move || !choices.loaded.get()
                >
                    {total}
                    <span class="skills-meter" hidden=move || percent.get().is_none()>
                        <span style:width=move || format!("{}%", percent.get().unwrap_or(0).min(100))></span>
                    </span>
                </span>
            </div>
            <div class="skills-mode">
                <label>
                    <input
                        type="checkbox"
                        aria-describedby="skills-mode-hint"
                        disabled=move || choices.always_inline.get()
                        prop:checked=move || choices.inline.get()
                        on:change=set_mode
                    />
                    "Inline"
                </label>
                <span id="skills-mode-hint">
                    {move || {
                        if choices.always_inline.get() {
                            "The built-in model always gets the full text."
                        } else if choices.inline.get() {
                            "Each skill's full text goes into the prompt."
                        } else {
                            "Off: the model reads a skill when it needs it."
                        }
                    }}
                </span>
            </div>
            <p id="skills-keys" class="skills-keys">
                {[("↑ ↓", "move"), ("← →", "fold"), ("Enter", "select"), ("Shift+Enter", "pin"), ("Esc", "close")]
                    .map(|(key, action)| view! { <span><kbd>{key}</kbd> " " {action} " "</span> })}
            </p>
        </div>
    }
}
