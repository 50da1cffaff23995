//! The textarea, and the line numbers beside it.

use leptos::ev::KeyboardEvent;
use leptos::html;
use leptos::prelude::*;
use skilldock_viewmodel::editor::{self, Edit};
use wasm_bindgen::JsCast;
use web_sys::{HtmlDocument, HtmlTextAreaElement};

use super::buffer::Buffer;
use crate::ui::is_composing;

/// In pixels, as in editor.css.
const LINE_HEIGHT: usize = 20;
/// Only this many numbers are drawn, from the first in view. They fill the tallest screen.
const GUTTER_LINES: usize = 200;

fn selection(area: &HtmlTextAreaElement) -> std::ops::Range<u32> {
    let (start, end) = (area.selection_start().ok().flatten(), area.selection_end().ok().flatten());
    start.unwrap_or_default()..end.unwrap_or_default()
}

/// Changes the text under a caret and a scroll position that stay.
fn show(area: &HtmlTextAreaElement, text: &str) {
    let (old, selected, top, left) = (area.value(), selection(area), area.scroll_top(), area.scroll_left());
    let carry = |caret| editor::carry_caret(&old, text, caret);
    area.set_value(text);
    _ = area.set_selection_range(carry(selected.start), carry(selected.end));
    area.set_scroll_top(top);
    area.set_scroll_left(left);
}

/// Through the browser's own command, which alone leaves a step to undo.
fn apply(area: &HtmlTextAreaElement, Edit { replaced, text, selection }: Edit) {
    _ = area.set_selection_range(replaced.start, replaced.end);
    let command = if text.is_empty() { "delete" } else { "insertText" };
    _ = document().unchecked_into::<HtmlDocument>().exec_command_with_show_ui_and_value(command, false, &text);
    _ = area.set_selection_range(selection.start, selection.end);
}

/// The editor's text and line numbers.
#[component]
pub fn Area(
    buffer: Buffer,
    area: NodeRef<html::Textarea>,
    label: String,
    line: Signal<Option<usize>>,
    caret: RwSignal<u32>,
    wraps: RwSignal<bool>,
) -> impl IntoView {
    let scrolled = RwSignal::new(0);
    let lines = Memo::new(move |_| editor::line_count(&buffer.text.read()));
    let numbers = move || {
        let first = scrolled.get() / LINE_HEIGHT + 1;
        (first..=lines.get()).take(GUTTER_LINES).map(|number| format!("{number}\n")).collect::<String>()
    };
    let note_caret = move || {
        if let Some(area) = area.get_untracked() {
            let is_backward = area.selection_direction().ok().flatten().is_some_and(|way| way == "backward");
            caret.set(if is_backward { selection(&area).start } else { selection(&area).end });
        }
    };
    Effect::new(move || {
        buffer.replaced.track();
        if let Some(area) = area.get() {
            show(&area, &buffer.text.read_untracked());
            note_caret();
        }
    });
    Effect::new(move || {
        if let (Some(area), Some(line)) = (area.get(), line.get()) {
            let text = buffer.text.get_untracked();
            if area.value().is_empty() {
                area.set_value(&text);
            }
            let (line, start) = (line.min(lines.get_untracked()), editor::offset(&text, line, 1));
            _ = area.set_selection_range(start, start);
            _ = area.focus();
            area.set_scroll_top((line * LINE_HEIGHT) as i32 - area.client_height() / 3);
            note_caret();
        }
    });

    let tab_leaves = StoredValue::new(false);
    let on_keydown = move |event: KeyboardEvent| {
        let Some(area) = area.get_untracked().filter(|area| !area.read_only() && !is_composing(&event)) else { return };
        let is_plain = !(event.ctrl_key() || event.alt_key() || event.meta_key());
        match event.key().as_str() {
            "Shift" => {}
            // A second Escape is the page's.
            "Escape" if !tab_leaves.get_value() => {
                event.prevent_default();
                tab_leaves.set_value(true);
            }
            "Tab" if is_plain && !tab_leaves.get_value() => {
                event.prevent_default();
                if let Some(edit) = editor::indent(&area.value(), selection(&area), event.shift_key()) {
                    apply(&area, edit);
                }
            }
            _ => tab_leaves.set_value(false),
        }
    };
    let on_scroll = move |_| {
        if let Some(area) = area.get_untracked() {
            scrolled.set(area.scroll_top().max(0) as usize);
        }
    };
    view! {
        <div class="editor-area" class:wraps=wraps>
            <div
                class="editor-gutter"
                aria-hidden="true"
                style:width=move || format!("{}ch", lines.get().max(10).ilog10() + 1)
            >
                <pre style:top=move || format!("-{}px", scrolled.get() % LINE_HEIGHT)>{numbers}</pre>
            </div>
            <textarea
                node_ref=area
                aria-label=label
                aria-description="Tab indents. Press Escape and then Tab to leave."
                spellcheck="false"
                autocapitalize="off"
                readonly=move || buffer.base.read().info.read_only
                on:input=move |event| {
                    buffer.text.set(event_target_value(&event));
                    note_caret();
                }
                on:keydown=on_keydown
                on:keyup=move |_| note_caret()
                on:selectionchange=move |_| note_caret()
                on:click=move |_| note_caret()
                on:scroll=on_scroll
            ></textarea>
        </div>
    }
    .into_any()
}
