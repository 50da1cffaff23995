//! The fields of one case.

use leptos::prelude::*;
use skilldock_protocol::{Assertion, AssertionKind, EvalCase};

use super::button;
use crate::ui::{Icon, IconName, TextAreaField, select_options};

#[derive(Clone, Copy)]
pub(super) struct CaseForm {
    first: StoredValue<EvalCase>,
    prompt: RwSignal<String>,
    expected: RwSignal<String>,
    /// Each with a number that stays its own.
    rows: RwSignal<Vec<(usize, ArcRwSignal<Assertion>)>>,
}

impl CaseForm {
    pub fn new(case: EvalCase) -> Self {
        let (prompt, expected) = (RwSignal::new(case.prompt.clone()), RwSignal::new(case.expected.clone()));
        let form = Self { prompt, expected, rows: RwSignal::default(), first: StoredValue::new(case.clone()) };
        form.add(if case.assertions.is_empty() { vec![Assertion::default()] } else { case.assertions });
        form
    }

    /// They take the place of rows that are still blank.
    pub fn add(self, assertions: Vec<Assertion>) {
        let mut rows = self.rows.write();
        let next = rows.last().map_or(0, |(number, _)| number + 1);
        rows.retain(|(_, row)| row.get_untracked() != Assertion::default());
        rows.extend((next..).zip(assertions.into_iter().map(ArcRwSignal::new)));
    }

    pub fn case(self) -> EvalCase {
        let mut assertions: Vec<Assertion> =
            self.rows.read_untracked().iter().map(|(_, row)| row.get_untracked()).collect();
        assertions.retain(|it| *it != Assertion::default());
        EvalCase {
            prompt: self.prompt.get_untracked(),
            expected: self.expected.get_untracked(),
            assertions,
            ..self.first.get_value()
        }
    }

    /// `beside` goes next to the button that adds an assertion.
    pub fn fields(self, beside: Option<AnyView>) -> AnyView {
        let row = move |(number, assertion): (usize, ArcRwSignal<Assertion>)| self.row(number, assertion.into());
        view! {
            <TextAreaField id="case-prompt" label="Prompt" value=self.prompt required=true />
            <div class="field" role="group" aria-label="Assertions">
                <span class="field-name">"What must be true of the answer"</span>
                <For each=move || self.rows.get() key=|(number, _)| *number children=row />
                <div class="tests-actions">{button("button", "Add an assertion", move || self.add(vec![Assertion::default()]))}{beside}</div>
            </div>
            <TextAreaField id="case-expected" label="A good answer" value=self.expected placeholder="Optional. The judge is shown this." />
        }
        .into_any()
    }

    fn row(self, number: usize, assertion: RwSignal<Assertion>) -> AnyView {
        let kind = Memo::new(move |_| assertion.read().kind);
        let options = AssertionKind::ALL.map(|(_, name, label)| (name.to_owned(), label.to_owned())).to_vec();
        let choose = move |event| {
            let name = event_target_value(&event);
            let kind = AssertionKind::ALL.into_iter().find(|it| it.1 == name).map(|it| it.0).unwrap_or_default();
            assertion.update(|it| {
                // A field that is no longer shown must not go on counting.
                (it.kind, it.status) = (kind, 0);
                it.value.retain(|_| kind.needs_value());
                it.path.retain(|_| kind.needs_path());
            });
        };
        let hint = move || match kind.get() {
            AssertionKind::Sentence => "It names the breaking change.",
            AssertionKind::ToolUsed => "shell",
            AssertionKind::Command => "npm test",
            _ => "",
        };
        view! {
            <div class="assertion">
                <span class="select">
                    <select class="input" aria-label="Kind" on:change=choose>{select_options(options, kind.get_untracked().name())}</select>
                    <Icon name=IconName::ChevronDown />
                </span>
                <input
                    class="input"
                    aria-label="File"
                    placeholder="report.md"
                    hidden=move || !kind.get().needs_path() && assertion.read().path.is_empty()
                    prop:value=move || assertion.read().path.clone()
                    on:input=move |event| assertion.write().path = event_target_value(&event)
                />
                <textarea
                    class="input"
                    rows="1"
                    aria-label="Value"
                    placeholder=hint
                    hidden=move || !kind.get().needs_value()
                    prop:value=move || assertion.read().value.clone()
                    on:input=move |event| assertion.write().value = event_target_value(&event)
                ></textarea>
                <button type="button" class="icon-button" aria-label="Remove the assertion" on:click=move |_| self.rows.write().retain(|row| row.0 != number)>
                    <Icon name=IconName::Close />
                </button>
            </div>
        }
        .into_any()
    }
}
