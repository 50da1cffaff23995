//! Where an agent's skills come from, with a count that follows the typing.

use leptos::prelude::*;
use skilldock_protocol::{RootsPreview, SearchedRoot, Severity, SkillProblem, all_into, calls};
use skilldock_viewmodel::format;

use super::form::Form;
use crate::transport::call;
use crate::ui::{Icon, IconName, Query, callout, focus_soon_on};

const TYPING_PAUSE_MS: u32 = 250;
const PROBLEMS_SHOWN: usize = 50;

/// What a search found, with the folders that it was asked for.
#[derive(Clone)]
struct Found {
    asked: Option<Vec<String>>,
    preview: RootsPreview,
}

/// The fields for an agent's skill folders.
#[component]
pub fn SkillFolders(form: Form) -> impl IntoView {
    let found = RwSignal::new(None::<Found>);
    let failure = RwSignal::new(None::<String>);
    let query = Query::pending();
    let question = Memo::new(move |_| (form.roots(), form.working_dir.read().trim().to_owned()));
    Effect::new(move || {
        let (asked, working_dir) = question.get();
        let request = call(calls::PreviewRoots { roots: asked.clone().map(all_into), working_dir: working_dir.into() });
        query.run_after(TYPING_PAUSE_MS, request, move |answer| {
            failure.set(answer.as_ref().err().map(|error| format!("The skills could not be counted. {error}")));
            found.set(answer.ok().map(|preview| Found { asked, preview }));
        });
    });

    let choose = move |has_own: bool| {
        form.has_own_folders.set(has_own);
        if has_own && form.folders.read_untracked().is_empty() {
            form.folders.set(vec![String::new()]);
        }
    };
    let choice = move |has_own: bool, label: &'static str| {
        view! {
            <label class="choice">
                <input
                    type="radio"
                    name="skill-folders"
                    prop:checked=move || form.has_own_folders.get() == has_own
                    on:change=move |_| choose(has_own)
                />
                {label}
            </label>
        }
    };
    let standard = move || {
        let found = found.get().filter(|found| found.asked.is_none() && !form.has_own_folders.get());
        found.map(|found| standard_roots(found.preview.roots))
    };
    let total = move || match &*found.read() {
        _ if query.is_loading() => "Counting skills…".to_owned(),
        Some(found) => format!("{} in all", format::counted(found.preview.skill_count, "skill")),
        None => String::new(),
    };
    view! {
        <div class="choices" role="radiogroup" aria-label="Skill folders">
            {choice(false, "The standard folders")}
            {choice(true, "Folders that I choose")}
        </div>
        {standard}
        <Show when=move || form.has_own_folders.get()>
            <OwnFolders folders=form.folders found />
        </Show>
        <div role="status">
            <p class="progress skill-total">
                <span class="spinner" hidden=move || !query.is_loading()></span>
                {total}
            </p>
            {move || failure.get().map(|failure| callout("danger", IconName::Warning, failure))}
        </div>
        {move || found.get().and_then(|found| problems(found.preview.problems))}
    }
}

#[component]
fn OwnFolders(folders: RwSignal<Vec<String>>, found: RwSignal<Option<Found>>) -> impl IntoView {
    let row = move |index: usize| {
        let path = move || folders.read().get(index).cloned().unwrap_or_default();
        let root = Memo::new(move |_| {
            let (path, found) = (path(), found.read());
            let Found { asked, preview } = found.as_ref()?;
            let place = asked.as_ref()?.iter().position(|asked| asked == path.trim())?;
            preview.roots.get(place).cloned()
        });
        let remove = move |_| {
            folders.write().remove(index);
            focus_soon_on("add-folder".to_owned());
        };
        view! {
            <div class="input-row">
                <input
                    id=format!("folder-{index}")
                    class="input"
                    placeholder="~/skills"
                    autocomplete="off"
                    autocapitalize="off"
                    spellcheck="false"
                    aria-label=format!("Folder {}", index + 1)
                    aria-describedby=format!("folder-{index}-count")
                    prop:value=path
                    on:input=move |event| folders.write()[index] = event_target_value(&event)
                />
                <span
                    id=format!("folder-{index}-count")
                    class="folder-count"
                    class:missing=move || root.read().as_ref().is_some_and(|root| !root.exists)
                >
                    {move || root.read().as_ref().map(count)}
                </span>
                <button
                    type="button"
                    class="icon-button"
                    aria-label=format!("Remove folder {}", index + 1)
                    on:click=remove
                >
                    <Icon name=IconName::Close />
                </button>
            </div>
        }
    };
    let add = move |_| {
        focus_soon_on(format!("folder-{}", folders.read_untracked().len()));
        folders.write().push(String::new());
    };
    view! {
        <div class="field">
            <For each=move || 0..folders.read().len() key=|index| *index children=row />
            <button id="add-folder" type="button" class="button" on:click=add>
                <Icon name=IconName::Plus />
                "Add folder"
            </button>
        </div>
    }
}

fn count(root: &SearchedRoot) -> String {
    if root.exists { format::counted(root.skill_count, "skill") } else { "Not found".to_owned() }
}

/// Most standard folders exist on no one machine, so those are folded away.
fn standard_roots(roots: Vec<SearchedRoot>) -> AnyView {
    let list = |roots: Vec<SearchedRoot>| {
        let item = |root: SearchedRoot| {
            let count = count(&root);
            view! { <li><code>{root.path}</code><span class="folder-count">{count}</span></li> }
        };
        view! { <ul class="root-list" hidden=roots.is_empty()>{roots.clone().into_iter().map(item).collect_view()}</ul> }
    };
    let (present, missing): (Vec<_>, Vec<_>) = roots.into_iter().partition(|root| root.exists);
    let (has_missing, summary) =
        (!missing.is_empty(), format!("Also looked for {}", format::counted(missing.len(), "folder")));
    view! {
        {list(present)}
        <details hidden=!has_missing>
            <summary>{summary}</summary>
            {list(missing)}
        </details>
    }
    .into_any()
}

fn problems(mut problems: Vec<SkillProblem>) -> Option<AnyView> {
    if problems.is_empty() {
        return None;
    }
    let mut summary = format::counted(problems.len(), "problem");
    if problems.len() > PROBLEMS_SHOWN {
        summary.push_str(&format!(", of which the first {PROBLEMS_SHOWN} are shown"));
    }
    let is_short = problems.len() <= 3;
    problems.sort_by_key(|problem| problem.severity);
    let item = |SkillProblem { path, message, severity }| {
        let tone = if severity == Severity::Error { "danger" } else { "warning" };
        callout(tone, IconName::Warning, format!("{message}\n{path}"))
    };
    let view = view! {
        <details open=is_short>
            <summary>{summary}</summary>
            {problems.into_iter().take(PROBLEMS_SHOWN).map(item).collect_view()}
        </details>
    };
    Some(view.into_any())
}
