//! The `text-editor` applet: the editor, on a file of the chat's.

use std::time::Duration;

use futures::FutureExt;
use leptos::prelude::*;
use skilldock_protocol::calls;
use skilldock_viewmodel::applets::{href, preview_href, viewer_href};

use super::Applet;
use crate::transport::call;
use crate::ui::{Editor, Note, TextSource};

const POLL: Duration = Duration::from_secs(2);

/// The applet that edits a text file.
#[component]
pub fn TextEditor(applet: Applet) -> impl IntoView {
    let (session_id, path) = untrack(|| (applet.chat.session.id(), applet.target()));
    let name = path.rsplit('/').find(|part| !part.is_empty()).unwrap_or(&path).to_owned();
    let source = TextSource::new({
        // In full, so that it stays this file if the chat's folder changes.
        let folder = applet.chat.setup.attributes.read_untracked().working_dir.clone();
        let path = if path.starts_with(['/', '~']) { path.clone() } else { format!("{folder}/{path}") };
        move |request| {
            call(calls::TextFile { session_id: session_id.clone(), path: path.clone().into(), request }).boxed_local()
        }
    });
    let fallback = Callback::new(move |reason: Option<String>| match reason {
        Some(reason) => refusal(applet, &path, reason),
        None => view! { <div class="applet-note applet-opening" role="status"><p>"Opening…"</p></div> }.into_any(),
    });
    let line = Memo::new(move |_| applet.param("line").and_then(|line| line.parse::<usize>().ok()));
    applet.poll(POLL);
    view! {
        <div class="applet">
            <Editor name source unsaved=applet.unsaved refresh=applet.refresh line fallback />
        </div>
    }
    .into_any()
}

fn refusal(applet: Applet, path: &str, reason: String) -> AnyView {
    let (label, link) = match viewer_href(path) {
        viewer if viewer.starts_with(&href("image-viewer", &[])) => ("Open in the image viewer", viewer),
        _ => ("Preview or download", preview_href(path)),
    };
    view! {
        <Note title="This cannot be edited here" hint=reason>
            <a class="button" href=link>{label}</a>
            <button type="button" class="button" on:click=move |_| applet.refresh.notify()>"Try again"</button>
        </Note>
    }
    .into_any()
}
