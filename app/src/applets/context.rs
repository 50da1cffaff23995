//! What a running applet is given.

use std::collections::BTreeMap;
use std::time::Duration;

use leptos::ev;
use leptos::prelude::*;
use skilldock_viewmodel::applets::AppletLink;

use crate::state::Chat;

/// What a running applet is given: its chat, its params and its cues to reload.
#[derive(Clone, Copy)]
pub struct Applet {
    pub chat: Chat,
    /// The link's, without `applet`.
    pub params: Memo<BTreeMap<String, String>>,
    pub is_front: Memo<bool>,
    /// While true, whatever would end the applet asks first.
    pub unsaved: RwSignal<bool>,
    /// Fires when what is on disk may have changed.
    pub refresh: Trigger,
    pub link: Memo<AppletLink>,
}

impl Applet {
    pub(super) fn new(chat: Chat, first: AppletLink, is_front: Memo<bool>) -> Self {
        // An applet that is about to be replaced never sees its successor's params.
        let link = Memo::new(move |last: Option<&AppletLink>| {
            let current = chat.dock.applet.get().filter(|link| link.is_same_view(&first));
            current.unwrap_or_else(|| last.unwrap_or(&first).clone())
        });
        let (refresh, unsaved) = (Trigger::new(), chat.dock.unsaved);
        let cause = move || {
            chat.dock.tool_finished.track();
            (is_front.get(), chat.session.joined.get())
        };
        let on_cause = move |now: &(bool, bool), before: Option<&(bool, bool)>, _: Option<()>| {
            if now == &(true, true) || before == Some(now) {
                refresh.notify();
            }
        };
        Effect::watch(cause, on_cause, false);
        let listener = window_event_listener(ev::focus, move |_| refresh.notify());
        on_cleanup(move || {
            listener.remove();
            unsaved.try_set(false);
        });
        Self { chat, params: Memo::new(move |_| link.get().params), is_front, unsaved, refresh, link }
    }

    pub fn slug(self) -> String {
        self.link.get_untracked().slug
    }

    /// A param of the link, tracked. An empty value counts as none.
    pub fn param(self, name: &str) -> Option<String> {
        self.link.read().param(name).map(str::to_owned)
    }

    /// A viewer's file, which stays the same for as long as the viewer runs.
    pub fn target(self) -> String {
        self.link.read_untracked().target().unwrap_or_default()
    }

    /// Changes the address without adding to the browser's history.
    pub fn set_param(self, name: &str, value: Option<&str>) {
        let Some(mut link) = self.chat.dock.applet.get_untracked() else { return };
        match value {
            Some(value) => link.params.insert(name.to_owned(), value.to_owned()),
            None => link.params.remove(name),
        };
        self.chat.dock.replace_applet(link);
    }

    /// Also fires `refresh` this often, while the applet can be seen.
    pub fn poll(self, every: Duration) {
        let tick = move || {
            if self.is_front.try_get_untracked() == Some(true) && !document().hidden() {
                self.refresh.notify();
            }
        };
        if let Ok(interval) = set_interval_with_handle(tick, every) {
            on_cleanup(move || interval.clear());
        }
    }

    /// Opens an applet, as a click on its link does.
    pub fn open(self, href: &str) {
        if let Some(link) = AppletLink::parse(href) {
            self.chat.dock.open_applet(link);
        }
    }
}
