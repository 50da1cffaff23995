//! What a chat shows before its first message.

use leptos::prelude::*;
use skilldock_protocol::{AttributesPatch, Skill, SkillLocation, calls, copy_of, skill_label};

use super::builtin_note::{BUILTIN_CAVEAT, StrongerModelLink};
use super::programs::AgentShortcuts;
use crate::builtin::BuiltinModels;
use crate::state::{AppState, Chat, SetupState, SkillsState};
use crate::transport::call;
use crate::ui::{Icon, IconName, Query};

const LISTED_SKILLS: usize = 5;
const CHATS_OF_A_NEWCOMER: usize = 3;

/// What an empty chat shows.
#[component]
pub fn Welcome(chat: Chat) -> impl IntoView {
    let has_agents = Memo::new(move |_| !chat.app.agents.read().is_empty());
    let content = move || match (has_agents.get(), chat.setup.awaits_model.get()) {
        (false, _) => view! {
            <h2>"Add an agent to start"</h2>
            <p>"An agent says which model answers, and which skills it may use."</p>
            <a class="button primary" href="/settings/new">"Connect a model"</a>
        }
        .into_any(),
        (true, true) => view! {
            <h2>"Choose a model to start"</h2>
            <p>{BUILTIN_CAVEAT} <StrongerModelLink /></p>
            <BuiltinModels />
        }
        .into_any(),
        (true, false) => view! {
            <h2>"What are we working on?"</h2>
            <AttachedSkills setup=chat.setup skills=chat.skills />
        }
        .into_any(),
    };
    view! {
        <div class="empty-state">
            <span class="empty-state-mark">
                <Icon name=IconName::Sparkles />
            </span>
            {content}
            <AgentShortcuts setup=chat.setup />
            {import_offer(chat.app)}
        </div>
    }
}

/// Until there are a few chats, the way to bring over what other tools have.
fn import_offer(app: AppState) -> AnyView {
    let (tools, query) = (RwSignal::new(Vec::new()), Query::new());
    Effect::new(move || {
        if app.sessions.read_untracked().len() < CHATS_OF_A_NEWCOMER {
            query.run(call(calls::ImportableTools {}), move |answer| tools.set(answer.unwrap_or_default()));
        }
    });
    let link = move || {
        let tools = Some(tools.read().join(", ")).filter(|tools| !tools.is_empty())?;
        Some(view! { <p><a href="/settings/import">{format!("Bring over your set-up from {tools}")}</a></p> })
    };
    link.into_any()
}

/// A few skills to begin with, the starters first.
fn suggestions(skills: SkillsState) -> Vec<Skill> {
    let catalog = skills.catalog.read();
    let skills = catalog.iter().flat_map(|catalog| &catalog.skills);
    let is_starter = |skill: &&Skill| skill.location == SkillLocation::Starter;
    let others = skills.clone().filter(|skill| !is_starter(skill));
    skills.filter(is_starter).chain(others).take(LISTED_SKILLS).cloned().collect()
}

#[component]
fn Chip(setup: SetupState, skill: Skill, chips_used: RwSignal<bool>) -> impl IntoView {
    let id = StoredValue::new(skill.id);
    let selected = Memo::new(move |_| setup.attributes.read().selected_skill_ids.contains(&id.read_value()));
    let toggle = move |_| {
        chips_used.set(true);
        setup.change(match selected.get_untracked() {
            true => AttributesPatch { remove_skill_ids: vec![id.get_value()], ..Default::default() },
            false => AttributesPatch { add_skill_ids: vec![id.get_value()], ..Default::default() },
        });
    };
    view! {
        <button
            type="button"
            class="button"
            title=skill.description
            aria-pressed=move || selected.get().to_string()
            on:click=toggle
        >
            {move || view! { <Icon name=if selected.get() { IconName::Check } else { IconName::Plus } /> }}
            <span>{skill.name}</span>
        </button>
    }
}

/// The name and description of a selected skill, as far as they are known.
fn describe(skills: SkillsState, id: &String) -> (String, String) {
    let is_it = |skill: &&Skill| skill.id == *id || copy_of(id).is_some_and(|it| copy_of(&skill.key) == Some(it));
    let found = match &*skills.catalog.read() {
        Some(catalog) => catalog.skills.iter().chain(&catalog.shadowed).find(is_it).cloned(),
        None => skills.first_selected.read_value().iter().find(is_it).cloned(),
    };
    found.map_or_else(
        || (skill_label(id).to_owned(), "Missing. The Skills menu says why.".to_owned()),
        |skill| (skill.name, skill.description),
    )
}

#[component]
fn AttachedSkills(setup: SetupState, skills: SkillsState) -> impl IntoView {
    let ready = AppState::current().ready;
    let count = move || setup.attributes.read().selected_skill_ids.len();
    let unavailable = move || match &*setup.agent.read() {
        Some(agent) => agent.skills_unavailable.clone(),
        None => Some("This chat's agent is no longer set up. Choose another above.".to_owned()),
    };
    let hint = move || {
        unavailable().unwrap_or_else(|| match count() {
            _ if setup.attributes.read().auto_skills => {
                "The model finds the skills that it needs, and each answer says which it used. Or choose some."
                    .to_owned()
            }
            0 => "Choose the skills that this chat may use. Each answer says which of them the model read.".to_owned(),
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
    let suggested = Memo::new(move |_| suggestions(skills));
    // Once used, the chips stay for as long as they can show the whole selection.
    let chips_used = RwSignal::new(false);
    let shows_chips = move || {
        let is_suggested = |id: &String| chips_used.get() && suggested.read().iter().any(|skill| skill.id == *id);
        let has_none = skills.catalog.read().is_some() && suggested.read().is_empty();
        !has_none && setup.attributes.read().selected_skill_ids.iter().all(is_suggested)
    };
    let chips =
        move || suggested.get().into_iter().map(|skill| view! { <Chip setup skill chips_used /> }).collect_view();
    let list = move || view! { <ul class="attached-skills" hidden=move || count() == 0>{rows} {more}</ul> };
    view! {
        <p>{hint}</p>
        <Show when=move || unavailable().is_none()>
            <Show when=shows_chips fallback=list>
                <div class="skill-chips" role="group" aria-label="Suggested skills">{chips}</div>
            </Show>
            <button
                type="button"
                class="button"
                disabled=move || !ready.get()
                on:click=move |_| skills.menu_open.set(true)
            >
                <Icon name=IconName::Sparkles />
                {move || if count() == 0 { "Choose skills" } else { "Change skills" }}
            </button>
        </Show>
    }
}
