//! The files that differ between two folders, each with its lines.

use leptos::prelude::*;
use skilldock_protocol::{FileChange, FileDiff, FolderChanges};
use skilldock_viewmodel::diff::tally;
use skilldock_viewmodel::format::{count, counted};

use crate::ui::{DiffView, Icon, IconName, LayoutSwitch, retry_callout};

/// Later files start folded.
const OPEN_FILES: usize = 10;

/// A comparison of two folders: the wait, the failure or the files.
pub fn changes_view(changes: Memo<Option<Result<FolderChanges, String>>>, again: Trigger, with_notes: bool) -> AnyView {
    let content = move || match changes.get() {
        None => view! { <p class="drift-wait" role="status"><span class="spinner"></span> "Comparing…"</p> }.into_any(),
        Some(Err(error)) => retry_callout(error, again),
        Some(Ok(FolderChanges { files, notes, .. })) => {
            let notes =
                (with_notes && !notes.is_empty()).then(|| view! { <p class="drift-note">{notes.join(" ")}</p> });
            view! { {notes} <FolderDiff files /> }.into_any()
        }
    };
    content.into_any()
}

/// The files that differ between two folders.
#[component]
pub fn FolderDiff(files: Vec<FileDiff>) -> impl IntoView {
    let split = RwSignal::new(false);
    let tally = [FileChange::Changed, FileChange::Added, FileChange::Removed].into_iter().filter_map(|change| {
        let number = files.iter().filter(|file| file.change == change).count();
        (number > 0).then(|| format!("{} {}", counted(number, "file"), word(change)))
    });
    let tally = if files.is_empty() { "No file differs.".to_owned() } else { tally.collect::<Vec<_>>().join(", ") };
    let has_lines = files.iter().any(|file| !file.hunks.is_empty());
    let files: Vec<_> =
        files.into_iter().enumerate().map(|(at, file)| file_view(file, at < OPEN_FILES, split)).collect();
    view! {
        <div class="folder-diff">
            <div class="folder-diff-head">{tally} {has_lines.then(|| view! { <LayoutSwitch split /> })}</div>
            {files}
        </div>
    }
    .into_any()
}

fn word(change: FileChange) -> &'static str {
    match change {
        FileChange::Added => "added",
        FileChange::Changed => "changed",
        FileChange::Removed => "removed",
    }
}

fn file_view(FileDiff { path, change, notes, hunks }: FileDiff, open: bool, split: RwSignal<bool>) -> AnyView {
    let (added, removed) = tally(&hunks);
    let figures = (!hunks.is_empty()).then(|| format!("+{} −{}", count(added), count(removed)));
    let class = match change {
        FileChange::Added => "badge success",
        FileChange::Changed => "badge",
        FileChange::Removed => "badge danger",
    };
    let summary = view! {
        <summary>
            <Icon name=IconName::ChevronDown />
            <code>{path}</code>
            <span class=class>{word(change)}</span>
            <small>{figures}</small>
        </summary>
    }
    .into_any();
    view! {
        <details class="folder-diff-file" open=open>
            {summary}
            {(!notes.is_empty()).then(|| view! { <p>{notes.join(" ")}</p> })}
            {(!hunks.is_empty()).then(|| view! { <DiffView hunks split /> })}
        </details>
    }
    .into_any()
}
