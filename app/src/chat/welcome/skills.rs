//! The skills and presets with which an empty chat can start.

use leptos::prelude::*;
use skilldock_protocol::{PresetChoice, Skill, SkillLocation, calls, skill_label};

use crate::state::{AppState, SetupState, SkillsState};
use crate::transport::call;
use crate::ui::{Icon, IconName, Query, use_query};

const LISTED_SKILLS: usize = 5;

/// Those that were last used, then the person's other skills, then the starters.
fn suggestions(skills: SkillsState, recent_paths: &[String]) -> Vec<Skill> {
    let catalog = skills.catalog.read();
    let skills = catalog.iter().flat_map(|catalog| &catalog.skills).filter(|it| !it.disabled && !it.untrusted);
    let recent = recent_paths.iter().filter_map(|path| skills.clone().find(|skill| skill.skill_path == *path));
    let others = skills.clone().filter(|skill| !recent_paths.contains(&skill.skill_path) && !skill.command);
    let of_kind = |is_starter| others.clone().filter(move |it| (it.location == SkillLocation::Starter) == is_starter);
    recent.chain(of_kind(false)).chain(of_kind(true)).take(LISTED_SKILLS).cloned().collect()
}

fn preset_buttons(setup: SetupState, skills: SkillsState) -> AnyView {
    let (app, presets, query) = (AppState::current(), RwSignal::new(Vec::new()), Query::new());
    let scope = Memo::new(move |_| setup.attributes.with(|it| (it.agent_id.clone(), it.working_dir.clone())));
    Effect::new(move || {
        app.presets_changed.track();
        let (agent_id, working_dir) = scope.get();
        if skills.catalog.read().is_some() {
            // The Skills menu says why there are none.
            let request = call(calls::LoadPresets { agent_id: agent_id.into(), working_dir: working_dir.into() });
            query.run(request, move |answer| presets.set(answer.unwrap_or_default().presets));
        }
    });
    let selection = Memo::new(move |_| skills.picker.get().selection(&setup.attributes.read()));
    let button = move |preset: PresetChoice| {
        let (name, patch) = (preset.name.clone(), preset.selection.patch());
        let is_applied = move || {
            let mode = (!setup.is_builtin.get()).then(|| setup.attributes.read().skill_mode);
            selection.read().is_preset(&preset, mode).to_string()
        };
        view! {
            <button type="button" class="button" aria-pressed=is_applied on:click=move |_| setup.change(patch.clone())>
                <Icon name=IconName::Library />
                <span>{name}</span>
            </button>
        }
    };
    let group = move || {
        let buttons: Vec<_> = presets.get().into_iter().take(LISTED_SKILLS).map(button).collect();
        (!buttons.is_empty()).then(|| view! { <div class="skill-chips preset-chips" role="group" aria-label="Start with a preset">"Presets"{buttons}</div> })
    };
    group.into_any()
}

#[component]
fn Chip(setup: SetupState, skill: Skill, chips_used: RwSignal<bool>) -> impl IntoView {
    let (name, description, skill) = (skill.name.clone(), skill.description.clone(), StoredValue::new(skill));
    let selected = Memo::new(move |_| setup.attributes.read().selects(&skill.read_value()));
    let toggle = move |_| {
        chips_used.set(true);
        setup.toggle_skill(&skill.read_value());
    };
    view! {
        <button
            type="button"
            class="button"
            title=description
            aria-pressed=move || selected.get().to_string()
            on:click=toggle
        >
            {move || view! { <Icon name=if selected.get() { IconName::Check } else { IconName::Plus } /> }}
            <span>{name}</span>
        </button>
    }
}

/// The name and description of a selected skill, as far as they are known.
fn describe(skills: SkillsState, id: &str) -> (String, String) {
    let is_it = |skill: &&Skill| skill.is_named_by(id);
    let found = match &*skills.catalog.read() {
        Some(catalog) => catalog.skills.iter().chain(&catalog.shadowed).find(is_it).cloned(),
        None => skills.first_selected.read_value().iter().find(is_it).cloned(),
    };
    found.map_or_else(
        || (skill_label(id).to_owned(), "Missing. The Skills menu says why.".to_owned()),
        |skill| (skill.name, skill.description),
    )
}

/// The selected skills or a few to select, and the presets.
#[component]
pub fn StartingSkills(setup: SetupState, skills: SkillsState) -> impl IntoView {
    let ready = AppState::current().ready;
    let count = move || setup.attributes.read().selected_skill_ids.len();
    let unavailable = move || match &*setup.agent.read() {
        Some(agent) => agent.skills_unavailable.clone(),
        None => Some("This chat's agent is no longer set up. Choose another above.".to_owned()),
    };
    let hint = move || {
        unavailable().unwrap_or_else(|| match count() {
            _ if setup.attributes.read().auto_skills => {
                "The model finds the skills that it needs, and each answer says which it used. Or select some."
                    .to_owned()
            }
            0 => "Select the skills that this chat may use. Each answer says which of them the model read.".to_owned(),
            1 => "One skill goes with every message in this chat.".to_owned(),
            count => format!("{count} skills go with every message in this chat."),
        })
    };
    let rows = move || {
        let row = |(name, description): (String, String)| view! { <li><strong>{name}</strong><span>{description}</span></li> };
        let attributes = setup.attributes.read();
        attributes.selected_skill_ids.iter().take(LISTED_SKILLS).map(|id| row(describe(skills, id))).collect_view()
    };
    let more = move || {
        (count() > LISTED_SKILLS)
            .then(|| view! { <li><span>{format!("and {} more", count() - LISTED_SKILLS)}</span></li> })
    };
    let recent = use_query(Trigger::new(), || call(calls::RecentSkills {}));
    let suggested = Memo::new(move |_| {
        recent.get().map(|paths| suggestions(skills, &paths.unwrap_or_default())).unwrap_or_default()
    });
    // Once used, the chips stay for as long as they can show the whole selection.
    let chips_used = RwSignal::new(false);
    let shows_chips = move || {
        let is_suggested = |id: &String| chips_used.get() && suggested.read().iter().any(|skill| skill.is_named_by(id));
        let has_none = skills.catalog.read().is_some() && recent.read().is_some() && suggested.read().is_empty();
        !has_none && setup.attributes.read().selected_skill_ids.iter().all(is_suggested)
    };
    let chips =
        move || suggested.get().into_iter().map(|skill| view! { <Chip setup skill chips_used /> }).collect_view();
    let list = move || view! { <ul class="selected-skills" hidden=move || count() == 0>{rows} {more}</ul> };
    view! {
        <p>{hint}</p>
        <Show when=move || unavailable().is_none()>
            <Show when=shows_chips fallback=list>
                <div class="skill-chips" role="group" aria-label="Suggested skills">{chips}</div>
            </Show>
            {preset_buttons(setup, skills)}
            <button
                type="button"
                class="button"
                disabled=move || !ready.get()
                on:click=move |_| skills.menu_open.set(true)
            >
                <Icon name=IconName::Sparkles />
                {move || if count() == 0 { "Select skills" } else { "Change skills" }}
            </button>
        </Show>
    }
}
