//! The command palette on Ctrl+K: any page, chat, skill or command by a few letters.

mod dialog;
mod entries;

use leptos::ev;
use leptos::prelude::*;

use crate::parts::part;
use crate::state::AppState;

part!(static DIALOG: Part<AppState> = dialog::dialog, in menus);

/// Listens for the shortcut, and shows the palette while it is open.
#[component]
pub fn Palette() -> impl IntoView {
    let app = AppState::current();
    Effect::new(move || {
        let listener = window_event_listener(ev::keydown, move |event| {
            let is_plain = !event.shift_key() && !event.alt_key();
            if (event.ctrl_key() || event.meta_key()) && is_plain && event.key().eq_ignore_ascii_case("k") {
                event.prevent_default();
                app.palette_open.set(true);
            }
        });
        on_cleanup(move || listener.remove());
    });
    view! { <div class="palette-holder">{move || app.palette_open.get().then(|| DIALOG.view(app))}</div> }
}
