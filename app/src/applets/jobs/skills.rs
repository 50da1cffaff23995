//! Choosing a job's skills from what its agent has in its folder.

use std::sync::Arc;

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use skilldock_protocol::{Attributes, Skill, SkillMode, calls, skill_label};
use skilldock_viewmodel::format;
use skilldock_viewmodel::picker::{Filter, Listing, Picker, Row, display_name};

use crate::transport::call;
use crate::ui::{Icon, IconName, Query, focus_soon_on};

const ROWS_SHOWN: usize = 50;
const SEARCH_ID: &str = "job-skills";

/// None until the first answer.
type LoadedPicker = RwSignal<Option<Result<Arc<Picker>, String>>>;

/// The fields that choose a job's skills.
#[component]
pub fn SkillFields(
    agent_id: RwSignal<String>,
    working_dir: RwSignal<String>,
    skill_ids: RwSignal<Vec<String>>,
    skill_mode: RwSignal<SkillMode>,
) -> impl IntoView {
    let loaded = follow_catalog(agent_id, working_dir);
    let query = RwSignal::new(String::new());
    let choices = move || match loaded.get() {
        None => view! { <p class="job-detail">"Looking for skills…"</p> }.into_any(),
        Some(Err(fault)) => view! { <p class="job-fault">{fault}</p> }.into_any(),
        Some(Ok(picker)) => matches(picker, &query.read(), skill_ids),
    };
    let prevent_submit = |event: KeyboardEvent| {
        if event.key() == "Enter" {
            event.prevent_default();
        }
    };
    let set_mode = move |event| {
        skill_mode.set(if event_target_checked(&event) { SkillMode::Inline } else { SkillMode::Reference })
    };
    view! {
        <div class="field">
            <label for=SEARCH_ID>"Skills"</label>
            {move || chosen(loaded, skill_ids)}
            <input
                id=SEARCH_ID
                class="input"
                type="search"
                placeholder="Search skills"
                autocomplete="off"
                on:input=move |event| query.set(event_target_value(&event))
                on:keydown=prevent_submit
            />
            {choices}
        </div>
        <label class="choice">
            <input type="checkbox" prop:checked=move || skill_mode.get() == SkillMode::Inline on:change=set_mode />
            "Inline: put the skills’ whole text in the prompt"
        </label>
    }
    .into_any()
}

fn follow_catalog(agent_id: RwSignal<String>, working_dir: RwSignal<String>) -> LoadedPicker {
    /// Each folder that is asked about gets searched, so typing must pause first.
    const PAUSE_MS: u32 = 300;
    let (loaded, query): (LoadedPicker, _) = (RwSignal::new(None), Query::new());
    Effect::new(move |earlier: Option<()>| {
        let request =
            call(calls::FolderCatalog { agent_id: agent_id.get().into(), working_dir: working_dir.get().into() });
        query.run_after(earlier.map_or(0, |()| PAUSE_MS), request, move |found| {
            let picker = found.map(|catalog| Arc::new(Picker::new(Arc::new(catalog))));
            loaded.set(Some(picker.map_err(|error| error.message)));
        });
    });
    loaded
}

/// The selection stays in sight whatever is searched for, and says which of it the catalogue lacks.
fn chosen(loaded: LoadedPicker, skill_ids: RwSignal<Vec<String>>) -> AnyView {
    let attributes = Attributes { selected_skill_ids: skill_ids.get(), ..Attributes::default() };
    let selection = loaded.get().and_then(Result::ok).map(|picker| picker.selection(&attributes)).unwrap_or_default();
    let chip = |id: String| {
        let is_missing = selection.missing().contains(&id);
        let text = format!("{}{}", skill_label(&id), if is_missing { " (missing)" } else { "" });
        let label = format!("Remove {text}");
        let remove = move |_| {
            skill_ids.write().retain(|other| *other != id);
            focus_soon_on(SEARCH_ID.to_owned());
        };
        view! {
            <button
                type="button"
                class="badge"
                class:accent=!is_missing
                class:danger=is_missing
                aria-label=label
                on:click=remove
            >
                {text}
                <Icon name=IconName::Close />
            </button>
        }
        .into_any()
    };
    view! { <div class="job-chips">{attributes.selected_skill_ids.into_iter().map(chip).collect_view()}</div> }
        .into_any()
}

fn matches(picker: Arc<Picker>, query: &str, skill_ids: RwSignal<Vec<String>>) -> AnyView {
    let (search, nothing) = (picker.search(query), picker.selection(&Attributes::default()));
    let listing = Listing::new(picker, &search, &nothing, &Filter::default());
    let note = match listing.skill_count() {
        0 if search.is_blank() => Some("This agent has no skills in this project.".to_owned()),
        0 => Some("No skill matches.".to_owned()),
        1..=ROWS_SHOWN => None,
        count => Some(format!("{} more. Search to find them.", format::count(count - ROWS_SHOWN))),
    };
    let rows = listing.rows().filter_map(|row| match row {
        Row::Skill { skill, .. } => Some(skill_row(skill, skill_ids)),
        _ => None,
    });
    let rows: Vec<AnyView> = rows.take(ROWS_SHOWN).collect();
    view! { <div class="job-skills">{rows} {note.map(|note| view! { <p class="job-detail">{note}</p> })}</div> }
        .into_any()
}

fn skill_row(skill: &Skill, skill_ids: RwSignal<Vec<String>>) -> AnyView {
    let stored = StoredValue::new(skill.clone());
    let means_it = move |entry: &String| stored.read_value().is_named_by(entry);
    let is_chosen = move || skill_ids.read().iter().any(means_it);
    let toggle = move |event| {
        let mut ids = skill_ids.write();
        ids.retain(|entry| !means_it(entry));
        // By its key, so that no other copy can take its place in a run that nobody watches.
        ids.extend(event_target_checked(&event).then(|| stored.read_value().key.clone()));
    };
    view! {
        <label>
            <input type="checkbox" prop:checked=is_chosen on:change=toggle />
            <span>{display_name(skill).to_owned()}</span>
            <span class="job-detail">{skill.description.clone()}</span>
        </label>
    }
    .into_any()
}
