//! The keyboard: arrows walk from the search box through the list's buttons, and typing goes back to it.

use leptos::ev::KeyboardEvent;
use leptos::html::Div;
use leptos::prelude::*;
use web_sys::HtmlElement;

use super::PanelsMenuState;
use crate::ui::{is_composing, select_all};

fn buttons(list: NodeRef<Div>) -> Vec<HtmlElement> {
    list.get_untracked().map(|list| select_all(&list, "button")).unwrap_or_default()
}

/// Handles a key in the search box.
pub(super) fn in_search(list: NodeRef<Div>, event: &KeyboardEvent) {
    if !is_composing(event) && matches!(event.key().as_str(), "ArrowDown" | "Enter") {
        event.prevent_default();
        _ = buttons(list).first().map(HtmlElement::focus);
    }
}

/// Handles a key in the list.
pub(super) fn in_list(menu: PanelsMenuState, list: NodeRef<Div>, event: &KeyboardEvent) {
    let (buttons, focused) = (buttons(list), event_target::<HtmlElement>(event));
    let Some(place) = buttons.iter().position(|button| *button == focused) else { return };
    let next = match event.key().as_str() {
        _ if event.ctrl_key() || event.meta_key() || event.alt_key() => return,
        "ArrowDown" => buttons.get(place + 1).or(buttons.last()),
        "ArrowUp" => buttons[..place].last(),
        "Home" => buttons.first(),
        "End" => buttons.last(),
        key if key == "Backspace" || (key != " " && key.chars().count() == 1) => return menu.focus_search(),
        _ => return,
    };
    event.prevent_default();
    match next {
        Some(button) => _ = button.focus(),
        None => menu.focus_search(),
    }
}
