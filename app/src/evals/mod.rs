//! A skill's tests: the section on its page, and "Save as a test" under an answer.

mod case_form;
mod cases;
mod grid;
mod history;
mod report;
mod save;
mod start;

use leptos::prelude::*;
use skilldock_protocol::{SkillRef, SkillTests, calls};

use crate::transport::call;
use crate::ui::{IconName, callout, retry_callout, use_query};
pub use save::SaveAsTestButton;

/// What the parts of the section share.
#[derive(Clone, Copy)]
struct Tests {
    skill: StoredValue<SkillRef>,
    loaded: Memo<SkillTests>,
    /// Notify it after a change.
    changed: Trigger,
    /// The eval that the person chose to see. None for the newest.
    chosen: RwSignal<Option<i64>>,
}

/// The Tests section of a skill's page. `href_of` gives the address of another skill's page.
pub fn tests_section(
    skill: SkillRef,
    changed: Trigger,
    can_restore: bool,
    href_of: Callback<String, String>,
) -> AnyView {
    let (skill, chosen) = (StoredValue::new(skill), RwSignal::new(None));
    let answer = use_query(changed, move || call(calls::LoadSkillTests { skill: skill.get_value() }));
    let last =
        Memo::new(move |last: Option<&Option<SkillTests>>| answer.get().and_then(Result::ok).or_else(|| last?.clone()));
    let is_loaded = Memo::new(move |_| last.read().is_some());
    let failure = move || answer.get()?.err().map(|cause| retry_callout(cause, changed));
    let content = move || match is_loaded.get().then(|| last.get_untracked()).flatten() {
        Some(first) => {
            let loaded = Memo::new(move |_| last.get().unwrap_or_else(|| first.clone()));
            untrack(|| parts(Tests { skill, loaded, changed, chosen }, can_restore, href_of))
        }
        None => view! { <p class="hint" hidden=move || answer.read().is_some()>"Loading the tests…"</p> }.into_any(),
    };
    view! { <section class="tests" aria-label="Tests">{failure}{content}</section> }.into_any()
}

fn parts(tests: Tests, can_restore: bool, href_of: Callback<String, String>) -> AnyView {
    let shown = Memo::new(move |_| {
        let (chosen, loaded) = (tests.chosen.get(), tests.loaded.read());
        loaded.history.iter().find(|it| Some(it.id) == chosen).or(loaded.history.first()).map(|it| it.id)
    });
    let report = move || match shown.get() {
        Some(id) => untrack(|| report::report(tests, id)),
        None => {
            let text = "Does this skill help? Run its cases with it and without it to find out. A verdict needs at least five cases.";
            callout("", IconName::Info, text.to_owned())
        }
    };
    let rivals = move || {
        let link = |(key, id): (String, String)| view! { " " <a href=href_of.run(key)>{id}</a> };
        let links: Vec<_> = tests.loaded.read().rivals.iter().cloned().map(link).collect();
        (!links.is_empty())
            .then(|| view! { <p class="tests-rivals">"Its description competes for the same job with:" {links}</p> })
    };
    view! {
        {report}
        {start::start_form(tests)}
        {rivals}
        {cases::cases(tests)}
        {history::history(tests, shown, can_restore)}
    }
    .into_any()
}

fn button(class: &'static str, label: impl Into<String>, on_click: impl Fn() + 'static) -> AnyView {
    named_button(class, label.into(), None, Box::new(on_click))
}

/// One of several with the same label needs a `name` that tells them apart.
fn named_button(class: &'static str, label: String, name: Option<String>, on_click: Box<dyn Fn()>) -> AnyView {
    view! { <button type="button" class=class aria-label=name on:click=move |_| on_click()>{label}</button> }.into_any()
}

fn list(class: &'static str, rows: Vec<String>) -> Option<AnyView> {
    let rows: Vec<_> = rows.into_iter().map(|row| view! { <li>{row}</li> }).collect();
    (!rows.is_empty()).then(|| view! { <ul class=class>{rows}</ul> }.into_any())
}
