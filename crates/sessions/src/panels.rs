//! How panels name a session.

use skilldock_protocol::SessionId;

/// Where the page shows a session.
pub(crate) fn chat_href(session_id: &SessionId) -> String {
    format!("/chat/{session_id}")
}
