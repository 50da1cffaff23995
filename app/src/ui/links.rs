//! Addresses, and going to them.

use leptos::ev::MouseEvent;
use leptos::prelude::*;
use leptos_router::hooks::use_url;
use leptos_router::location::Url;
use skilldock_protocol::{PathText, SessionId, calls};
use skilldock_viewmodel::intents::Destination;
use wasm_bindgen::{JsCast, JsValue};

use crate::state::AppState;
use crate::transport::call;
use crate::ui::spawn_action;

/// The path on this origin that a plain click is about to follow in this tab.
pub fn clicked_address(event: &MouseEvent) -> Option<String> {
    let is_modified = event.ctrl_key() || event.meta_key() || event.shift_key() || event.alt_key();
    if is_modified || event.button() != 0 || event.default_prevented() {
        return None;
    }
    let target = event.target()?.dyn_into::<web_sys::Element>().ok()?;
    let address = target.closest("a[href]:not([target], [download])").ok()??.get_attribute("href")?;
    address.starts_with('/').then_some(address)
}

/// `address` with one more query parameter. An empty value is left out.
pub fn with_param(address: &str, name: &str, value: &str) -> String {
    let joint = if address.contains('?') { '&' } else { '?' };
    if value.is_empty() { address.to_owned() } else { format!("{address}{joint}{name}={}", Url::escape(value)) }
}

/// Reads the address's query parameters by name. One that is missing is empty.
///
/// The router's own map decodes each value twice, which turns a `%20` in a folder's name into a space.
pub fn use_address_params() -> impl Fn(&str) -> String + Copy + Send + Sync + 'static {
    let url = use_url();
    move |name| {
        let url = url.read();
        let mut pairs = form_urlencoded::parse(url.search().as_bytes());
        pairs.find(|(key, _)| key == name).map(|(_, value)| value.into_owned()).unwrap_or_default()
    }
}

/// Goes to an address by a click on a link, since the socket's messages cannot reach the router.
pub fn follow_link(address: &str, destination: Destination) -> Result<(), JsValue> {
    let link = document().create_element("a")?;
    link.set_attribute("href", address)?;
    if destination == Destination::NewTab {
        link.set_attribute("target", "_blank")?;
        link.set_attribute("rel", "noopener noreferrer")?;
    }
    document().body().ok_or(JsValue::NULL)?.append_child(&link)?;
    link.unchecked_ref::<web_sys::HtmlElement>().click();
    link.remove();
    Ok(())
}

/// Goes to a chat's page.
pub fn go_to_chat(session_id: &SessionId) {
    _ = follow_link(&format!("/chat/{session_id}"), Destination::Page);
}

/// Opens a blank chat in `folder` or, given none, in the project of the chat that was last open.
pub fn new_chat(app: AppState, folder: Option<String>) {
    let request =
        call(calls::BlankChat { folder: folder.or_else(|| Some(app.chat_folder.get_untracked())).map(PathText::from) });
    spawn_action(app.error, "A new chat could not be started.", request, move |id| {
        app.sheet_open.set(false);
        go_to_chat(&id);
    });
}
