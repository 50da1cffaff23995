//! Clicks on links, Back and Forward, and the question before any of them loses unsaved work.

use leptos::ev::{self, MouseEvent};
use leptos::prelude::*;
use leptos_router::NavigateOptions;
use leptos_router::hooks::{use_navigate, use_url};
use skilldock_viewmodel::applets::AppletLink;

use crate::state::{AppState, DockState, PendingNavigation};
use crate::ui::{Confirmation, DiscardDialog, clicked_address};

/// Listens for clicks and history steps that open or end an applet. Call it before the router is made, since listeners
/// of the window run in order.
pub fn intercept_links(app: AppState) {
    window_event_listener(ev::click, move |event| _ = app.current_chat().map(|chat| on_click(chat.dock, &event)));
    window_event_listener(ev::popstate, move |event| {
        let Some(chat) = app.current_chat() else { return };
        let next = chat.dock.addressed_applet();
        if chat.dock.would_lose_work(next.as_ref()) {
            event.stop_immediate_propagation();
            chat.dock.write_address(true);
            chat.dock.pending_navigation.set(Some(PendingNavigation::History));
        } else if chat.session.is_addressed() {
            chat.dock.show_applet(next);
        }
    });
    window_event_listener_untyped("beforeunload", move |event| {
        if app.current_chat().is_some_and(|chat| chat.dock.would_lose_work(None)) {
            event.prevent_default();
        }
    });
}

fn on_click(dock: DockState, event: &MouseEvent) {
    let Some(address) = clicked_address(event) else { return };
    if let Some(link) = AppletLink::parse(&address) {
        event.prevent_default();
        dock.open_applet(link);
    } else if dock.would_lose_work(None) && address.split('?').next() != Some(&dock.session.path()) {
        event.prevent_default();
        dock.pending_navigation.set(Some(PendingNavigation::Page(address)));
    }
}

/// Opens the applet that the chat's address names, and keeps it in the address from then on.
pub fn follow_address(dock: DockState) {
    let (url, navigate) = (use_url(), use_navigate());
    Effect::new(move |before: Option<()>| {
        url.track();
        if let Some(link) = before.is_none().then(|| dock.addressed_applet()).flatten() {
            // The router adds no entry for the address that it believes to be current, so it must know of this chat.
            navigate(&dock.session.path(), NavigateOptions { replace: true, scroll: false, ..Default::default() });
            dock.show_applet(Some(link));
        }
        if dock.session.is_addressed() && dock.applet.read_untracked().is_some() {
            dock.write_address(false);
        }
    });
}

/// The question before a step ends an applet that has unsaved work.
#[component]
pub fn UnsavedDialog(dock: DockState) -> impl IntoView {
    let subject = Signal::derive(move || {
        dock.applet.get().and_then(|link| link.subject()).unwrap_or_else(|| "this applet".to_owned())
    });
    let confirmation = Confirmation::of(dock.pending_navigation, move |step| dock.discard_unsaved(step));
    view! { <DiscardDialog confirmation subject /> }.into_any()
}
