//! A replay's session, followed beside the open chat.

use leptos::prelude::*;
use skilldock_protocol::{ChatSnapshot, ClientMessage};

use super::{Chat, Workspace};
use crate::socket;

impl Chat {
    /// Follows the session until the calling component is removed. The server never renders one.
    pub fn follow_replay(workspace: Workspace, snapshot: ChatSnapshot) -> Self {
        let mut chat = Self::owned(workspace, snapshot);
        chat.is_replay = true;
        workspace.replay.set_value(Some(chat));
        chat.join();
        let (owner, session_id) = (chat.owner.get_value().upgrade(), chat.id());
        on_cleanup(move || {
            // The next replay may have taken its place already.
            workspace.replay.write_value().take_if(|replay| replay.has_id(&session_id));
            socket::send(&ClientMessage::Leave { session_id });
            drop(owner);
        });
        chat
    }
}
