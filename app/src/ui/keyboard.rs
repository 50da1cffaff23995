//! Keys and the focus.

use leptos::ev::KeyboardEvent;
use leptos::html::ElementType;
use leptos::prelude::*;
use wasm_bindgen::JsCast;

/// Whether the key belongs to an input method. Safari reports the one that ends a composition by its code alone.
pub fn is_composing(event: &KeyboardEvent) -> bool {
    const INPUT_METHOD_KEY_CODE: u32 = 229;
    event.is_composing() || event.key_code() == INPUT_METHOD_KEY_CODE
}

/// Whether the keyboard is one on the screen.
pub fn is_touch() -> bool {
    window().match_media("(hover: none) and (pointer: coarse)").ok().flatten().is_some_and(|it| it.matches())
}

/// Whether the screen is wide enough to focus a field unasked. On a narrow one, a keyboard would cover the page.
pub fn is_wide() -> bool {
    const NARROW_SCREEN_PX: f64 = 760.0;
    window().inner_width().ok().and_then(|width| width.as_f64()) > Some(NARROW_SCREEN_PX)
}

/// Whether the key sends: Enter, or Ctrl+Enter on a touch screen, where Enter is the only way to break a line.
pub fn is_send_key(event: &KeyboardEvent) -> bool {
    event.key() == "Enter" && !event.shift_key() && (event.ctrl_key() || event.meta_key() || !is_touch())
}

/// Focuses the element, if it is still there.
pub fn focus<E: ElementType<Output: JsCast + Clone + 'static> + 'static>(element: NodeRef<E>) {
    if let Some(element) = element.try_get_untracked().flatten() {
        _ = element.unchecked_ref::<web_sys::HtmlElement>().focus();
    }
}

/// Moves the focus once the changes now under way have reached the document.
pub fn focus_soon<E: ElementType<Output: JsCast + Clone + 'static> + 'static>(element: NodeRef<E>) {
    request_animation_frame(move || focus(element));
}

/// Focuses the element with this id, once the changes now under way have reached the document.
pub fn focus_soon_on(id: String) {
    request_animation_frame(move || {
        if let Some(element) = document().get_element_by_id(&id) {
            _ = element.unchecked_into::<web_sys::HtmlElement>().focus();
        }
    });
}

/// Whether nothing has the focus, as when the element that had it is gone.
pub fn is_focus_lost() -> bool {
    document().active_element().is_none_or(|element| element.tag_name() == "BODY")
}

/// The elements within `root` that match `selector`, in the order of the document.
pub fn select_all(root: &web_sys::Element, selector: &str) -> Vec<web_sys::HtmlElement> {
    let Ok(nodes) = root.query_selector_all(selector) else { return Vec::new() };
    (0..nodes.length()).filter_map(|index| Some(nodes.item(index)?.unchecked_into())).collect()
}
