//! The dock's applet tab: from a link to a running applet, or to what stands in its way.

use leptos::prelude::*;
use leptos::task::spawn_local;
use skilldock_protocol::{AppletMeta, calls};
use skilldock_viewmodel::applets::AppletLink;

use super::Applet;
use super::custom::CustomApplet;
use super::file_browser::FileBrowser;
use super::file_preview::FilePreviewApplet;
use super::gate::PathGate;
use super::git_diff::GitDiff;
use super::git_status::GitStatus;
use super::help::{MissingParams, UnknownApplet, failure, opening};
use super::image_viewer::ImageViewer;
use super::jobs::Jobs;
use super::text_editor::TextEditor;
use crate::state::{Chat, DockState};
use crate::transport::call;

/// Fetches the chat's list of applets. One that is held stays if that fails.
pub(super) fn load_list(dock: DockState) {
    let list = dock.applets;
    if matches!(*list.read_untracked(), Some(Err(_))) {
        list.set(None);
    }
    dock.session.spawn(Box::pin(async move {
        let answer =
            call(calls::LoadApplets { session_id: dock.session.id() }).await.map_err(|error| error.to_string());
        if answer.is_ok() || list.read_untracked().is_none() {
            list.set(Some(answer));
        }
    }));
}

/// Why the list of applets did not load.
pub(super) fn list_failure(dock: DockState, cause: String) -> AnyView {
    failure("The applets could not be loaded", cause, Callback::new(move |()| load_list(dock)))
}

fn meta(dock: DockState, slug: &str) -> Option<AppletMeta> {
    dock.applets.read().as_ref()?.as_ref().ok()?.applets.iter().find(|applet| applet.slug == slug).cloned()
}

/// The title of the dock's applet tab.
pub fn tab_title(dock: DockState) -> String {
    let link = dock.applet.get().unwrap_or_default();
    let name = || meta(dock, &link.slug).map_or_else(|| "Applet".to_owned(), |applet| applet.name);
    link.subject().filter(|_| link.is_viewer()).unwrap_or_else(name)
}

#[derive(Clone, PartialEq)]
enum AppletPhase {
    Loading,
    Failed(String),
    Unknown(String),
    Incomplete(AppletMeta, AppletLink),
    Ready(AppletLink),
}

/// The content of the dock's applet tab.
#[component]
pub fn AppletFrame(chat: Chat, is_front: Memo<bool>) -> impl IntoView {
    load_list(chat.dock);
    let phase = Memo::new(move |last: Option<&AppletPhase>| {
        let Some(link) = chat.dock.applet.get() else { return AppletPhase::Loading };
        match (&*chat.dock.applets.read(), meta(chat.dock, &link.slug), last) {
            (_, _, Some(AppletPhase::Ready(running))) if running.is_same_view(&link) => {
                AppletPhase::Ready(running.clone())
            }
            (None, ..) => AppletPhase::Loading,
            (Some(Err(cause)), ..) => AppletPhase::Failed(cause.clone()),
            (_, None, _) => AppletPhase::Unknown(link.slug),
            (_, Some(applet), _) if !link.missing(&applet).is_empty() => AppletPhase::Incomplete(applet, link),
            _ => AppletPhase::Ready(link),
        }
    });
    let noted_slug = StoredValue::new(String::new());
    let draw = move |phase: AppletPhase| match phase {
        AppletPhase::Loading => opening(),
        AppletPhase::Failed(cause) => list_failure(chat.dock, cause),
        AppletPhase::Unknown(slug) => view! { <UnknownApplet chat slug /> }.into_any(),
        AppletPhase::Incomplete(applet, link) => view! { <MissingParams chat applet link /> }.into_any(),
        AppletPhase::Ready(link) => {
            let path = link.disk_path();
            let content = Callback::new(move |()| {
                note_opened(chat.dock, &link.anchored(&chat.setup.attributes.read_untracked().working_dir), noted_slug);
                mount(Applet::new(chat, link.clone(), is_front))
            });
            view! { <PathGate dock=chat.dock path content /> }.into_any()
        }
    };
    // A list of one, so that each stage gets elements of its own and none of the last one's state.
    let numbered =
        Memo::new(move |last: Option<&(u32, AppletPhase)>| (last.map_or(0, |(count, _)| count + 1), phase.get()));
    view! { <For each=move || [numbered.get()] key=|(count, _)| *count children=move |(_, phase)| untrack(|| draw(phase)) /> }
        .into_any()
}

/// Recent gets each file, but only the first of the folders or diffs that one applet goes through.
fn note_opened(dock: DockState, link: &AppletLink, noted_slug: StoredValue<String>) {
    let is_file = link.is_viewer();
    if !is_file && *noted_slug.read_value() == link.slug {
        return;
    }
    noted_slug.set_value(link.slug.clone());
    let name = meta(dock, &link.slug).filter(|_| !is_file).map(|applet| applet.name);
    let label = name.into_iter().chain(link.subject()).collect::<Vec<_>>().join(": ");
    let href = link.href();
    // The applet works whether or not it is remembered.
    spawn_local(async move { _ = call(calls::NoteAppletOpened { label, href, is_file }).await });
}

fn mount(applet: Applet) -> AnyView {
    match applet.slug().as_str() {
        "git-status" => view! { <GitStatus applet /> }.into_any(),
        "git-diff" => view! { <GitDiff applet /> }.into_any(),
        "file-browser" => view! { <FileBrowser applet /> }.into_any(),
        "file-preview" => view! { <FilePreviewApplet applet /> }.into_any(),
        "image-viewer" => view! { <ImageViewer applet /> }.into_any(),
        "text-editor" => view! { <TextEditor applet /> }.into_any(),
        "jobs" => view! { <Jobs applet /> }.into_any(),
        _ => view! { <CustomApplet applet /> }.into_any(),
    }
}
