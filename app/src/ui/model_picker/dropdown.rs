//! The open picker. The focus stays in the search field, and the keys move a highlight through the list.

use leptos::ev::KeyboardEvent;
use leptos::html;
use leptos::prelude::*;
use skilldock_viewmodel::models;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};

use super::{NOT_LISTED, Props};
use crate::ui::{MenuSearch, ModelOption, is_composing};

const LIST_ID: &str = "model-options";
const ROWS_A_PAGE: usize = 10;

fn option_id(place: usize) -> String {
    format!("model-option-{place}")
}

/// The open picker.
pub(super) fn dropdown(Props { choices, on_choose, close }: Props) -> AnyView {
    let (input, list) = (NodeRef::<html::Input>::new(), NodeRef::<html::Div>::new());
    let query = RwSignal::new(String::new());
    // Places in the options, as is `active`.
    let found = Memo::new(move |_| {
        models::search(choices.read().options.iter().map(|option| option.label.as_str()), &query.read())
    });
    let active = RwSignal::new(choices.read_untracked().chosen);
    let is_active = Selector::new(move || active.get());
    let move_to = move |place: Option<usize>| {
        active.set(place);
        request_animation_frame(move || _ = place.and_then(|place| reveal(&list.try_get_untracked()??.into(), place)));
    };
    Effect::new(move || _ = input.get().map(|input| input.focus()));
    Effect::new(move || {
        let first = found.read().first().copied();
        move_to(choices.read().chosen.filter(|_| query.read().trim().is_empty()).or(first));
    });
    let choose = move |place: usize| {
        let option = choices.read_untracked().options.get(place).cloned();
        close.run(());
        // One that is not listed is the chosen one already.
        if let Some(option) = option.filter(|option| option.is_listed) {
            on_choose.run(option);
        }
    };
    let on_keydown = move |event: KeyboardEvent| {
        if is_composing(&event) {
            return;
        }
        if event.key() == "Enter" {
            // Or it would submit a form around the picker.
            event.prevent_default();
        }
        let found = found.get_untracked();
        let Some(last) = found.len().checked_sub(1) else { return };
        let row = found.iter().position(|place| Some(*place) == active.get_untracked()).unwrap_or(0);
        // Otherwise Home and End move the caret.
        let jumps = event.ctrl_key() || query.read_untracked().is_empty();
        let row = match event.key().as_str() {
            "ArrowDown" => (row + 1) % found.len(),
            "ArrowUp" => row.checked_sub(1).unwrap_or(last),
            "PageDown" => (row + ROWS_A_PAGE).min(last),
            "PageUp" => row.saturating_sub(ROWS_A_PAGE),
            "Home" if jumps => 0,
            "End" if jumps => last,
            "Enter" => return choose(found[row]),
            _ => return,
        };
        event.prevent_default();
        move_to(Some(found[row]));
    };
    // Rows are keyed by their content too, since the server may send another list while this is open.
    let rows = move || {
        let choices = choices.read();
        let row = |&place: &usize| Some((place, choices.options.get(place)?.clone(), choices.chosen == Some(place)));
        found.read().iter().filter_map(row).collect::<Vec<_>>()
    };
    let row = move |(place, option, is_chosen): (usize, ModelOption, bool)| {
        let is_active = is_active.clone();
        let facts = if option.is_listed { models::facts(&option.model) } else { "No longer listed".to_owned() };
        view! {
            <div
                id=option_id(place)
                class="model-option"
                class:active=move || is_active.selected(&Some(place))
                role="option"
                aria-selected=is_chosen.to_string()
                title=(!option.is_listed).then_some(NOT_LISTED)
                on:mousemove=move |_| active.set(Some(place))
                on:click=move |_| choose(place)
            >
                <span>{option.label}</span>
                " "
                <span class="model-facts" class:warns=!option.is_listed>{facts}</span>
            </div>
        }
    };
    let count = Signal::derive(move || {
        let options = &choices.read().options;
        let is_model = |option: &&ModelOption| !option.model.id.is_empty();
        let found = found.read().iter().filter_map(|place| options.get(*place)).filter(is_model).count();
        models::count(found, options.iter().filter(is_model).count())
    });
    let has_prices = move || choices.read().options.iter().any(|option| option.model.prices.is_some());
    view! {
        <MenuSearch count close>
            <input
                type="search"
                node_ref=input
                placeholder="Search models"
                autocomplete="off"
                autocapitalize="off"
                spellcheck="false"
                role="combobox"
                aria-label="Search models"
                aria-autocomplete="list"
                aria-controls=LIST_ID
                aria-expanded=move || (!found.read().is_empty()).to_string()
                aria-activedescendant=move || active.get().map(option_id)
                on:input=move |event| query.set(event_target_value(&event))
                on:keydown=on_keydown
            />
        </MenuSearch>
        <div
            id=LIST_ID
            class="model-options"
            node_ref=list
            role="listbox"
            aria-label="Models"
            tabindex="-1"
            hidden=move || found.read().is_empty()
            on:mousedown=|event| event.prevent_default()
        >
            <For
                each=rows
                key=|(place, option, is_chosen)| (*place, option.label.clone(), option.is_listed, *is_chosen)
                children=row
            />
        </div>
        <p class="panel-empty" hidden=move || !found.read().is_empty()>"No model has these words. Try fewer of them."</p>
        <p class="panels-footer" hidden=move || !has_prices()>"Prices are in US dollars for a million tokens."</p>
    }
    .into_any()
}

/// Scrolls the list, and nothing around it, no further than it takes to show a row.
fn reveal(list: &Element, place: usize) -> Option<()> {
    let row: HtmlElement = document().get_element_by_id(&option_id(place))?.unchecked_into();
    let (top, bottom) = (row.offset_top(), row.offset_top() + row.offset_height());
    list.set_scroll_top(list.scroll_top().max(bottom - list.client_height()).min(top));
    Some(())
}
