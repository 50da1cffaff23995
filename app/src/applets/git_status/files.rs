//! One section of the status: its files, each with its diff and its way in or out of the index.

use leptos::prelude::*;
use skilldock_protocol::limits::MAX_GIT_LISTED_FILES;
use skilldock_protocol::{GitAction, GitChange, GitFile, GitSection};
use skilldock_viewmodel::format::{count, counted};
use skilldock_viewmodel::git::{change_name, diff_href, file_label, section_name};

use super::state::RepoState;

const PAGE_FILES: usize = 200;

/// One section of the status, with its files.
pub fn section_view(repo: RepoState, section: GitSection) -> AnyView {
    let shown = RwSignal::new(PAGE_FILES);
    let total = Memo::new(move |_| repo.status.read().total(section));
    let left = move || total.get().saturating_sub(shown.get());
    let files = move || {
        let status = repo.status.read();
        status.files.iter().filter(|file| file.section == section).take(shown.get()).cloned().collect::<Vec<_>>()
    };
    let more = move || match left() {
        0 => ().into_any(),
        left if shown.get() >= MAX_GIT_LISTED_FILES => {
            view! { <p class="git-remark">{format!("And {} more.", counted(left, "file"))}</p> }.into_any()
        }
        left => view! {
            <button type="button" class="button changes-more" on:click=move |_| *shown.write() += PAGE_FILES>
                {format!("Show more ({} left)", count(left))}
            </button>
        }
        .into_any(),
    };
    let name = section_name(section);
    // Each conflict deserves a look of its own.
    let move_all = (section != GitSection::Conflicted).then(|| move_button(repo, section, None));
    view! {
        <div class="git-section" role="group" aria-label=name hidden=move || total.get() == 0>
            <div class="git-section-head">
                <strong>{name}</strong>
                <span class="badge">{move || count(total.get())}</span>
                {move_all}
            </div>
            <ul><For each=files key=GitFile::clone children=move |file| row(repo, file) /></ul>
            {more}
        </div>
    }
    .into_any()
}

fn row(repo: RepoState, file: GitFile) -> AnyView {
    let href = diff_href(&repo.status.read_untracked().folder, Some(&file.path), file.section == GitSection::Staged);
    view! {
        <li>
            <a class="git-name" href=href>{file_label(&file)}</a>
            {change_badge(file.change)}
            {move_button(repo, file.section, Some(file.path.clone()))}
        </li>
    }
    .into_any()
}

/// A badge that says what happened to a file.
pub fn change_badge(change: GitChange) -> AnyView {
    let (name, tone) = change_name(change);
    view! { <span class="git-change" data-tone=tone>{name}</span> }.into_any()
}

fn move_button(repo: RepoState, section: GitSection, file: Option<String>) -> AnyView {
    let verb = match section {
        GitSection::Staged => "Unstage",
        GitSection::Conflicted => "Mark resolved",
        _ => "Stage",
    };
    let (class, text, label) = match &file {
        Some(file) => ("button ghost git-move", verb.to_owned(), format!("{verb} {file}")),
        None => ("button", format!("{verb} all"), format!("{verb} all {} files", section_name(section).to_lowercase())),
    };
    let action = GitAction::Move { section, file };
    let queued = action.clone();
    let is_busy = move || repo.queue.read().contains(&queued).to_string();
    view! {
        <button type="button" class=class aria-label=label aria-busy=is_busy on:click=move |_| repo.act(action.clone())>
            {text}
        </button>
    }
    .into_any()
}
