//! What this browser tab alone knows of a chat's dock.

use std::collections::BTreeMap;

use leptos::prelude::*;
use skilldock_protocol::{AppletList, Attributes, PanelContent};
use skilldock_viewmodel::applets::AppletLink;

use super::SessionState;

/// A tab of the dock.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Tab {
    Panel(String),
    Applet,
}

/// A step that would end the applet, held while the person is asked about unsaved work.
#[derive(Clone)]
pub enum PendingNavigation {
    Close,
    Applet(AppletLink),
    Page(String),
    /// The browser went to another entry of its history, which now lies just behind this one.
    History,
}

/// Content that an intent of the chat gave, until the panel's tab takes it.
#[derive(Default)]
struct PushedContent {
    /// How many there have been for this panel.
    count: u32,
    /// With the panel's revision when it came.
    content: Option<(PanelContent, u32)>,
}

/// The dock's tabs and layout, and its applet.
#[derive(Clone, Copy)]
pub struct DockState {
    pub session: SessionState,
    /// The tab to have in front. It may name one that has gone, or has yet to come.
    pub chosen: RwSignal<Option<Tab>>,
    /// The dock covers the chat, as it does on a narrow screen once asked to.
    pub sheet_open: RwSignal<bool>,
    /// The dock takes the chat's column too, which it can while it has an applet.
    pub maximised: RwSignal<bool>,
    /// Fires when the tab in front must be seen, even if that takes the sheet.
    pub reveal: Trigger,
    pub applet: RwSignal<Option<AppletLink>>,
    /// The chat's applets or why they did not load, once something has needed them.
    pub applets: RwSignal<Option<Result<AppletList, String>>>,
    /// The applet holds work that ending it would lose.
    pub unsaved: RwSignal<bool>,
    pub pending_navigation: RwSignal<Option<PendingNavigation>>,
    pub tool_finished: Trigger,
    pushed: RwSignal<BTreeMap<String, PushedContent>>,
}

impl DockState {
    pub(super) fn new(session: SessionState, attributes: Memo<Attributes>) -> Self {
        let focused = Memo::new(move |_| attributes.read().focused_panel_id.clone().map(Tab::Panel));
        let chosen = RwSignal::new(focused.get_untracked());
        Effect::watch(
            move || focused.get(),
            move |tab, _, _| _ = tab.clone().filter(|_| !is_typing_in_applet()).map(|tab| chosen.set(Some(tab))),
            false,
        );
        Self {
            session,
            chosen,
            sheet_open: RwSignal::new(false),
            maximised: RwSignal::new(false),
            reveal: Trigger::new(),
            applet: RwSignal::new(None),
            applets: RwSignal::new(None),
            unsaved: RwSignal::new(false),
            pending_navigation: RwSignal::new(None),
            tool_finished: Trigger::new(),
            pushed: RwSignal::default(),
        }
    }

    pub(super) fn push_content(self, panel_id: String, content: PanelContent, revision: u32) {
        self.pushed.update(|pushed| {
            let last = pushed.entry(panel_id.clone()).or_default();
            *last = PushedContent { count: last.count + 1, content: Some((content, revision)) };
        });
        if !is_typing_in_applet() {
            self.chosen.set(Some(Tab::Panel(panel_id)));
        }
    }

    /// How often an intent of the chat has given content for the panel.
    pub fn pushed_count(self, panel_id: &str) -> u32 {
        self.pushed.read().get(panel_id).map_or(0, |pushed| pushed.count)
    }

    /// Takes the last such content, with the panel's revision when it came.
    pub fn take_pushed(self, panel_id: &str) -> Option<(PanelContent, u32)> {
        self.pushed.write_untracked().get_mut(panel_id)?.content.take()
    }
}

/// Then no panel comes to the front by itself, since that would take the keyboard.
fn is_typing_in_applet() -> bool {
    document().active_element().is_some_and(|focused| focused.matches(".applet :is(textarea, input)") == Ok(true))
}
