//! What a skill is, what can be done with it, and what it costs.

use futures::FutureExt;
use leptos::prelude::*;
use skilldock_protocol::{Skill, calls};
use skilldock_viewmodel::format;
use skilldock_viewmodel::picker::reference_tokens;

use super::{SkillPageState, tool_label};
use crate::library::label;
use crate::transport::call;
use crate::ui::{Icon, IconName, PageAction, go_to_chat, spawn_action};

/// The skill's name, description and buttons.
pub(super) fn head(state: SkillPageState) -> AnyView {
    let about = move || state.detail.with(|detail| about(&detail.skill, detail.loads));
    let locked = move || {
        let reason = state.detail.read().locked.clone()?;
        Some(view! { <div class="callout"><Icon name=IconName::Info /><p>"Read-only. "{reason}</p></div> })
    };
    view! { <div class="skill-head">{about} {actions(state)}</div> {locked} }.into_any()
}

/// Says at the top that the skill has other copies, whose list is far down.
pub(super) fn other_copies(state: SkillPageState, count: RwSignal<usize>, shows_tests: RwSignal<bool>) -> AnyView {
    let show = move |_| {
        shows_tests.set(false);
        request_animation_frame(|| {
            _ = document().get_element_by_id("copies-title").map(|title| title.scroll_into_view())
        });
    };
    let text = move || {
        let copies =
            if count.get() == 1 { "Another copy is".to_owned() } else { format!("{} other copies are", count.get()) };
        match state.detail.read().skill.disabled {
            true => format!("{copies} still enabled, so chats still get this skill."),
            false => format!("{copies} enabled too. A change here does not reach other copies."),
        }
    };
    let note = move || {
        view! {
            <div class="callout">
                <Icon name=IconName::Copy />
                <p>{text}</p>
                <button type="button" class="button" on:click=show>"Show the copies"</button>
            </div>
        }
    };
    (move || (count.get() > 0).then(note)).into_any()
}

fn about(skill: &Skill, loads: bool) -> AnyView {
    let (tool, location) = (tool_label(&skill.provider), label(skill.location.name()));
    let badges = [
        ("badge danger", (!loads).then_some("Does not load")),
        ("badge warning", skill.disabled.then_some("Disabled")),
        ("badge tool", tool.as_deref()),
        ("badge", Some(location.as_str())),
        ("badge", skill.plugin.as_deref()),
        ("badge", skill.disable_model_invocation.then_some("Only when you send it")),
    ];
    let badges = badges.map(|(class, label)| label.map(|label| view! { <span class=class>{label.to_owned()}</span> }));
    view! {
        <div class="skill-about">
            <div class="skill-name"><h2>{skill.name.clone()}</h2>{Vec::from(badges)}</div>
            <p>{skill.description.clone()}</p>
            <code>{skill.skill_path.clone()}</code>
        </div>
    }
    .into_any()
}

fn actions(state: SkillPageState) -> AnyView {
    let SkillPageState { page, key, detail, error, .. } = state;
    let toggling = PageAction::reporting_to(error);
    let is_disabled = move || detail.read().skill.disabled;
    let toggle = move |_| {
        let request = call(calls::EnableSkill {
            scope: page.scope.get_untracked(),
            key: key.get_value().into(),
            enabled: untrack(is_disabled),
        });
        // A refusal may mean that the skill has changed.
        toggling.run("", request.inspect(move |_| page.changed.notify()), move |_| error.set(None));
    };
    let start_chat = move || {
        let request = call(calls::ChatWithSkill { scope: page.scope.get_untracked(), key: key.get_value().into() });
        spawn_action(error, "", request, |id| go_to_chat(&id));
    };
    let is_locked = move || detail.read().locked.is_some();
    let is_broken = move || !detail.read().loads;
    let is_editing = move || *state.editing.read() == Some(None);
    view! {
        <div class="skill-actions">
            <button
                type="button"
                class="button"
                hidden=move || is_locked() || is_editing()
                on:click=move |_| state.edit(None, None)
            >
                <Icon name=IconName::Pencil />
                "Edit"
            </button>
            <button type="button" class="button" hidden=move || is_locked() || is_broken() on:click=toggle>
                {move || if is_disabled() { "Enable" } else { "Disable" }}
            </button>
            <button
                type="button"
                class="button primary"
                hidden=move || is_disabled() || is_broken()
                on:click=move |_| state.guard.ask(start_chat)
            >
                "Use in a new chat"
            </button>
        </div>
    }
    .into_any()
}

/// The skill's cost in tokens.
pub(super) fn cost(state: SkillPageState) -> AnyView {
    let figure = move |label: &'static str, of: fn(&Skill) -> u32| {
        let tokens = move || format::count(of(&state.detail.read().skill) as usize);
        view! { <div><dt>{label}</dt><dd>{tokens}</dd></div> }.into_any()
    };
    view! {
        <section aria-label="Token cost" hidden=move || !state.detail.read().loads>
            <h3>"Token cost"</h3>
            <dl class="skill-figures">{figure("Listed", reference_tokens)} {figure("Inlined", |skill| skill.tokens)}</dl>
            <p class="skill-quiet">"Estimated, for each request. A listed skill costs the rest once the model reads it."</p>
        </section>
    }
    .into_any()
}
