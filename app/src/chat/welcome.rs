//! What a chat shows before its first message.

use leptos::prelude::*;
use skilldock_protocol::Skill;

use crate::icons::{Icon, IconName};
use crate::state::Chat;

const LISTED_SKILLS: usize = 5;
const EXAMPLE_CONFIG: &str = r#"{
  "agents": [
    {
      "agentId": "local",
      "chat": {
        "provider": "openai-compatible",
        "baseUrl": "http://127.0.0.1:8080/v1"
      }
    }
  ]
}"#;

#[component]
pub fn Welcome(chat: Chat) -> impl IntoView {
    view! {
        <div class="empty-state">
            <span class="empty-state-mark">
                <Icon name=IconName::Sparkles />
            </span>
            <Show when=move || !chat.workspace.agents.read().is_empty() fallback=NoAgents>
                <h2>"What are we working on?"</h2>
                <AttachedSkills chat />
            </Show>
        </div>
    }
}

#[component]
fn NoAgents() -> impl IntoView {
    view! {
        <h2>"Add an agent to start"</h2>
        <p>
            "An agent says which model answers. Put one in a " <code>"config.json"</code>
            " as below, then start Skilldock again with " <code>"--config config.json"</code> "."
        </p>
        <pre tabindex="0">{EXAMPLE_CONFIG}</pre>
    }
}

/// The name and description of a selected skill, as far as they are known.
fn describe(chat: Chat, id: &String) -> (String, String) {
    let is_it = |skill: &&Skill| skill.id == *id || skill.key == *id;
    let found = match &*chat.catalog.read() {
        Some(catalog) => catalog.skills.iter().chain(&catalog.shadowed).find(is_it).cloned(),
        None => chat.first_selected_skills.read_value().iter().find(is_it).cloned(),
    };
    found.map_or_else(|| (id.clone(), "No longer on disk".to_owned()), |skill| (skill.name, skill.description))
}

#[component]
fn AttachedSkills(chat: Chat) -> impl IntoView {
    let count = move || chat.attributes.read().selected_skill_ids.len();
    let unavailable = move || match &*chat.agent.read() {
        Some(agent) => agent.skills_unavailable.clone(),
        None => Some("This chat's agent is no longer set up. Choose another above.".to_owned()),
    };
    let hint = move || {
        unavailable().unwrap_or_else(|| match count() {
            0 => "Choose the skills that this chat may use. Each answer says which of them the model read.".to_owned(),
            1 => "One skill goes with every message in this chat.".to_owned(),
            count => format!("{count} skills go with every message in this chat."),
        })
    };
    let rows = move || {
        let row = |(name, description): (String, String)| view! { <li><strong>{name}</strong><span>{description}</span></li> };
        let attributes = chat.attributes.read();
        attributes.selected_skill_ids.iter().take(LISTED_SKILLS).map(|id| row(describe(chat, id))).collect_view()
    };
    let more = move || {
        (count() > LISTED_SKILLS)
            .then(|| view! { <li><span>{format!("and {} more", count() - LISTED_SKILLS)}</span></li> })
    };
    view! {
        <p>{hint}</p>
        <Show when=move || unavailable().is_none()>
            <ul class="attached-skills" hidden=move || count() == 0>{rows} {more}</ul>
            <button
                type="button"
                class="button"
                disabled=move || !chat.workspace.ready.get()
                on:click=move |_| chat.skills_menu_open.set(true)
            >
                <Icon name=IconName::Sparkles />
                {move || if count() == 0 { "Choose skills" } else { "Change skills" }}
            </button>
        </Show>
    }
}
