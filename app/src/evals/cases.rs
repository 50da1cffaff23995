//! The list of a skill's cases, and the dialog that edits one.

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use skilldock_protocol::{EvalCase, calls};
use skilldock_viewmodel::format::counted;

use super::case_form::CaseForm;
use super::{Tests, button, list, named_button};
use crate::transport::call;
use crate::ui::{ConfirmDialog, Confirmation, ErrorBanner, Modal, PageAction};

const NO_CASES: &str = "There are no cases yet. Add one here, or choose \"Save as a test\" under an answer in a chat.";

pub(super) fn cases(tests: Tests) -> AnyView {
    let suite = Memo::new(move |_| tests.loaded.read().suite.clone());
    let (editing, deleting, action) = (RwSignal::new(None), RwSignal::new(None), PageAction::new());
    let confirmation = Confirmation::of(deleting, move |(version, index)| {
        let request = call(calls::DeleteCase { skill: tests.skill.get_value(), version, index });
        action.run("The case was not deleted.", request, move |()| tests.changed.notify());
    });
    let row = move |case: EvalCase| {
        let (version, index, id) =
            (suite.read_untracked().version.clone(), case.index.unwrap_or_default(), case.id.clone());
        let files = (!case.files.is_empty()).then(|| format!(", {}", counted(case.files.len(), "file")));
        let (prompt, facts) =
            (case.prompt.clone(), counted(case.assertions.len(), "assertion") + &files.unwrap_or_default());
        let edited = (version.clone(), case);
        let edit = Box::new(move || editing.set(Some(edited.clone())));
        let delete = Box::new(move || deleting.set(Some((version.clone(), index))));
        view! {
            <li>
                <span class="tests-text" dir="auto">{prompt}</span>
                <span class="hint">{facts}</span>
                {named_button("button ghost", "Edit".into(), Some(format!("Edit case {id}")), edit)}
                {named_button("button ghost", "Delete".into(), Some(format!("Delete case {id}")), delete)}
            </li>
        }
        .into_any()
    };
    let rows = move || match suite.get().cases {
        cases if cases.is_empty() => view! { <p class="hint">{NO_CASES}</p> }.into_any(),
        cases => view! { <ul class="tests-rows">{cases.into_iter().map(row).collect_view()}</ul> }.into_any(),
    };
    view! {
        <section aria-label="Cases">
            <div class="tests-head">
                <h2>"Cases"</h2>
                {button("button", "Add a case", move || editing.set(Some((String::new(), EvalCase::default()))))}
            </div>
            <ErrorBanner message=action.error />
            {move || list("tests-problems", suite.get().problems)}
            {rows}
            <p class="hint">"They are saved in " <code>{move || tests.loaded.read().file.clone()}</code> "."</p>
            {move || editing.get().map(|(version, case)| untrack(|| dialog(tests, version, case, editing)))}
            <ConfirmDialog confirmation title="Delete this case?" verb="Delete">"Earlier results keep their copy of it."</ConfirmDialog>
        </section>
    }
    .into_any()
}

fn dialog(tests: Tests, version: String, case: EvalCase, editing: RwSignal<Option<(String, EvalCase)>>) -> AnyView {
    let title = if case.index.is_some() { "Edit the case" } else { "Add a case" };
    let (form, saving) = (CaseForm::new(case), PageAction::new());
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        let (skill, version) = (tests.skill.get_value(), version.clone());
        let request = call(calls::SaveCase { skill, version, case: form.case(), turn: None });
        saving.run("The case was not saved.", request, move |()| editing.set(None));
    };
    // Also after a refusal, whose cause may be a newer file.
    on_cleanup(move || tests.changed.notify());
    view! {
        <Modal title class="case-dialog" on_close=Callback::new(move |()| editing.set(None))>
            <form on:submit=save>
                {form.fields(None)}
                <ErrorBanner message=saving.error />
                <div class="dialog-actions"><button type="submit" class="button primary">"Save"</button></div>
            </form>
        </Modal>
    }
    .into_any()
}
