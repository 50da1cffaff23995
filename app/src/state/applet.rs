//! The chat's applet, which the address names so that Back, reload and a pasted link find it.

use leptos::prelude::*;
use skilldock_viewmodel::applets::AppletLink;
use skilldock_viewmodel::intents::Destination;
use wasm_bindgen::JsValue;

use super::{Chat, Tab, Workspace, follow_link};

/// A step that would end the applet, held while the person is asked about unsaved work.
#[derive(Clone)]
pub enum Leaving {
    Close,
    Applet(AppletLink),
    Page(String),
    /// The browser went to another entry of its history, which now lies just behind this one.
    History,
}

impl Workspace {
    pub fn shown_chat(self) -> Option<Chat> {
        self.open_chat.try_get_value().flatten()
    }
}

impl Chat {
    pub fn path(self) -> String {
        format!("/chat/{}", self.id())
    }

    /// The chat stays on the page for a moment after the address has gone elsewhere.
    pub fn is_addressed(self) -> bool {
        window().location().pathname().is_ok_and(|path| path == self.path())
    }

    pub fn addressed_applet(self) -> Option<AppletLink> {
        let address = window().location().href().ok().filter(|_| self.is_addressed())?;
        AppletLink::from_query(address.split_once('?')?.1)
    }

    /// Goes past the router, which has no use for the query and would trim a slash off its end.
    pub fn write_address(self, is_new_entry: bool) {
        let Ok(history) = window().history() else { return };
        let query = self.dock.applet.get_untracked().map(|link| format!("?{}", link.query()));
        let address = self.path() + &query.unwrap_or_default();
        _ = match is_new_entry {
            true => history.push_state_with_url(&JsValue::NULL, "", Some(&address)),
            false => history.replace_state_with_url(&JsValue::NULL, "", Some(&address)),
        };
    }

    /// Whether unsaved work would be lost if `next` took the applet's place.
    pub fn would_lose_work(self, next: Option<&AppletLink>) -> bool {
        let current = self.dock.applet.get_untracked();
        let goes_on = current.zip(next).is_some_and(|(current, next)| current.is_same_view(next));
        self.dock.unsaved.get_untracked() && !goes_on
    }

    /// Puts the applet in front, and leaves the address alone.
    pub fn show_applet(self, link: Option<AppletLink>) {
        if link.is_some() {
            self.dock.chosen.set(Some(Tab::Applet));
            self.dock.reveal.notify();
        } else {
            self.dock.maximised.set(false);
        }
        self.dock.applet.set(link);
    }

    pub fn open_applet(self, link: AppletLink) {
        if self.would_lose_work(Some(&link)) {
            return self.dock.leaving.set(Some(Leaving::Applet(link)));
        }
        let is_new = self.dock.applet.read_untracked().as_ref() != Some(&link);
        self.show_applet(Some(link));
        self.write_address(is_new);
    }

    pub fn replace_applet(self, link: AppletLink) {
        self.dock.applet.set(Some(link));
        if self.is_addressed() {
            self.write_address(false);
        }
    }

    pub fn close_applet(self) {
        if self.would_lose_work(None) {
            return self.dock.leaving.set(Some(Leaving::Close));
        }
        self.show_applet(None);
        self.write_address(true);
    }

    /// Takes the step that was held.
    pub fn discard_unsaved(self) {
        let Some(step) = self.dock.leaving.write().take() else { return };
        self.dock.unsaved.set(false);
        match step {
            Leaving::Close => self.close_applet(),
            Leaving::Applet(link) => self.open_applet(link),
            Leaving::Page(address) => _ = follow_link(&address, Destination::Page),
            Leaving::History => _ = window().history().and_then(|history| history.back()),
        }
    }
}
