//! A native select that looks like a quiet button.

use leptos::prelude::*;

use crate::state::AppState;
use crate::ui::{Icon, IconName, select_options};

/// The options of a select, and its value.
#[derive(Clone, PartialEq)]
pub struct SelectChoices {
    /// Each a value and its label.
    pub options: Vec<(String, String)>,
    pub value: String,
    /// Why nothing can be chosen.
    pub unavailable: Option<String>,
}

impl SelectChoices {
    /// A value that is no longer offered stays listed, so that the control shows what the chat holds.
    pub fn new(mut options: Vec<(String, String)>, value: String, unavailable: Option<String>) -> Self {
        if !options.iter().any(|(option, _)| *option == value) {
            options.insert(0, (value.clone(), value.clone()));
        }
        Self { options, value, unavailable }
    }
}

/// A native select that looks like a quiet button.
#[component]
pub fn QuietSelect(
    label: &'static str,
    /// Goes before a value that means nothing by itself.
    #[prop(optional)]
    prefix: Option<&'static str>,
    choices: Memo<SelectChoices>,
    on_choose: Callback<String>,
) -> impl IntoView {
    let ready = AppState::current().ready;
    let shown = move || {
        let SelectChoices { options, value, .. } = &*choices.read();
        let text = options.iter().find(|(option, _)| option == value).map(|(_, text)| text.clone());
        text.filter(|text| !text.is_empty()).unwrap_or_else(|| format!("No {}", label.to_lowercase()))
    };
    let options = move || {
        let SelectChoices { options, value, .. } = choices.get();
        select_options(options, &value)
    };
    view! {
        <span class="quiet-select">
            <span aria-hidden="true">
                {prefix.map(|prefix| view! { <span class="quiet-select-prefix">{prefix}</span> })}
                {shown}
            </span>
            <Icon name=IconName::ChevronDown />
            <select
                aria-label=label
                title=move || choices.read().unavailable.clone().unwrap_or_else(|| label.to_owned())
                disabled=move || !ready.get() || choices.read().unavailable.is_some()
                on:change=move |event| on_choose.run(event_target_value(&event))
            >
                {options}
            </select>
        </span>
    }
}
