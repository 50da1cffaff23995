//! The editor, on one of a skill's files.

use futures::FutureExt;
use leptos::ev;
use leptos::prelude::*;
use skilldock_protocol::{TextReply, calls};

use super::SkillPageState;
use crate::transport::call;
use crate::ui::{DiscardDialog, Editor, Note, TextSource};

/// The editor on a bundled file or, given none, on the skill file.
pub(super) fn editor(state: SkillPageState, file: Option<String>) -> AnyView {
    let SkillPageState { page, key, guard, .. } = state;
    let name = name_of(file.clone());
    let (scope, key) = (page.scope.get_untracked(), key.get_value());
    let source = TextSource::new(move |request| {
        let asked =
            call(calls::SkillFile { scope: scope.clone(), key: key.clone().into(), file: file.clone(), request });
        let tell = move |reply: &Result<_, _>| {
            if matches!(reply, Ok(TextReply::Saved(_))) && !state.key.is_disposed() {
                page.changed.notify();
            }
        };
        asked.inspect(tell).boxed_local()
    });
    // Nothing watches a bundled file, so look again when the person comes back from another program.
    let focus = window_event_listener(ev::focus, move |_| page.changed.notify());
    on_cleanup(move || focus.remove());
    let fallback = Callback::new(|reason: Option<String>| match reason {
        Some(hint) => view! { <Note title="This file cannot be shown here" hint /> }.into_any(),
        None => view! { <div class="applet-note" role="status"><p>"Opening…"</p></div> }.into_any(),
    });
    view! {
        <div class="applet skill-editor">
            <Editor name source unsaved=guard.unsaved refresh=page.changed line=state.line fallback />
        </div>
        <button type="button" class="button" on:click=move |_| guard.ask(move || state.editing.set(None))>
            "Close the file"
        </button>
    }
    .into_any()
}

/// The question before a step loses what was typed in the editor.
pub(super) fn discard_dialog(state: SkillPageState) -> AnyView {
    let subject = Signal::derive(move || name_of(state.editing.get().flatten()));
    let confirmation = state.guard.confirmation(move || state.editing.set(None));
    view! { <DiscardDialog confirmation subject /> }.into_any()
}

fn name_of(file: Option<String>) -> String {
    file.unwrap_or_else(|| "SKILL.md".to_owned())
}
