//! The registry of panels, and which of them a chat shows.

use leptos::prelude::*;
use leptos::task::spawn_local;
use skilldock_protocol::{AttributesPatch, PanelContent, PanelManifest, calls};

use super::{Chat, Tab, Workspace};
use crate::transport::call;

/// Content that an intent of the chat gave, until the panel's tab takes it.
#[derive(Default)]
pub(super) struct Offer {
    /// How many there have been for this panel.
    serial: u32,
    /// With the panel's revision when it came.
    content: Option<(PanelContent, u32)>,
}

impl Workspace {
    pub(super) fn reload_panels(self) {
        let reload = self.latest_panels_reload.get_value() + 1;
        self.latest_panels_reload.set_value(reload);
        spawn_local(async move {
            match call(calls::LoadPanels {}).await {
                _ if self.latest_panels_reload.get_value() != reload => {}
                Ok(panels) => self.panels.set(panels),
                Err(_) if self.reconnecting.get_untracked() => {}
                Err(error) => self.error.set(Some(format!("The panels could not be loaded. {error}"))),
            }
        });
    }

    /// Core is always among them, so none means that they have yet to come.
    pub fn has_panels(self) -> bool {
        !self.panels.read().panels.is_empty()
    }

    pub fn manifest(self, panel_id: &str) -> Option<PanelManifest> {
        let list = self.panels.read();
        list.panels.iter().map(|panel| &panel.manifest).find(|manifest| manifest.panel_id == panel_id).cloned()
    }

    /// Grows whenever what the panel holds may have changed, which includes any time without a link.
    pub fn panel_revision(self, panel_id: &str) -> u32 {
        self.connections.get() + self.panel_changes.read().get(panel_id).copied().unwrap_or(0)
    }
}

impl Chat {
    /// Puts the panel in front without giving it the focus.
    pub fn show_panel(self, panel_id: String) {
        self.dock.chosen.set(Some(Tab::Panel(panel_id.clone())));
        self.change(AttributesPatch { show_panel_ids: vec![panel_id], ..Default::default() });
    }

    pub fn hide_panel(self, panel_id: String) {
        self.change(AttributesPatch { hide_panel_ids: vec![panel_id], ..Default::default() });
    }

    pub fn focus_panel(self, panel_id: String) {
        self.dock.chosen.set(Some(Tab::Panel(panel_id.clone())));
        if self.attributes.read_untracked().focused_panel_id.as_ref() != Some(&panel_id) {
            self.change(AttributesPatch { focused_panel_id: Some(Some(panel_id)), ..Default::default() });
        }
    }

    pub(super) fn offer_content(self, panel_id: String, content: PanelContent) {
        let revision = untrack(|| self.workspace.panel_revision(&panel_id));
        self.panel_offers.update(|offers| {
            let offer = offers.entry(panel_id.clone()).or_default();
            *offer = Offer { serial: offer.serial + 1, content: Some((content, revision)) };
        });
        self.dock.chosen.set(Some(Tab::Panel(panel_id)));
    }

    pub fn offer_count(self, panel_id: &str) -> u32 {
        self.panel_offers.read().get(panel_id).map_or(0, |offer| offer.serial)
    }

    /// Gives the content on offer, and the panel's revision when it came.
    pub fn take_offer(self, panel_id: &str) -> Option<(PanelContent, u32)> {
        self.panel_offers.write_untracked().get_mut(panel_id)?.content.take()
    }
}
