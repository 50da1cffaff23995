//! Which of a service's models chats offer, and which comes first.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use skilldock_viewmodel::format;

use super::field::SelectField;
use crate::controls::is_composing;

/// `chosen` is what is saved, the default first. `listed` is what the last test found.
#[component]
pub fn Models(
    chosen: RwSignal<Vec<String>>,
    listed: Memo<Vec<String>>,
    /// With none chosen, another program picks the model.
    #[prop(optional)]
    program_chooses: bool,
) -> impl IntoView {
    // Rows keep their place as they are ticked and unticked.
    let rows = Memo::new(move |before: Option<&(Vec<String>, Vec<String>)>| {
        let listed = listed.get();
        let mut rows = before.filter(|(from, _)| *from == listed).map(|(_, rows)| rows.clone()).unwrap_or_default();
        for model in chosen.read().iter().chain(&listed) {
            if !rows.contains(model) {
                rows.push(model.clone());
            }
        }
        (listed, rows)
    });
    let query = RwSignal::new(String::new());
    let matches = move || {
        let query = query.read().trim().to_lowercase();
        rows.read().1.iter().filter(|model| model.to_lowercase().contains(&query)).cloned().collect::<Vec<_>>()
    };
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
    let on_keydown = move |event: KeyboardEvent| {
        if event.key() == "Enter" && !is_composing(&event) {
            event.prevent_default();
            add_typed();
        }
    };
    let row = move |model: String| {
        let name = StoredValue::new(model.clone());
        let is_ticked = move || chosen.read().contains(&name.read_value());
        view! {
            <label class="choice">
                <input
                    type="checkbox"
                    prop:checked=is_ticked
                    on:change=move |event| tick(name.get_value(), event_target_checked(&event))
                />
                {model}
            </label>
        }
    };

    let options = Signal::derive(move || {
        let automatic = if program_chooses { "The program's own choice" } else { "The first that the service lists" };
        std::iter::once((String::new(), automatic.to_owned()))
            .chain(rows.get().1.into_iter().map(|model| (model.clone(), model)))
            .collect::<Vec<_>>()
    });
    let default = Signal::derive(move || chosen.read().first().cloned().unwrap_or_default());
    let choose_default = Callback::new(move |model: String| {
        let mut chosen = chosen.write();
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
                <button type="button" class="button" disabled=move || query.read().trim().is_empty() on:click=move |_| add_typed()>
                    "Add model"
                </button>
            </div>
            <div class="model-list" role="group" aria-label="Models to offer" hidden=move || matches().is_empty()>
                <For each=matches key=String::clone children=row />
            </div>
            <p id="models-hint" class="hint">{summary}</p>
        </div>
        <div hidden=move || rows.read().1.is_empty()>
            <SelectField id="default-model" label="Default model" options value=default on_choose=choose_default />
        </div>
    }
}
