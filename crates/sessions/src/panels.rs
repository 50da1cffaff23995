//! The registry of panels, for the page and REST.

use serde_json::Value;
use skilldock_panels::PanelChange;
use skilldock_protocol::{LiveMessage, Panel, PanelList};
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;

use crate::{Hub, Result};

impl Hub {
    pub async fn list_panels(&self) -> Result<PanelList> {
        Ok(self.panels.registry().await.list())
    }

    pub async fn register_panel(&self, manifest: Value) -> Result<Panel> {
        self.panels.register(manifest).await
    }

    pub async fn remove_panel(&self, panel_id: &str) -> Result<()> {
        self.panels.remove(panel_id).await
    }

    pub(crate) async fn relay_panels(self, mut changes: Receiver<PanelChange>) {
        loop {
            match changes.recv().await {
                Ok(PanelChange::Content(panel_id)) => self.announce(LiveMessage::PanelChanged { panel_id }),
                Ok(PanelChange::Registry) => self.announce(LiveMessage::PanelsChanged),
                // There is no telling what was missed.
                Err(RecvError::Lagged(_)) => {
                    self.announce(LiveMessage::PanelsChanged);
                    for panel in self.panels.registry().await.list().panels {
                        self.announce(LiveMessage::PanelChanged { panel_id: panel.manifest.panel_id });
                    }
                }
                Err(RecvError::Closed) => return,
            }
        }
    }
}

/// Where the page shows a session.
pub(crate) fn chat_href(session_id: &str) -> String {
    format!("/chat/{session_id}")
}
