//! The labelled fields of forms.

use leptos::prelude::*;

use crate::ui::{Icon, IconName};

/// A labelled field for one line of text.
#[component]
pub fn TextField(
    id: &'static str,
    label: &'static str,
    value: RwSignal<String>,
    #[prop(optional, into)] hint: Signal<&'static str>,
    #[prop(optional, into)] placeholder: Signal<&'static str>,
    #[prop(optional, into)] required: Signal<bool>,
    /// Marks the field, and stands in place of the hint.
    #[prop(optional, into)]
    fault: Signal<Option<&'static str>>,
    #[prop(optional)] secret: bool,
    /// What the whole text must match, with the rule in words.
    #[prop(optional)]
    pattern: Option<(&'static str, &'static str)>,
    /// Runs when the person has typed something.
    #[prop(optional)]
    on_typed: Option<Callback<()>>,
) -> impl IntoView {
    let hint_id = format!("{id}-hint");
    let on_input = move |event| {
        value.set(event_target_value(&event));
        if let Some(on_typed) = on_typed.filter(|_| !value.read_untracked().is_empty()) {
            on_typed.run(());
        }
    };
    view! {
        <div class="field">
            <label for=id>{label}</label>
            <input
                id=id
                class="input"
                type=if secret { "password" } else { "text" }
                // A browser ignores "off" on a password, and would fill in one that it has saved.
                autocomplete=if secret { "new-password" } else { "off" }
                autocapitalize="off"
                spellcheck="false"
                placeholder=move || placeholder.get()
                required=move || required.get()
                pattern=pattern.map(|(pattern, _)| pattern)
                title=pattern.map(|(_, rule)| rule)
                aria-describedby=hint_id.clone()
                aria-invalid=move || fault.get().map(|_| "true")
                value=value.get_untracked()
                prop:value=move || value.get()
                on:input=on_input
            />
            <p id=hint_id class="hint" hidden=move || hint.get().is_empty()>{move || fault.get().unwrap_or(hint.get())}</p>
        </div>
    }
}

/// A labelled field for several lines of text.
#[component]
pub fn TextAreaField(
    id: &'static str,
    label: &'static str,
    value: RwSignal<String>,
    #[prop(optional)] placeholder: Option<&'static str>,
    #[prop(optional)] required: bool,
) -> impl IntoView {
    view! {
        <div class="field">
            <label for=id>{label}</label>
            <textarea
                id=id
                class="input"
                rows="4"
                placeholder=placeholder
                required=required
                prop:value=move || value.get()
                on:input=move |event| value.set(event_target_value(&event))
            ></textarea>
        </div>
    }
}

/// A labelled native select. Each option is a value and its label.
#[component]
pub fn SelectField(
    id: &'static str,
    label: &'static str,
    #[prop(into)] options: Signal<Vec<(String, String)>>,
    #[prop(into)] value: Signal<String>,
    on_choose: Callback<String>,
) -> impl IntoView {
    let options = move || select_options(options.get(), &value.get());
    view! {
        <div class="field">
            <label for=id>{label}</label>
            <span class="select">
                <select id=id class="input" on:change=move |event| on_choose.run(event_target_value(&event))>
                    {options}
                </select>
                <Icon name=IconName::ChevronDown />
            </span>
        </div>
    }
}

/// The options of a native select, each from a value and its label.
pub fn select_options(options: Vec<(String, String)>, chosen: &str) -> AnyView {
    let option = |(value, label): (String, String)| {
        let is_selected = value == chosen;
        view! { <option value=value selected=is_selected prop:selected=is_selected>{label}</option> }
    };
    options.into_iter().map(option).collect_view().into_any()
}
