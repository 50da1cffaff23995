//! What the dropdown says when it has no rows, and about files that it could not use.

use leptos::prelude::*;
use skilldock_protocol::{SearchedRoot, Severity, SkillProblem};
use skilldock_viewmodel::format::{self, prose};

use super::state::{SkillChoices, SkillsMenuState};
use crate::ui::{Icon, IconName};

const PROBLEMS_PER_PAGE: usize = 50;

/// What stands in for a list with no rows.
#[component]
pub fn Empty(menu: SkillsMenuState) -> impl IntoView {
    let content = move || {
        if !menu.choices.loaded.get() {
            return view! { <span class="spinner"></span> <p>"Loading skills…"</p> }.into_any();
        }
        let picker = menu.choices.picker.get();
        if picker.catalog().skills.iter().all(|skill| skill.disabled) {
            return none_found(&picker.catalog().roots);
        }
        let query = menu.query.get();
        let (title, advice) = match (query.trim(), menu.selected_only.get()) {
            ("", _) => ("No skills selected".to_owned(), "Tick a skill to select it for this chat."),
            (query, true) => (format!("No selected skills match “{query}”"), "The others were not searched."),
            (query, false) => (format!("No skills match “{query}”"), "Try fewer or other words."),
        };
        view! {
            <Icon name=IconName::Search />
            <strong>{title}</strong>
            <p>{advice}</p>
            <button type="button" class="button" on:click=move |_| menu.show_all()>
                "Show all skills"
            </button>
        }
        .into_any()
    };
    view! {
        <div class="skills-empty" tabindex="0">
            {content}
        </div>
    }
}

fn none_found(roots: &[SearchedRoot]) -> AnyView {
    let root = |root: &SearchedRoot| {
        view! {
            <li>
                <code>{root.path.clone()}</code>
                <span>{if root.exists { "no skills" } else { "does not exist" }}</span>
            </li>
        }
    };
    let looked_in = (!roots.is_empty()).then(|| {
        view! {
            <p>"Add a folder with a SKILL.md to one of these, and it appears here at once."</p>
            <ul class="skills-roots" tabindex="0" aria-label="Folders searched">
                {roots.iter().map(root).collect_view()}
            </ul>
        }
    });
    view! {
        <Icon name=IconName::Folder />
        <strong>"No skills found"</strong>
        {looked_in}
        <p>"To look elsewhere, change the agent's skill folders in " <a href="/settings">"Settings"</a> "."</p>
    }
    .into_any()
}

/// The catalogue's errors and warnings, folded.
#[component]
pub fn Problems(choices: SkillChoices) -> impl IntoView {
    let problems = Memo::new(move |_| {
        let picker = choices.picker.get();
        picker.catalog().problems.iter().cloned().partition::<Vec<_>, _>(|problem| problem.severity == Severity::Error)
    });
    let counts = Memo::new(move |_| problems.with(|(errors, warnings)| (errors.len(), warnings.len())));
    let total = move || counts.get().0 + counts.get().1;
    let unfolded = RwSignal::new(false);
    let limit = RwSignal::new(PROBLEMS_PER_PAGE);
    let breakdown = move || {
        let (errors, warnings) = counts.get();
        let is_mixed = errors > 0 && warnings > 0;
        is_mixed.then(|| format!("{}, {}", format::counted(errors, "error"), format::counted(warnings, "warning")))
    };
    let list = move || {
        let items = move || {
            problems
                .with(|(errors, warnings)| errors.iter().chain(warnings).take(limit.get()).map(problem).collect_view())
        };
        view! {
            <ul tabindex="0" aria-label="Problems">
                {items}
                <li hidden=move || total() <= limit.get()>
                    <button type="button" class="button" on:click=move |_| *limit.write() += PROBLEMS_PER_PAGE>
                        "Show more"
                    </button>
                </li>
            </ul>
        }
    };
    view! {
        <div class="skills-problems" class:has-errors=move || counts.get().0 != 0 hidden=move || total() == 0>
            <button
                type="button"
                aria-expanded=move || unfolded.get().to_string()
                on:click=move |_| unfolded.update(|unfolded| *unfolded = !*unfolded)
            >
                <Icon name=IconName::Warning />
                <strong>{move || format::counted(total(), "problem")}</strong>
                <span>{breakdown}</span>
                <Icon name=IconName::ChevronDown />
            </button>
            {move || unfolded.get().then(list)}
        </div>
    }
}

fn problem(problem: &SkillProblem) -> AnyView {
    let (class, label) = match problem.severity {
        Severity::Error => ("badge danger", "Error"),
        Severity::Warning => ("badge warning", "Warning"),
    };
    view! {
        <li>
            <span class=class>{label}</span>
            <p>{prose(&problem.message)}</p>
            <code>{problem.path.clone()}</code>
        </li>
    }
    .into_any()
}
