//! Working with what was said before: edit, fork, export, earlier turns and search hits.

mod earlier;
mod export;
mod fork;
mod message;
mod reveal;
mod versions;

use leptos::prelude::*;
use skilldock_protocol::ClientMessage;

use crate::socket;
use crate::state::Chat;
pub use earlier::EarlierButton;
pub use export::ExportMenu;
pub use fork::ForkButton;
pub use message::PersonMessage;
pub use reveal::reveal_search_hits;
pub use versions::earlier_answers;

/// Marks the open chat read while it is in sight, and keeps its count of earlier turns true. Call it once.
pub fn follow(chat: Chat) {
    earlier::recount_after_edits(chat.stream);
    Effect::new(move || {
        let session_id = chat.session.id();
        let sessions = chat.app.sessions.read();
        let is_unread = sessions.iter().any(|session| session.unread && session.session_id == session_id);
        if is_unread && chat.session.joined.get() && chat.app.visible.get() {
            socket::send(&ClientMessage::Seen { session_id });
        }
    });
}
