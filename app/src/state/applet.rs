//! The chat's applet, which the address names so that Back, reload and a pasted link find it.

use leptos::prelude::*;
use skilldock_viewmodel::applets::AppletLink;
use skilldock_viewmodel::intents::Destination;
use wasm_bindgen::JsValue;

use super::{DockState, PendingNavigation, Tab};
use crate::ui::follow_link;

impl DockState {
    pub fn addressed_applet(self) -> Option<AppletLink> {
        let address = window().location().href().ok().filter(|_| self.session.is_addressed())?;
        AppletLink::from_query(address.split_once('?')?.1)
    }

    /// Goes past the router, which has no use for the query and would trim a slash off its end.
    pub fn write_address(self, is_new_entry: bool) {
        let Ok(history) = window().history() else { return };
        let query = self.applet.get_untracked().map(|link| format!("?{}", link.query()));
        let address = self.session.path() + &query.unwrap_or_default();
        _ = match is_new_entry {
            true => history.push_state_with_url(&JsValue::NULL, "", Some(&address)),
            false => history.replace_state_with_url(&JsValue::NULL, "", Some(&address)),
        };
    }

    /// Whether unsaved work would be lost if `next` took the applet's place.
    pub fn would_lose_work(self, next: Option<&AppletLink>) -> bool {
        let current = self.applet.get_untracked();
        let goes_on = current.zip(next).is_some_and(|(current, next)| current.is_same_view(next));
        self.unsaved.get_untracked() && !goes_on
    }

    /// Puts the applet in front, and leaves the address alone.
    pub fn show_applet(self, link: Option<AppletLink>) {
        if link.is_some() {
            self.chosen.set(Some(Tab::Applet));
            self.reveal.notify();
        } else {
            self.maximised.set(false);
        }
        self.applet.set(link);
    }

    pub fn open_applet(self, link: AppletLink) {
        if self.would_lose_work(Some(&link)) {
            return self.pending_navigation.set(Some(PendingNavigation::Applet(link)));
        }
        let is_new = self.applet.read_untracked().as_ref() != Some(&link);
        self.show_applet(Some(link));
        self.write_address(is_new);
    }

    pub fn replace_applet(self, link: AppletLink) {
        self.applet.set(Some(link));
        if self.session.is_addressed() {
            self.write_address(false);
        }
    }

    pub fn close_applet(self) {
        if self.would_lose_work(None) {
            return self.pending_navigation.set(Some(PendingNavigation::Close));
        }
        self.show_applet(None);
        self.write_address(true);
    }

    /// Takes a step that was held, and loses the unsaved work.
    pub fn discard_unsaved(self, step: PendingNavigation) {
        self.unsaved.set(false);
        match step {
            PendingNavigation::Close => self.close_applet(),
            PendingNavigation::Applet(link) => self.open_applet(link),
            PendingNavigation::Page(address) => _ = follow_link(&address, Destination::Page),
            PendingNavigation::History => _ = window().history().and_then(|history| history.back()),
        }
    }
}
