//! What the page knows, as signals, and how the server's messages change it. No views live here.

mod app;
mod applet;
mod chat;
mod commands;
mod dock;
mod draft;
mod frames;
mod outbox;
mod panels;
mod session;
mod setup;
mod skills;
mod stream;

pub use app::AppState;
pub use chat::Chat;
pub use dock::{DockState, PendingNavigation, Tab};
pub use draft::DraftState;
pub use outbox::{OutboxState, forget_unsent};
pub use session::SessionState;
pub use setup::SetupState;
pub use skills::{SkillsState, picker_of};
pub use stream::StreamState;

/// Sets or removes an attribute of `<html>`, where styles and tests read the page's state.
fn mark_document(name: &str, value: Option<&str>) {
    if let Some(root) = leptos::prelude::document().document_element() {
        _ = match value {
            Some(value) => root.set_attribute(name, value),
            None => root.remove_attribute(name),
        };
    }
}
