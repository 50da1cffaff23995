//! Which of a service's models chats offer, and which comes first.

use std::collections::HashSet;

use leptos::ev::KeyboardEvent;
use leptos::html;
use leptos::prelude::*;
use skilldock_protocol::ModelInfo;
use skilldock_viewmodel::{format, models};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};

use crate::ui::{ModelChoices, ModelOption, ModelPicker, is_composing};

/// The fields that choose models. `chosen` is what is saved, the default first. `listed` is what a test found.
#[component]
pub fn Models(
    chosen: RwSignal<Vec<String>>,
    listed: Memo<Vec<ModelInfo>>,
    /// With none chosen, another program picks the model.
    program_chooses: bool,
) -> impl IntoView {
    // Rows keep their place as they are ticked and unticked.
    let rows = Memo::new(move |before: Option<&(Vec<ModelInfo>, Vec<ModelOption>)>| {
        let listed = listed.get();
        let mut rows = before.filter(|(from, _)| *from == listed).map(|(_, rows)| rows.clone()).unwrap_or_default();
        let mut ids: HashSet<String> = rows.iter().map(|row| row.model.id.clone()).collect();
        for id in chosen.get().into_iter().filter(|id| ids.insert(id.clone())) {
            let known = listed.iter().find(|model| model.id == id).cloned();
            rows.push(known.map_or_else(|| ModelOption::named(id), ModelOption::new));
        }
        rows.extend(listed.iter().filter(|model| ids.insert(model.id.clone())).cloned().map(ModelOption::new));
        (listed, rows)
    });
    let query = RwSignal::new(String::new());
    // Each an id and what is known of the model.
    let matches = Memo::new(move |_| {
        let rows = &rows.read().1;
        let found = models::search(rows.iter().map(|row| row.label.as_str()), &query.read());
        found
            .into_iter()
            .map(|place| (rows[place].label.clone(), models::facts(&rows[place].model)))
            .collect::<Vec<_>>()
    });
    let first_match = Memo::new(move |_| matches.read().first().map(|(id, _)| id.clone()));
    let tick = move |model: String, is_ticked: bool| {
        let mut chosen = chosen.write();
        if !is_ticked {
            chosen.retain(|other| *other != model);
        } else if !chosen.contains(&model) {
            chosen.push(model);
        }
    };
    let add_typed = move || {
        let typed = std::mem::take(&mut *query.write());
        if !typed.trim().is_empty() {
            tick(typed.trim().to_owned(), true);
        }
    };
    let list = NodeRef::<html::Div>::new();
    let on_keydown = move |event: KeyboardEvent| {
        // Part of a listed model's name is a search, and not a name to add.
        let is_search = !listed.read_untracked().is_empty()
            && first_match.read_untracked().as_ref().is_some_and(|id| id != query.read_untracked().trim());
        match event.key().as_str() {
            _ if is_composing(&event) => return,
            "Enter" if !is_search => add_typed(),
            "Enter" | "ArrowDown" => focus_checkbox(list.get_untracked().and_then(|list| list.first_element_child())),
            _ => return,
        }
        event.prevent_default();
    };
    let row = move |(model, facts): (String, String)| {
        let name = StoredValue::new(model.clone());
        let is_ticked = move || chosen.read().contains(&name.read_value());
        let is_first = move || first_match.read().as_ref() == Some(&*name.read_value());
        view! {
            <label class="choice">
                <input
                    type="checkbox"
                    // The list is one stop for Tab, however long it is.
                    tabindex=move || if is_first() { "0" } else { "-1" }
                    prop:checked=is_ticked
                    on:change=move |event| tick(name.get_value(), event_target_checked(&event))
                />
                <span>{model}</span>
                " "
                <span class="model-facts">{facts}</span>
            </label>
        }
    };

    let choices = Memo::new(move |_| {
        let automatic = ModelOption::automatic(if program_chooses { "The program's own choice" } else { "Automatic" });
        let options = std::iter::once(automatic).chain(rows.read().1.iter().cloned()).collect();
        ModelChoices::new(options, Some(chosen.read().first().cloned().unwrap_or_default()), None)
    });
    let choose_default = Callback::new(move |option: ModelOption| {
        let (mut chosen, model) = (chosen.write(), option.model.id);
        if model.is_empty() {
            chosen.clear();
        } else {
            chosen.retain(|other| *other != model);
            chosen.insert(0, model);
        }
    });
    let summary = move || match chosen.read().len() {
        0 if program_chooses => "With none here, the program chooses its own model.".to_owned(),
        _ if program_chooses => "Chats offer the ticked models. Untick all to let the program choose.".to_owned(),
        0 if rows.read().1.is_empty() => {
            "Chats offer every model that the service lists. Test the connection to choose among them.".to_owned()
        }
        0 => "With none ticked, chats offer every model that the service lists.".to_owned(),
        count => {
            format!("Chats offer only the {}. Untick all to offer every model.", format::counted(count, "ticked model"))
        }
    };
    let has_prices = move || listed.read().iter().any(|model| model.prices.is_some());
    view! {
        <div class="field">
            <label for="model-query">"Models"</label>
            <div class="input-row">
                <input
                    id="model-query"
                    class="input"
                    placeholder="Find a model, or add one by name"
                    autocomplete="off"
                    autocapitalize="off"
                    spellcheck="false"
                    aria-describedby="models-hint"
                    prop:value=move || query.get()
                    on:input=move |event| query.set(event_target_value(&event))
                    on:keydown=on_keydown
                />
                <button
                    type="button"
                    class="button"
                    disabled=move || query.read().trim().is_empty()
                    on:click=move |_| add_typed()
                >
                    "Add model"
                </button>
            </div>
            <div
                class="model-list"
                node_ref=list
                role="group"
                aria-label="Models to offer"
                hidden=move || matches.read().is_empty()
                on:keydown=move_focus
            >
                <For each=move || matches.get() key=Clone::clone children=row />
            </div>
            <p id="models-hint" class="hint">
                {summary}
                {move || has_prices().then_some(" Prices are for a million tokens.")}
            </p>
        </div>
        <div class="field" hidden=move || rows.read().1.is_empty()>
            <span class="field-name" aria-hidden="true">"Default model"</span>
            <ModelPicker label="Default model" choices on_choose=choose_default />
        </div>
    }
}

/// The arrows move from one checkbox of the list to the next.
fn move_focus(event: KeyboardEvent) {
    let Some(row) = event_target::<Element>(&event).parent_element() else { return };
    match event.key().as_str() {
        "ArrowDown" => focus_checkbox(row.next_element_sibling()),
        "ArrowUp" => focus_checkbox(row.previous_element_sibling()),
        _ => return,
    }
    event.prevent_default();
}

fn focus_checkbox(row: Option<Element>) {
    if let Some(checkbox) = row.and_then(|row| row.first_element_child()) {
        _ = checkbox.unchecked_into::<HtmlElement>().focus();
    }
}
