//! How panels name a session.

/// Where the page shows a session.
pub(crate) fn chat_href(session_id: &str) -> String {
    format!("/chat/{session_id}")
}
