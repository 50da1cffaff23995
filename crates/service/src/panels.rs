//! Tells clients when a panel or the list of panels changes.

use skilldock_panels::PanelChange;
use skilldock_protocol::LiveMessage;
use skilldock_sessions::Resources;
use tokio::sync::broadcast::error::RecvError;

pub(crate) fn spawn_relay(resources: &Resources) {
    let (panels, announcer) = (resources.panels.clone(), resources.announcer.clone());
    let mut changes = panels.changes();
    tokio::spawn(async move {
        loop {
            match changes.recv().await {
                Ok(PanelChange::Content(panel_id)) => announcer.send(LiveMessage::PanelChanged { panel_id }),
                Ok(PanelChange::Registry) => announcer.send(LiveMessage::PanelsChanged),
                // There is no telling what was missed.
                Err(RecvError::Lagged(_)) => {
                    announcer.send(LiveMessage::PanelsChanged);
                    for panel in panels.registry().await.list().panels {
                        announcer.send(LiveMessage::PanelChanged { panel_id: panel.manifest.panel_id });
                    }
                }
                Err(RecvError::Closed) => return,
            }
        }
    });
}
