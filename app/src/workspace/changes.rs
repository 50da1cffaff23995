//! The line under an answer that says how many files changed, with Review and Undo.

use leptos::prelude::*;
use skilldock_protocol::{self as protocol, ControlAction, Turn, calls};
use skilldock_viewmodel::format;

use super::review::ReviewDialog;
use crate::parts::part;
use crate::state::{Chat, StreamState};
use crate::transport::call;
use crate::ui::{ErrorBanner, Icon, IconName, Modal, PageAction, visible};

const NAMED_CONFLICTS: usize = 10;

part!(static LINE: Part<(Chat, u64)> = |(chat, seq)| line(chat, seq), in menus);
part!(static RETRY: Part<(Chat, u64, RwSignal<bool>)> = |(chat, seq, open)| retry_dialog(chat, seq, open), in menus);

/// What a turn changed, if it changed anything.
#[component]
pub fn TurnChanges(chat: Chat, seq: u64) -> impl IntoView {
    let has_changes = chat.stream.with_turn_untracked(seq, |turn| turn.changes.is_some()).unwrap_or(false);
    has_changes.then(|| LINE.view((chat, seq)))
}

/// Asks whether a retry should first undo its turn's changes.
#[component]
pub fn RetryDialog(chat: Chat, seq: u64, open: RwSignal<bool>) -> impl IntoView {
    (move || open.get().then(|| RETRY.view((chat, seq, open)))).into_any()
}

/// How many changes to files, by the turn at `seq` and those after it, have not been undone.
pub fn standing_changes(stream: StreamState, seq: u64) -> usize {
    let stands = |turn: &&Turn| turn.seq >= seq && !turn.is_undone();
    let transcript = stream.transcript.read();
    transcript.turns.iter().filter(stands).filter_map(|turn| Some(turn.changes.as_ref()?.changed.file_count)).sum()
}

/// Undoes the turn at `seq` and those after it. It goes on with `then` only if no file was left alone.
pub fn undo_then(chat: Chat, seq: u64, action: PageAction, then: Callback<()>) {
    let request = call(calls::UndoSince { session_id: chat.session.id(), turn_seq: seq });
    action.run("", request, move |undone| match undone.conflicts.is_empty() {
        true => then.run(()),
        false => action.error.set(Some(format!("{} Nothing was sent yet.", conflict_text(&undone.conflicts)))),
    });
}

fn conflict_text(conflicts: &[String]) -> String {
    let more = if conflicts.len() > NAMED_CONFLICTS { " and others" } else { "" };
    let named = conflicts[..conflicts.len().min(NAMED_CONFLICTS)].join(", ");
    format!("Changed since in the same places, and so left alone: {named}{more}.")
}

fn line(chat: Chat, seq: u64) -> AnyView {
    let changes = Memo::new(move |_| chat.stream.with_turn(seq, |turn| turn.changes.clone()).flatten());
    let read = move |part: fn(&protocol::TurnChanges) -> bool| changes.read().as_deref().is_some_and(part);
    let is_undone = move || read(protocol::TurnChanges::is_undone);
    let count = changes.read_untracked().as_ref().map_or(0, |changes| changes.changed.file_count);
    let (action, reviewing) = (PageAction::new(), RwSignal::new(false));
    let is_blocked = move || chat.stream.running.get() || !chat.session.joined.get();
    let undo = move |force| {
        action.run("", call(calls::Undo { session_id: chat.session.id(), turn_seq: seq, force }), drop);
    };
    // One button, so that it keeps the focus.
    let toggle = move |_| match is_undone() {
        true => action.run("", call(calls::Redo { session_id: chat.session.id(), turn_seq: seq }), drop),
        false => undo(false),
    };
    let state = move || match (is_undone(), read(|it| it.conflicts.is_empty())) {
        (true, true) => Some("Undone"),
        (true, false) => Some("Partly undone"),
        (false, _) => None,
    };
    let conflicts = move || {
        let conflicts = Some(changes.get()?.conflicts).filter(|conflicts| !conflicts.is_empty())?;
        Some(view! {
            <div class="callout warning" role="status">
                <Icon name=IconName::Warning />
                <p>{visible(&conflict_text(&conflicts))}</p>
                <button
                    type="button"
                    class="button"
                    title="Put these files back as they were before the turn. Redo brings your changes back."
                    disabled=is_blocked
                    on:click=move |_| undo(true)
                >
                    "Undo these too"
                </button>
            </div>
        })
    };
    let folder = changes.read_untracked().as_ref().map(|it| it.changed.working_dir.clone()).unwrap_or_default();
    view! {
        <div class="turn-changes" role="group" aria-label="Changed files">
            <div class="turn-changes-line">
                <Icon name=IconName::File />
                <span>{format!("{} changed", format::counted(count, "file"))}</span>
                <span role="status">{move || state().map(|state| view! { <span class="badge">{state}</span> })}</span>
                <button type="button" class="button ghost" on:click=move |_| reviewing.set(true)>"Review"</button>
                <button
                    type="button"
                    class="button ghost"
                    aria-busy=move || action.is_busy().then_some("true")
                    disabled=is_blocked
                    on:click=toggle
                >
                    {move || if is_undone() { "Redo" } else { "Undo" }}
                </button>
            </div>
            {conflicts}
            <ErrorBanner message=action.error />
            {move || reviewing.get().then(|| view! { <ReviewDialog session=chat.session seq open=reviewing /> })}
        </div>
        // Below the line, so that their going does not move Retry to where Undo was.
        {move || (!is_undone()).then(|| super::results::cards(chat, seq, folder.clone()))}
    }
    .into_any()
}

fn retry_dialog(chat: Chat, seq: u64, open: RwSignal<bool>) -> AnyView {
    let (action, files) = (PageAction::new(), format::counted(untrack(|| standing_changes(chat.stream, seq)), "file"));
    let retry = Callback::new(move |()| {
        open.set(false);
        chat.outbox.start(ControlAction::Retry);
    });
    view! {
        <Modal title="Undo before the retry?" class="retry-dialog" on_close=Callback::new(move |()| open.set(false))>
            <p>{format!("This answer changed {files}. Once it is replaced, its changes can no longer be undone.")}</p>
            <p class="dialog-error" role="alert">{move || action.error.get()}</p>
            <div class="dialog-actions">
                <button type="button" class="button" on:click=move |_| retry.run(())>"Keep them and retry"</button>
                <button type="button" class="button primary" autofocus on:click=move |_| undo_then(chat, seq, action, retry)>
                    "Undo and retry"
                </button>
            </div>
        </Modal>
    }
    .into_any()
}
