//! A repository's branch and changed files, with staging and committing.

mod files;
mod loader;
mod state;

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use skilldock_protocol::{GitAction, GitSection};
use skilldock_viewmodel::applets::href;
use skilldock_viewmodel::format::counted;
use skilldock_viewmodel::git::{commit_blocker, diff_href, head_name, tracking};

use super::Applet;
use crate::ui::{ErrorBanner, Icon, IconName, Note, callout, is_composing};
pub(super) use files::change_badge;
use files::section_view;
pub(super) use loader::GitLoader;
use state::RepoState;

/// The applet that stages and commits.
#[component]
pub fn GitStatus(applet: Applet) -> impl IntoView {
    let repo = RepoState::new(applet);
    let is_ready = Memo::new(move |_| repo.loader.is_ready());
    let content = move || is_ready.get().then(|| vec![bar(repo), body(repo), commit_form(repo)]);
    view! { <div class="applet git-status">{move || repo.loader.note()} {content}</div> }.into_any()
}

fn bar(repo: RepoState) -> AnyView {
    let status = repo.status;
    let all_changes = move || {
        let status = status.read();
        diff_href(&status.folder, None, status.totals.iter().sum::<usize>() == status.total(GitSection::Staged))
    };
    view! {
        <div class="applet-bar">
            <Icon name=IconName::Fork />
            <div class="git-head">
                <strong>{move || head_name(&status.read().head)}</strong>
                <span>{move || tracking(&status.read().head)}</span>
            </div>
            <a class="button" href=all_changes hidden=move || status.read().files.is_empty()>"View diff"</a>
        </div>
    }
    .into_any()
}

fn body(repo: RepoState) -> AnyView {
    let status = repo.status;
    let place = Memo::new(move |_| status.with(|status| (status.folder.clone(), status.root.clone())));
    let place = move || {
        let (folder, root) = place.get();
        if folder == root {
            return view! { <p class="git-remark">{folder}</p> }.into_any();
        }
        view! {
            <p class="git-remark">
                {format!("Only changes in {folder} are shown. ")}
                <a href=href("git-status", &[("path", &root)])>"Open the whole repository"</a>
            </p>
        }
        .into_any()
    };
    let operation = move || {
        status.read().operation.as_deref().map(|name| {
            let next = if name == "merge" { "commit".to_owned() } else { format!("run git {name} --continue") };
            let text = format!("A {name} is in progress. Once no conflict is left, {next}.");
            callout("", IconName::Info, text)
        })
    };
    let clean = move || {
        let note = || view! { <Note title="No changes" hint="Files appear here as they change." /> }.into_any();
        status.read().files.is_empty().then(note)
    };
    let sections = Vec::from(GitSection::ALL.map(|section| section_view(repo, section)));
    view! { <div class="applet-body" node_ref=repo.list>{place} {operation} {sections} {clean}</div> }.into_any()
}

fn commit_form(repo: RepoState) -> AnyView {
    let on_keydown = move |event: KeyboardEvent| {
        if event.key() == "Enter" && (event.ctrl_key() || event.meta_key()) && !is_composing(&event) {
            event.prevent_default();
            repo.commit();
        }
    };
    let hint = move || {
        let (status, receipt) = (repo.status.read(), repo.receipt.get());
        match repo.queue.read().first() {
            Some(GitAction::Commit { .. }) => "Committing…".to_owned(),
            Some(GitAction::Move { .. }) => "Updating the staged files…".to_owned(),
            None if !receipt.is_empty() && status.total(GitSection::Staged) == 0 => receipt,
            None => commit_blocker(&status).unwrap_or_else(|| {
                format!("The commit will hold {}.", counted(status.total(GitSection::Staged), "file"))
            }),
        }
    };
    view! {
        <div class="git-commit">
            <ErrorBanner message=repo.failure />
            <textarea
                class="input"
                aria-label="Commit message"
                placeholder="Commit message"
                prop:value=move || repo.message.get()
                on:input=move |event| repo.set_message(event_target_value(&event))
                on:keydown=on_keydown
            ></textarea>
            <p role="status">{hint}</p>
            <button
                type="button"
                class="button primary"
                disabled=move || !repo.can_commit()
                on:click=move |_| repo.commit()
            >
                "Commit"
            </button>
        </div>
    }
    .into_any()
}
