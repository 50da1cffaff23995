//! What the page knows, as signals, and how the server's messages change it. No views live here.

mod applet;
mod attributes;
mod calls;
mod chat;
mod dock;
mod frames;
mod intents;
mod outbox;
mod panels;
mod replay;
mod workspace;

pub use applet::Leaving;
pub use chat::Chat;
pub use dock::Tab;
pub use intents::follow_link;
pub use outbox::forget_unsent;
pub use workspace::Workspace;

/// Sets or removes an attribute of `<html>`, where styles and tests read the page's state.
fn mark_document(name: &str, value: Option<&str>) {
    if let Some(root) = leptos::prelude::document().document_element() {
        _ = match value {
            Some(value) => root.set_attribute(name, value),
            None => root.remove_attribute(name),
        };
    }
}
