//! The `image-viewer` applet. The image is only ever an `<img>`, in which an SVG's scripts do not run.

mod stage;

use std::time::Duration;

use leptos::html;
use leptos::prelude::*;
use skilldock_protocol::{ApiError, ErrorCode, ImageInfo, calls};
use skilldock_viewmodel::applets::href;
use skilldock_viewmodel::files;
use skilldock_viewmodel::format::prose;
use skilldock_viewmodel::zoom::Placement;

use self::stage::{CENTRE, Stage, ZOOM_STEP};
use super::Applet;
use crate::transport::{call, with_read_key};
use crate::ui::{Icon, IconName, Note, use_serial_query};

const POLL: Duration = Duration::from_secs(2);
/// CSS's size for an image that has none, which some browsers report as zero.
const DEFAULT_SIZE: (f64, f64) = (300.0, 150.0);

#[derive(Clone, Copy)]
struct Viewer {
    applet: Applet,
    path: StoredValue<String>,
    info: Memo<Option<ImageInfo>>,
    /// The version of the file that the browser could not draw.
    broken_version: RwSignal<Option<String>>,
    stage: Stage,
}

/// The applet that shows an image.
#[component]
pub fn ImageViewer(applet: Applet) -> impl IntoView {
    let path = StoredValue::new(applet.target());
    let answer = RwSignal::new(None::<Result<ImageInfo, ApiError>>);
    applet.poll(POLL);
    let request = move || {
        applet.refresh.track();
        call(calls::LoadImageInfo { session_id: applet.chat.session.id(), path: path.get_value().into() })
    };
    use_serial_query(request, move |result| {
        // While the server is away, the image that is showing stays.
        let is_away = result.as_ref().is_err_and(|error| error.code == ErrorCode::Network);
        if !is_away || answer.read_untracked().is_none() {
            answer.set(Some(result));
        }
    });
    let info = Memo::new(move |_| answer.get()?.ok());
    let viewer = Viewer { applet, path, info, broken_version: RwSignal::new(None), stage: Stage::default() };
    let problem = Memo::new(move |_| match answer.get()? {
        Err(error) => Some(error),
        Ok(info) => (viewer.broken_version.get() == Some(info.version)).then(|| {
            ApiError::invalid(format!("This {} file is damaged, or this browser cannot draw it.", info.format))
        }),
    });
    let is_shown = Memo::new(move |_| info.read().is_some() && problem.read().is_none());
    let body = move || match problem.get() {
        Some(error) => problem_note(viewer, error),
        None if is_shown.get() => picture(viewer),
        None => view! { <Note title="Loading the image…" /> }.into_any(),
    };
    view! {
        <div class="applet image-viewer" on:keydown=move |event| viewer.stage.on_keydown(&event)>
            {toolbar(viewer, is_shown)}
            {body}
            <p class="files-status">{move || is_shown.get().then(|| facts(viewer))}</p>
        </div>
    }
    .into_any()
}

fn toolbar(viewer: Viewer, is_shown: Memo<bool>) -> AnyView {
    let (stage, path) = (viewer.stage, viewer.path.get_value());
    let (name, in_folder) = (files::split(&path).1.to_owned(), files::folder_href(&path));
    let zoom = move |label: &'static str, key: char, icon: IconName, factor: f64| {
        let (title, zoom) = (format!("{label} ({key})"), move |_| stage.zoom(factor, CENTRE));
        view! { <button type="button" class="icon-button" aria-label=label title=title on:click=zoom><Icon name=icon /></button> }
            .into_any()
    };
    let preset = move |label: &'static str, title: &'static str, placement: Option<Placement>| {
        let scale = |placement: Option<Placement>| placement.map(|placement| placement.scale);
        let is_on = move || (scale(stage.placement.get()) == scale(placement)).to_string();
        let choose = move |_| stage.placement.set(placement);
        view! { <button type="button" class="button ghost" title=title aria-pressed=is_on on:click=choose>{label}</button> }
            .into_any()
    };
    view! {
        <div data-repeats class="applet-bar">
            <span class="applet-title" title=path>{name}</span>
            <div class="image-tools" hidden=move || !is_shown.get()>
                {zoom("Zoom out", '-', IconName::Minus, 1.0 / ZOOM_STEP)}
                {zoom("Zoom in", '+', IconName::Plus, ZOOM_STEP)}
                {preset("Fit", "Show the whole image (0)", None)}
                {preset("100%", "Actual size (1)", Some(Placement::ACTUAL_SIZE))}
                <a class="icon-button" href=in_folder aria-label="Show in its folder" title="Show in its folder">
                    <Icon name=IconName::Folder />
                </a>
            </div>
        </div>
    }
    .into_any()
}

fn picture(viewer: Viewer) -> AnyView {
    let Viewer { applet, path, info, broken_version, stage } = viewer;
    let image = NodeRef::<html::Img>::new();
    let src = move || {
        let version = info.get()?.version;
        Some(with_read_key(&files::image_src(&applet.chat.session.id(), &path.read_value(), &version)))
    };
    let on_load = move |_| {
        let Some(image) = image.try_get_untracked().flatten() else { return };
        let natural = (f64::from(image.natural_width()), f64::from(image.natural_height()));
        let drawn = info.get_untracked().and_then(|info| info.drawn_size);
        stage.image_size.set(drawn.or(Some(if natural.0 * natural.1 > 0.0 { natural } else { DEFAULT_SIZE })));
    };
    let on_error = move |_| _ = broken_version.try_set(info.try_get_untracked().flatten().map(|info| info.version));
    view! {
        <div
            node_ref=stage.element
            class="image-stage"
            role="group"
            tabindex="0"
            aria-label="Image. Plus and minus zoom, and the arrow keys pan."
            on:wheel=move |event| stage.on_wheel(&event)
            on:pointerdown=move |event| stage.on_press(&event)
            on:pointermove=move |event| stage.on_move(&event)
            on:lostpointercapture=move |event| stage.on_release(&event)
        >
            <span class="spinner" hidden=move || stage.image_size.read().is_some()></span>
            <img
                node_ref=image
                src=src
                alt=files::split(&path.read_value()).1.to_owned()
                draggable="false"
                style=move || stage.image_style()
                on:load=on_load
                on:error=on_error
            />
        </div>
    }
    .into_any()
}

fn facts(viewer: Viewer) -> String {
    let sides = viewer.stage.image_size.get().map(|(width, height)| format!("{} × {}", width.round(), height.round()));
    let file = viewer.info.get().map(|info| format!("{} · {}", info.format, files::size(info.bytes)));
    let zoom = viewer.stage.placement.get().map(|placement| format!("{}%", (placement.scale * 100.0).round()));
    [sides, file, zoom].into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn problem_note(viewer: Viewer, error: ApiError) -> AnyView {
    let path = viewer.path.get_value();
    let (title, folder) = match error.code {
        ErrorCode::NotFound => ("No such image", files::split(&path).0),
        _ => ("This cannot be shown as an image", path.as_str()),
    };
    let (folder, editor) = (files::folder_href(folder), href("text-editor", &[("file", &path)]));
    let may_be_text = error.code == ErrorCode::InvalidRequest;
    let try_again = move |_| {
        viewer.applet.refresh.notify();
        viewer.broken_version.set(None);
    };
    view! {
        <Note title=title hint=prose(&error.message)>
            <a class="button" href=editor hidden=!may_be_text>"Open in the editor"</a>
            <a class="button" href=folder>"Open the folder"</a>
            <button type="button" class="button" on:click=try_again>"Try again"</button>
        </Note>
    }
    .into_any()
}
