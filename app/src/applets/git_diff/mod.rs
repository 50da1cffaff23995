//! The staged or unstaged changes of one file, or of all.

use leptos::prelude::*;
use skilldock_protocol::{GitChange, GitDiffQuery, GitFileDiff, RepoDiff, calls};
use skilldock_viewmodel::applets::{href, viewer_href};
use skilldock_viewmodel::diff::tally;
use skilldock_viewmodel::format::counted;
use skilldock_viewmodel::git::{diff_href, file_label};

use super::Applet;
use super::git_status::{GitLoader, change_badge};
use crate::transport::call;
use crate::ui::{DiffView, LayoutSwitch, Note, Switch};

#[derive(Clone, Copy)]
struct GitDiffState {
    diff: RwSignal<Option<RepoDiff>>,
    staged: Memo<bool>,
    split: RwSignal<bool>,
    choose_staged: Callback<bool>,
}

/// The applet that shows a repository's changes.
#[component]
pub fn GitDiff(applet: Applet) -> impl IntoView {
    let (path, file) = untrack(|| (applet.param("path").unwrap_or_default(), applet.param("file")));
    let (loader, diff) = (GitLoader::new(applet), RwSignal::new(None::<RepoDiff>));
    let is_yes = |value: String| value == "1" || value.eq_ignore_ascii_case("true");
    let staged = Memo::new(move |_| applet.param("staged").is_some_and(is_yes));
    let choose_staged = Callback::new(move |wanted: bool| applet.set_param("staged", wanted.then_some("1")));
    let changes = GitDiffState { diff, staged, split: RwSignal::new(false), choose_staged };
    Effect::watch(move || staged.get(), move |_, _, _| loader.wait(), false);

    let status_href = href("git-status", &[("path", &path)]);
    let all_files = file.is_some().then(|| {
        let path = path.clone();
        view! { <a class="button" href=move || diff_href(&path, None, staged.get())>"All files"</a> }.into_any()
    });
    let request = move || {
        let known = diff.read_untracked().as_ref().map(|diff| diff.version.clone());
        let query = GitDiffQuery { path: path.clone().into(), file: file.clone(), staged: staged.get(), known };
        call(calls::LoadGitDiff { session_id: applet.chat.session.id(), query })
    };
    loader.start(request, move |newer: Option<RepoDiff>| _ = newer.map(|newer| diff.set(Some(newer))));
    view! {
        <div class="applet git-diff">
            <div class="applet-bar">
                <a class="button" href=status_href>"Git changes"</a>
                {all_files}
                <Switch label="Changes" names=["Unstaged", "Staged"] is_second=staged.into() choose=choose_staged />
                <LayoutSwitch split=changes.split />
            </div>
            {move || if loader.is_ready() { body(changes) } else { loader.note() }}
        </div>
    }
    .into_any()
}

fn body(changes: GitDiffState) -> AnyView {
    let diff = changes.diff;
    let count = Memo::new(move |_| diff.read().as_ref().map_or(0, |diff| diff.files.len()));
    // A file that has not changed keeps its rows, and with them the selection and the focus.
    let file = move |index: usize| {
        let file = Memo::new(move |_| {
            diff.read().as_ref().and_then(|diff| Some((diff.folder.clone(), diff.files.get(index)?.clone())))
        });
        move || file.get().map(|(folder, file)| file_view(changes, &folder, file))
    };
    let rest = move || match diff.read().as_ref() {
        Some(diff) if diff.files.is_empty() => empty_view(changes, diff.on_other_side),
        Some(diff) if diff.left_out > 0 => {
            let text = format!("And {} more. Open them from the status.", counted(diff.left_out, "file"));
            view! { <p class="git-remark">{text}</p> }.into_any()
        }
        _ => ().into_any(),
    };
    view! {
        <div class="applet-body" role="group" aria-label="Diff" tabindex="0">
            <For each=move || 0..count.get() key=|index| *index children=file />
            {rest}
        </div>
    }
    .into_any()
}

fn empty_view(changes: GitDiffState, on_other_side: usize) -> AnyView {
    let staged = changes.staged.get_untracked();
    let (this, other) = if staged { ("staged", "unstaged") } else { ("unstaged", "staged") };
    let title = format!("No {this} changes");
    if on_other_side == 0 {
        return view! { <Note title hint=format!("There are no {other} changes either.") /> }.into_any();
    }
    view! {
        <Note title hint=format!("There are {other} changes in {}.", counted(on_other_side, "file"))>
            <button type="button" class="button" on:click=move |_| changes.choose_staged.run(!staged)>
                {format!("Show {other} changes")}
            </button>
        </Note>
    }
    .into_any()
}

fn file_view(changes: GitDiffState, folder: &str, diff: GitFileDiff) -> AnyView {
    let GitFileDiff { file, notes, hunks } = diff;
    let (added, removed) = tally(&hunks);
    let counts = (!hunks.is_empty()).then(|| {
        view! {
            <span class="git-change" data-tone="added">{format!("+{added}")}</span>
            <span class="git-change" data-tone="removed">{format!("−{removed}")}</span>
        }
        .into_any()
    });
    let open = (!matches!(file.change, GitChange::Deleted | GitChange::BothDeleted)).then(|| {
        let (href, label) = (viewer_href(&format!("{folder}/{}", file.path)), format!("Open {}", file.path));
        view! { <a class="button ghost" href=href aria-label=label>"Open"</a> }.into_any()
    });
    let alone = diff_href(folder, Some(&file.path), changes.staged.get_untracked());
    let notes: Vec<_> = notes.into_iter().map(|note| view! { <p class="git-remark">{note}</p> }).collect();
    view! {
        <div class="git-file">
            <div class="git-file-head">
                <a class="git-name" href=alone>{file_label(&file)}</a>
                {change_badge(file.change)}
                {counts}
                {open}
            </div>
            {notes}
            <DiffView hunks split=changes.split />
        </div>
    }
    .into_any()
}
