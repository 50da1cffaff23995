//! What a session has to do with panels, other than running their intents.

use skilldock_panels::RecentKind;
use skilldock_protocol::{ApiError, Attributes, AttributesPatch, CORE_PANEL_ID, LiveMessage, PanelContent};

use super::SessionTask;
use crate::Result;
use crate::panels::chat_href;

impl SessionTask {
    pub async fn show_panel(&mut self, panel_id: String, content: PanelContent, patch: AttributesPatch) -> Result<()> {
        if self.is_replay() {
            return Ok(());
        }
        self.update_attributes(patch).await?;
        self.audience.send(LiveMessage::PanelShown { session_id: self.record.id.clone(), panel_id, content });
        Ok(())
    }

    /// A chat with no title has had no message, and is not worth going back to.
    pub async fn note_opened(&mut self) {
        let title = self.record.attributes.title.clone();
        if !title.is_empty() && !self.is_replay() {
            self.hub.panels.note_opened(RecentKind::Chat, title, chat_href(&self.record.id)).await;
        }
    }

    /// A panel that was visible and has vanished may stay, so that it shows again if it comes back.
    pub(super) async fn check_panels(&self, attributes: &Attributes) -> Result<()> {
        let before = &self.record.attributes.visible_panel_ids;
        if attributes.visible_panel_ids == *before {
            return Ok(());
        }
        let registry = self.hub.panels.registry().await;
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
