//! The parts that the settings are laid out with.

use leptos::prelude::*;

use crate::icons::{Icon, IconName};

#[component]
pub fn Section(title: &'static str, about: &'static str, children: Children) -> impl IntoView {
    view! {
        <section class="settings-section">
            <h2>{title}</h2>
            <p class="hint">{about}</p>
            {children()}
        </section>
    }
}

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

/// A native select. Each option is a value and its label.
#[component]
pub fn SelectField(
    id: &'static str,
    label: &'static str,
    #[prop(into)] options: Signal<Vec<(String, String)>>,
    #[prop(into)] value: Signal<String>,
    on_choose: Callback<String>,
) -> impl IntoView {
    let options = move || {
        let value = value.get();
        let option = |(option, text): (String, String)| {
            let is_selected = option == value;
            view! { <option value=option selected=is_selected prop:selected=is_selected>{text}</option> }
        };
        options.get().into_iter().map(option).collect_view()
    };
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

/// Moves the focus once the changes now under way have reached the document.
pub fn focus_soon_on(id: String) {
    use wasm_bindgen::JsCast;

    request_animation_frame(move || {
        if let Some(element) = document().get_element_by_id(&id) {
            _ = element.unchecked_into::<web_sys::HtmlElement>().focus();
        }
    });
}
