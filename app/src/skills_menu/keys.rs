//! The keyboard, in the search box and in the list.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use skilldock_viewmodel::picker::{Row, RowId};

use super::list::SKILL_HEIGHT;
use super::state::SkillsMenuState;
use crate::ui::is_composing;

/// Where in the dropdown a key was pressed.
#[derive(Clone, Copy, PartialEq)]
pub enum Focus {
    Search,
    List,
}

/// Handles a key in the search box or the list.
pub fn on_keydown(menu: SkillsMenuState, event: &KeyboardEvent, focus: Focus) {
    if is_composing(event) || event.alt_key() {
        return;
    }
    let key = event.key();
    let command = event.ctrl_key() || event.meta_key();
    let editing = focus == Focus::Search && menu.input.get_untracked().is_some_and(|input| !input.value().is_empty());
    let for_list = match key.as_str() {
        "ArrowDown" | "ArrowUp" | "PageDown" | "PageUp" | "Enter" => true,
        "Home" | "End" => !editing || command,
        "ArrowLeft" | "ArrowRight" => !editing,
        " " => focus == Focus::List,
        _ => false,
    };
    if for_list {
        event.prevent_default();
        // The key is meant for what was typed, even if the debounce has yet to pass.
        menu.apply_query();
        if let Some(active) = menu.active.get_untracked() {
            act(menu, &key, event.shift_key(), active);
        }
    } else if !command && (key.chars().count() == 1 || key == "Backspace") {
        menu.focus_search();
    }
}

fn act(menu: SkillsMenuState, key: &str, shift: bool, active: usize) {
    let listing = menu.listing.get_untracked();
    let page = || menu.list.get_untracked().map_or(1, |list| (list.client_height() / SKILL_HEIGHT).max(1) as usize);
    match (key, listing.row(active)) {
        ("ArrowDown", _) => menu.go_to(active + 1),
        ("ArrowUp", _) => menu.go_to(active.saturating_sub(1)),
        ("PageDown", _) => menu.go_to(active + page()),
        ("PageUp", _) => menu.go_to(active.saturating_sub(page())),
        ("Home", _) => menu.go_to(0),
        ("End", _) => menu.go_to(usize::MAX),
        ("ArrowLeft", Some(Row::Group(group))) => menu.set_folded(&group.folder, true),
        ("ArrowLeft", Some(Row::Skill { group, .. })) => {
            menu.go_to(listing.position(&RowId::Group(group.folder.clone())).unwrap_or(active));
        }
        ("ArrowRight", Some(Row::Group(group))) if group.folded => menu.set_folded(&group.folder, false),
        ("ArrowRight", Some(Row::Group(_))) => menu.go_to(active + 1),
        ("Enter", _) if shift => menu.toggle_pin(active),
        ("Enter" | " ", _) => menu.toggle(active),
        _ => {}
    }
    menu.reveal.notify();
}
