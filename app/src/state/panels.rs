//! The registry of panels, and which of them a chat shows.

use leptos::prelude::*;
use skilldock_protocol::{AttributesPatch, IntentCall, IntentSpec, PanelContent, PanelManifest, calls};

use super::{AppState, Chat, Tab};
use crate::transport::call;

impl AppState {
    pub(super) fn reload_panels(self) {
        self.panels_query.run(call(calls::LoadPanels {}), move |answer| match answer {
            Ok(panels) => self.panels.set(panels),
            Err(_) if self.reconnecting.get_untracked() => {}
            Err(error) => self.error.set(Some(format!("The panels could not be loaded. {error}"))),
        });
    }

    /// Whether the registry has come. Core is always in it.
    pub fn has_panels(self) -> bool {
        !self.panels.read().panels.is_empty()
    }

    pub fn manifest(self, panel_id: &str) -> Option<PanelManifest> {
        let list = self.panels.read();
        list.panels.iter().map(|panel| &panel.manifest).find(|manifest| manifest.panel_id == panel_id).cloned()
    }

    /// Reads the panel and intent that `call` names, if they are registered.
    pub fn with_intent<T>(self, call: &IntentCall, read: impl FnOnce(&PanelManifest, &IntentSpec) -> T) -> Option<T> {
        let list = self.panels.read();
        let panel = list.panels.iter().map(|panel| &panel.manifest).find(|panel| panel.panel_id == call.panel_id)?;
        Some(read(panel, panel.intent(&call.intent_name)?))
    }

    /// A number that grows whenever what the panel holds may have changed, as after any lost connection.
    pub fn panel_revision(self, panel_id: &str) -> u32 {
        self.connections.get() + self.panel_changes.read().get(panel_id).copied().unwrap_or(0)
    }
}

impl Chat {
    /// Puts the panel in front. It takes the focus only from another, which would get commands unseen.
    pub fn show_panel(self, panel_id: String) {
        self.dock.chosen.set(Some(Tab::Panel(panel_id.clone())));
        let focused_panel_id =
            self.setup.attributes.read_untracked().focused_panel_id.as_ref().map(|_| Some(panel_id.as_str().into()));
        self.setup.change(AttributesPatch {
            show_panel_ids: vec![panel_id.into()],
            focused_panel_id,
            ..Default::default()
        });
    }

    pub fn hide_panel(self, panel_id: String) {
        self.setup.change(AttributesPatch { hide_panel_ids: vec![panel_id.into()], ..Default::default() });
    }

    pub fn focus_panel(self, panel_id: String) {
        self.dock.chosen.set(Some(Tab::Panel(panel_id.clone())));
        if self.setup.attributes.read_untracked().focused_panel_id.as_ref() != Some(&panel_id) {
            self.setup.change(AttributesPatch { focused_panel_id: Some(Some(panel_id.into())), ..Default::default() });
        }
    }

    pub(super) fn push_content(self, panel_id: String, content: PanelContent) {
        let revision = untrack(|| self.app.panel_revision(&panel_id));
        self.dock.push_content(panel_id, content, revision);
    }
}
