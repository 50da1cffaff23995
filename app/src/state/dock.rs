//! What this browser tab alone knows of a chat's dock.

use leptos::prelude::*;
use skilldock_protocol::{AppletList, Attributes};
use skilldock_viewmodel::applets::AppletLink;

use super::Leaving;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Tab {
    Panel(String),
    Applet,
}

#[derive(Clone, Copy)]
pub struct DockState {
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
    pub leaving: RwSignal<Option<Leaving>>,
    pub tool_finished: Trigger,
}

impl DockState {
    pub(super) fn new(attributes: Memo<Attributes>) -> Self {
        let focused = Memo::new(move |_| attributes.read().focused_panel_id.clone().map(Tab::Panel));
        let chosen = RwSignal::new(focused.get_untracked());
        Effect::watch(move || focused.get(), move |tab, _, _| _ = tab.clone().map(|tab| chosen.set(Some(tab))), false);
        Self {
            chosen,
            sheet_open: RwSignal::new(false),
            maximised: RwSignal::new(false),
            reveal: Trigger::new(),
            applet: RwSignal::new(None),
            applets: RwSignal::new(None),
            unsaved: RwSignal::new(false),
            leaving: RwSignal::new(None),
            tool_finished: Trigger::new(),
        }
    }
}
