//! What a session has to do with panels, other than running their intents.

use skilldock_panels::RecentKind;
use skilldock_protocol::{ApiError, Attributes, CORE_PANEL_ID, LiveMessage, PanelContent, SessionId};

use super::SessionTask;
use crate::{Result, Sessions};

/// Where the page shows a session.
pub(crate) fn chat_href(session_id: &SessionId) -> String {
    format!("/chat/{session_id}")
}

impl SessionTask {
    pub fn show_panel(&mut self, panel_id: String, content: PanelContent) {
        self.broadcaster.send(LiveMessage::PanelShown { session_id: self.record.id.clone(), panel_id, content });
    }

    /// A chat with no title has had no message, and is not worth going back to.
    pub async fn note_opened(&mut self) {
        let title = self.record.attributes.title.clone();
        if !title.is_empty() && self.policy().listed {
            self.sessions.panels.note_opened(RecentKind::Chat, title, chat_href(&self.record.id)).await;
        }
    }
}

impl Sessions {
    /// A panel that was visible and has vanished may stay, so that it shows again if it comes back.
    pub(super) async fn check_panels(&self, before: &Attributes, attributes: &Attributes) -> Result<()> {
        let before = &before.visible_panel_ids;
        if attributes.visible_panel_ids == *before {
            return Ok(());
        }
        let registry = self.panels.registry().await;
        for id in attributes.visible_panel_ids.iter().filter(|id| !before.contains(id)) {
            if id == CORE_PANEL_ID {
                return Err(ApiError::invalid("`core` is always there, and has nothing to show in the dock."));
            }
            if registry.panel(id).is_none() {
                return Err(ApiError::invalid(format!("There is no panel `{id}`.")));
            }
        }
        Ok(())
    }
}
