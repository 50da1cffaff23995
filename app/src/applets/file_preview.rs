//! The `file-preview` applet: a document as its reader would see it, and any file to download.

use std::time::Duration;

use leptos::prelude::*;
use skilldock_protocol::{ErrorCode, FilePreview, PreviewContent, SessionId, calls};
use skilldock_viewmodel::applets::href;
use skilldock_viewmodel::files;
use skilldock_viewmodel::format::prose;

use super::Applet;
use crate::transport::{call, with_read_key};
use crate::ui::{Icon, IconName, ImageSession, LongText, Markdown, Note, use_query, use_serial_query};

const POLL: Duration = Duration::from_secs(2);

/// The applet that previews a file, and follows its changes.
#[component]
pub fn FilePreviewApplet(applet: Applet) -> impl IntoView {
    let (path, id) = (applet.target(), applet.chat.session.id());
    let (folder, name) = files::split(&path);
    provide_context(ImageSession { id: id.clone(), folder: Some(folder.to_owned()) });
    let (name, in_folder) = (name.to_owned(), files::folder_href(folder));
    let (download, path) = (with_read_key(&files::download_href(&id, &path)), StoredValue::new(path));
    let (loaded, network) = (RwSignal::new(None::<Result<FilePreview, String>>), RwSignal::new(false));
    applet.poll(POLL);
    let request = move || {
        applet.refresh.track();
        let known = loaded.read_untracked().iter().flatten().map(|preview| preview.version.clone()).next();
        call(calls::LoadPreview { session_id: id.clone(), path: path.get_value().into(), known })
    };
    use_serial_query(request, move |answer| match answer {
        Ok(preview) if preview.content.is_none() => {}
        Err(error) if error.code == ErrorCode::Network && loaded.read_untracked().is_some() => {}
        answer => loaded.set(Some(answer.map_err(|error| prose(&error.message)))),
    });
    let shown = Memo::new(move |_| loaded.get());
    let facts =
        move || shown.read().iter().flatten().map(|it| format!("{} · {}", it.kind, files::size(it.bytes))).next();
    let is_text = move || {
        let content = shown.read().iter().flatten().find_map(|preview| preview.content.clone());
        !matches!(content, None | Some(PreviewContent::Pdf | PreviewContent::Image | PreviewContent::Other))
    };
    let body = move || match shown.get() {
        None => view! { <Note title="Opening…" /> }.into_any(),
        Some(Err(cause)) => view! { <Note title="This file cannot be shown" hint=cause /> }.into_any(),
        Some(Ok(preview)) => content(applet, path.get_value(), preview, network),
    };
    view! {
        <div class="applet file-preview">
            <div class="applet-bar">
                <span class="applet-title" title=path.get_value()>{name}</span>
                <a class="button ghost" hidden=move || !is_text() href=href("text-editor", &[("file", &path.get_value())])>"Edit"</a>
                <a class="button" hidden=move || facts().is_none() href=download download=""><Icon name=IconName::Download />"Download"</a>
                <a class="icon-button" href=in_folder aria-label="Show in its folder" title="Show in its folder">
                    <Icon name=IconName::Folder />
                </a>
            </div>
            {body}
            <p class="files-status">{facts}</p>
        </div>
    }
    .into_any()
}

fn content(applet: Applet, path: String, preview: FilePreview, network: RwSignal<bool>) -> AnyView {
    let (id, version, name) = (applet.chat.session.id(), &preview.version, files::split(&path).1.to_owned());
    let scrolled = |content: AnyView| {
        view! { <div class="preview-body" role="group" aria-label="Preview" tabindex="0">{content}</div> }.into_any()
    };
    match preview.content.unwrap_or(PreviewContent::Other) {
        PreviewContent::Pdf => {
            let src =
                with_read_key(&format!("{}&inline=true&v={version}", files::download_href(&id, &path))) + "#navpanes=0";
            view! { <iframe title=name src=src></iframe> }.into_any()
        }
        PreviewContent::Html => page(id, path, name, network),
        PreviewContent::Image => {
            scrolled(view! { <img src=with_read_key(&files::image_src(&id, &path, version)) alt=name /> }.into_any())
        }
        PreviewContent::Markdown(text) => scrolled(view! { <Markdown text /> }.into_any()),
        PreviewContent::Text(text) => scrolled(view! { <LongText text /> }.into_any()),
        PreviewContent::Table { rows, is_cut } => scrolled(table(rows, is_cut)),
        PreviewContent::Other => {
            let hint = "There is no preview for this file. Download it to open it in its own program.";
            view! { <Note title=format!("{}, {}", preview.kind, files::size(preview.bytes)) hint /> }.into_any()
        }
    }
}

fn table(rows: Vec<Vec<String>>, is_cut: bool) -> AnyView {
    let mut rows = rows.into_iter();
    let head = rows.next().into_iter().flatten().map(|cell| view! { <th scope="col">{cell}</th> }).collect_view();
    let row = |cells: Vec<String>| view! { <tr>{cells.into_iter().map(|cell| view! { <td>{cell}</td> }).collect_view()}</tr> };
    view! {
        <table><thead><tr>{head}</tr></thead><tbody>{rows.map(row).collect_view()}</tbody></table>
        <p class="hint" hidden=!is_cut>"This is only the start of the table. Download it to see it all."</p>
    }
    .into_any()
}

/// The server's policy, and not this frame's attribute alone, keeps the page from our origin and the network.
fn page(session_id: SessionId, path: String, name: String, network: RwSignal<bool>) -> AnyView {
    let open = move || {
        call(calls::OpenPage { session_id: session_id.clone(), path: path.clone().into(), network: network.get() })
    };
    let address = use_query(Trigger::new(), open);
    let frame = move || match address.get()? {
        Ok(src) => Some(
            view! { <iframe title=name.clone() sandbox="allow-scripts allow-forms allow-modals" src=src></iframe> }
                .into_any(),
        ),
        Err(cause) => Some(view! { <Note title="This page cannot be shown" hint=cause /> }.into_any()),
    };
    view! {
        {frame}
        <div class="custom-applet-foot">
            <Icon name=IconName::Shield />
            <span>{move || if network.get() { "In a sandbox, with the network" } else { "In a sandbox, with no network" }}</span>
            <button type="button" class="button ghost" on:click=move |_| network.update(|on| *on = !*on)>
                {move || if network.get() { "Block the network" } else { "Allow the network" }}
            </button>
        </div>
    }
    .into_any()
}
