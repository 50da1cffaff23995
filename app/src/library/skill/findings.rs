//! What validation found, each at its line.

use leptos::prelude::*;
use skilldock_protocol::{Severity, SkillFinding};
use skilldock_viewmodel::format::prose;

use super::SkillPageState;
use crate::ui::{Icon, IconName};

/// The list of what validation found.
pub(super) fn findings(state: SkillPageState) -> AnyView {
    let found = Memo::new(move |_| state.detail.read().findings.clone());
    let content = move || match found.get() {
        found if found.is_empty() => {
            view! { <p class="skill-valid"><Icon name=IconName::Check />"Valid: no problems"</p> }.into_any()
        }
        found => view! { <ul>{found.into_iter().map(|found| row(state, found)).collect_view()}</ul> }.into_any(),
    };
    let needs = move || crate::library::needs(state.detail.read().needs.clone());
    view! { <section class="skill-findings" aria-label="Problems" aria-live="polite">{content}</section> {needs} }
        .into_any()
}

fn row(state: SkillPageState, SkillFinding { severity, message, line, excerpt }: SkillFinding) -> AnyView {
    let (class, label) = match severity {
        Severity::Error => ("badge danger", "Error"),
        Severity::Warning => ("badge warning", "Warning"),
    };
    view! {
        <li>
            <p><span class=class>{label}</span>" "{prose(&message)}</p>
            <button type="button" title="Open the file at this line" on:click=move |_| state.edit(None, Some(line))>
                <span>{format!("Line {line}")}</span>
                <code>{excerpt}</code>
            </button>
        </li>
    }
    .into_any()
}
