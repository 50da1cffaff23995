//! The switch between Auto and exactly the selection.

use leptos::prelude::*;
use skilldock_protocol::AttributesPatch;

use super::state::SkillChoices;

/// The row at the top of the dropdown.
#[component]
pub fn AutoSwitch(choices: SkillChoices) -> impl IntoView {
    let switch = move |_| {
        let auto_skills = Some(!choices.auto.get_untracked());
        choices.on_change.run(AttributesPatch { auto_skills, ..AttributesPatch::default() });
    };
    let hint = move || match choices.auto.get() {
        true => "The model may use any skill. Tick some to narrow it to those.",
        false => "Off: the model has only the skills that you tick.",
    };
    view! {
        <div class="skills-auto">
            <button
                type="button"
                role="switch"
                aria-checked=move || choices.auto.get().to_string()
                aria-describedby="skills-auto-hint"
                on:click=switch
            >
                <span aria-hidden="true"></span>
                "Auto"
            </button>
            <span id="skills-auto-hint">{hint}</span>
        </div>
    }
    .into_any()
}
