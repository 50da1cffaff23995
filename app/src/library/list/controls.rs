//! The search field, the filters, the count and the project folder.

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use skilldock_protocol::ShelfQuery;
use skilldock_viewmodel::format;

use super::{SkillList, address_without_folder};
use crate::library::label;
use crate::ui::{Icon, IconName, SelectField, focus_soon_on, is_wide, with_param};

pub const SEARCH_ID: &str = "shelf-search";
const FOLDER_ID: &str = "shelf-folder";
const CHANGE_FOLDER_ID: &str = "shelf-change-folder";

type Field = fn(&mut ShelfQuery) -> &mut String;
/// A filter's element id, its name, the field that it sets, and what its values are called.
type Filter = (&'static str, &'static str, Field, fn(&str) -> String);

/// In the order of `ShelfPage::choices`.
const FILTERS: [Filter; 4] = [
    ("shelf-provider", "Found in", |query| &mut query.provider, format::provider),
    ("shelf-location", "Location", |query| &mut query.location, label),
    ("shelf-state", "State", |query| &mut query.state, label),
    ("shelf-problems", "Problems", |query| &mut query.problems, label),
];

/// The search field.
pub fn search(skills: SkillList) -> AnyView {
    let on_input =
        move |event| skills.navigate.run((skills.address(|query| query.text = event_target_value(&event)), true));
    if is_wide() {
        focus_soon_on(SEARCH_ID.to_owned());
    }
    view! {
        <div class="shelf-search">
            <Icon name=IconName::Search />
            <input
                id=SEARCH_ID
                class="input"
                type="search"
                aria-label="Search the library"
                placeholder="Search by name, description or folder"
                autocomplete="off"
                spellcheck="false"
                prop:value=move || skills.query.get().text
                on:input=on_input
            />
            <span class="spinner" hidden=move || !skills.loader.is_loading()></span>
        </div>
    }
    .into_any()
}

/// The row of filters.
pub fn filters(skills: SkillList) -> AnyView {
    let filter = |(at, (id, name, field, label)): (usize, Filter)| {
        let value = Signal::derive(move || field(&mut skills.query.get()).clone());
        let options = Signal::derive(move || {
            let option =
                |value: &str, count| (value.to_owned(), format!("{} ({})", label(value), format::count(count)));
            let mut options = vec![(String::new(), "All".to_owned())];
            options.extend(skills.loaded.read().choices[at].iter().map(|choice| option(&choice.value, choice.count)));
            let value = value.get();
            if !options.iter().any(|(other, _)| *other == value) {
                options.push(option(&value, 0));
            }
            options
        });
        let on_choose =
            Callback::new(move |value| skills.navigate.run((skills.address(|query| *field(query) = value), false)));
        view! { <SelectField id label=name options value on_choose /> }.into_any()
    };
    let filters = FILTERS.into_iter().enumerate().map(filter).collect_view();
    view! { <fieldset class="shelf-filters" aria-label="Filters">{filters}</fieldset> }.into_any()
}

/// The count of skills, Clear filters and the project folder.
pub fn summary(skills: SkillList) -> AnyView {
    let count = move || {
        let loaded = skills.loaded.read();
        let total = format::counted(loaded.total, "skill");
        if loaded.matching == loaded.total { total } else { format!("{} of {total}", format::count(loaded.matching)) }
    };
    let is_narrowed = move || ShelfQuery { page: 0, ..skills.query.get() } != ShelfQuery::default();
    let clear = move |_| {
        skills.navigate.run((skills.page.href("/library"), false));
        focus_soon_on(SEARCH_ID.to_owned());
    };
    view! {
        <div class="shelf-summary">
            <p role="status" hidden=move || skills.failure.read().is_some()>{count}</p>
            <button type="button" class="button ghost" hidden=move || !is_narrowed() on:click=clear>"Clear filters"</button>
            {folder(skills)}
        </div>
    }
    .into_any()
}

fn folder(skills: SkillList) -> AnyView {
    let (editing, typed) = (RwSignal::new(false), RwSignal::new(String::new()));
    let folder = move || {
        skills.page.scope.get().working_dir.map_or_else(|| skills.loaded.read().working_dir.clone(), String::from)
    };
    let edit = move |on: bool| {
        editing.set(on);
        focus_soon_on(if on { FOLDER_ID } else { CHANGE_FOLDER_ID }.to_owned());
    };
    let begin = move |_| {
        typed.set(untrack(folder));
        edit(true);
    };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let list = address_without_folder(&ShelfQuery { page: 0, ..skills.query.get_untracked() });
        skills.navigate.run((with_param(&list, "folder", typed.get_untracked().trim()), false));
        edit(false);
    };
    let form = view! {
        <form class="shelf-folder-form" hidden=move || !editing.get() on:submit=submit>
            <input
                id=FOLDER_ID
                class="input"
                aria-label="Project folder"
                autocapitalize="off"
                spellcheck="false"
                prop:value=move || typed.get()
                on:input=move |event| typed.set(event_target_value(&event))
                on:keydown=move |event| _ = (event.key() == "Escape").then(|| edit(false))
            />
            <button type="submit" class="button primary">"Show"</button>
            <button type="button" class="button" on:click=move |_| edit(false)>"Cancel"</button>
        </form>
    }
    .into_any();
    view! {
        <button
            id=CHANGE_FOLDER_ID
            type="button"
            class="button ghost shelf-folder"
            title="Change the project folder, whose skills are shown beside your own"
            hidden=move || editing.get()
            on:click=begin
        >
            <Icon name=IconName::Folder />
            "Project: "
            <span><bdi>{folder}</bdi></span>
            <Icon name=IconName::Pencil />
        </button>
        {form}
    }
    .into_any()
}
