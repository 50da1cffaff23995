//! An image file of the chat's, in an answer.

use leptos::prelude::*;
use skilldock_protocol::SessionId;
use skilldock_viewmodel::applets::viewer_href;
use skilldock_viewmodel::files::image_src;

use crate::transport::with_read_key;

/// The session whose files the images are, and the folder from which their paths start, if not its own.
/// It is in the context.
#[derive(Clone)]
pub struct ImageSession {
    pub id: SessionId,
    pub folder: Option<String>,
}

/// An image from the session's files. It opens in the viewer, which says why if it cannot be shown.
pub fn local_image(path: &str, alt: &str) -> AnyView {
    let Some(ImageSession { id, folder }) = use_context() else { return alt.to_owned().into_any() };
    let path =
        folder.filter(|_| !path.starts_with(['/', '~'])).map_or_else(|| path.to_owned(), |it| format!("{it}/{path}"));
    let (src, address) = (RwSignal::new(None), image_src(&id, &path, ""));
    // Only the browser has the key.
    Effect::new(move || src.set(Some(with_read_key(&address))));
    let alt = if alt.is_empty() { &path } else { alt }.to_owned();
    view! { <a class="local-image" href=viewer_href(&path)><img src=src alt=alt loading="lazy" /></a> }.into_any()
}
