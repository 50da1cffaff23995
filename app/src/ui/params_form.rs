//! Asks for the params that a call of an intent lacks.

use leptos::ev::{KeyboardEvent, SubmitEvent};
use leptos::html;
use leptos::prelude::*;
use serde_json::Value;
use skilldock_viewmodel::intents::{Field, FieldKind, fields, fill};
use wasm_bindgen::JsCast;

use crate::ui::is_composing;

/// A form for the params of `schema` that `given` lacks.
#[component]
pub fn ParamsForm(
    schema: Value,
    given: Value,
    #[prop(into)] submit_label: String,
    on_submit: Callback<Value>,
    on_cancel: Callback<()>,
    /// What the fields hold at first, in place of the schema's defaults.
    #[prop(optional)]
    start: Value,
    #[prop(default = true)] takes_focus: bool,
) -> impl IntoView {
    let fields = fields(&schema, &given);
    let first_text = |field: &Field| {
        start.get(&field.name).or(field.default.as_ref()).map(|value| field.text_of(value)).unwrap_or_default()
    };
    let typed = StoredValue::new(fields.iter().map(first_text).collect::<Vec<_>>());
    let rows: Vec<AnyView> = fields.iter().enumerate().map(|(index, field)| row(field, index, typed)).collect();
    let problem = RwSignal::new(None::<String>);

    let form = NodeRef::<html::Form>::new();
    Effect::new(move || {
        let first = form.get().filter(|_| takes_focus).and_then(|form| form.query_selector("input, select").ok()?);
        if let Some(first) = first {
            _ = first.unchecked_into::<web_sys::HtmlElement>().focus();
        }
    });
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let params = fill(&given, &fields, &typed.read_value());
        problem.set(params.as_ref().err().cloned());
        if let Ok(params) = params {
            on_submit.run(params);
        }
    };
    let on_keydown = move |event: KeyboardEvent| {
        if event.key() == "Escape" && !is_composing(&event) {
            event.prevent_default();
            event.stop_propagation();
            on_cancel.run(());
        }
    };
    view! {
        <form node_ref=form class="params-form" novalidate on:submit=submit on:keydown=on_keydown>
            {rows}
            {move || problem.get().map(|problem| view! { <p class="params-problem" role="alert">{problem}</p> })}
            <div class="params-actions">
                <button type="submit" class="button primary">{submit_label}</button>
                <button type="button" class="button ghost" on:click=move |_| on_cancel.run(())>"Cancel"</button>
            </div>
        </form>
    }
    .into_any()
}

fn row(field: &Field, index: usize, typed: StoredValue<Vec<String>>) -> AnyView {
    let is_checkbox = field.kind == FieldKind::Checkbox;
    let optional = (!field.required && !is_checkbox).then(|| view! { <small>" (optional)"</small> });
    let hint = field.hint.clone().map(|hint| view! { <small>{hint}</small> });
    view! {
        <div class="params-field">
            <label class:params-check=is_checkbox>
                <span>{field.label.clone()}{optional}</span>
                {control(field, index, typed)}
            </label>
            {hint}
        </div>
    }
    .into_any()
}

fn control(field: &Field, index: usize, typed: StoredValue<Vec<String>>) -> AnyView {
    let first = typed.read_value()[index].clone();
    let set = move |text: String| typed.write_value()[index] = text;
    let required = field.required;
    let (mode, placeholder) = match &field.kind {
        FieldKind::Checkbox => {
            let (checked, toggle) = (first == "true", move |event| set(event_target_checked(&event).to_string()));
            return view! { <input type="checkbox" checked=checked on:change=toggle /> }.into_any();
        }
        FieldKind::Choice(choices) => {
            let option = |(index, choice)| {
                let value = field.text_of(choice);
                let (name, selected) = (field.choice_names.get(index).unwrap_or(&value).clone(), value == first);
                view! { <option value=value selected=selected>{name}</option> }
            };
            let options = choices.iter().enumerate().map(option).collect_view();
            return view! {
                <select class="input" required=required on:change=move |event| set(event_target_value(&event))>
                    <option value="">"Choose…"</option>
                    {options}
                </select>
            }
            .into_any();
        }
        FieldKind::Text => ("text", None),
        // A browser's number field gives no text for what is no number, which would pass for an empty field.
        FieldKind::Integer | FieldKind::Number => ("decimal", None),
        FieldKind::Json => ("text", Some("JSON")),
    };
    view! {
        <input
            class="input"
            inputmode=mode
            autocomplete="off"
            placeholder=placeholder
            required=required
            value=first
            on:input=move |event| set(event_target_value(&event))
        />
    }
    .into_any()
}
