//! The column of tabs beside the chat, which is a sheet over it on a narrow screen.

mod resize;
mod strip;
mod tab;

use leptos::ev::{self, KeyboardEvent};
use leptos::html;
use leptos::prelude::*;
use wasm_bindgen::JsCast;

use crate::state::{Chat, Tab};
use crate::ui::{Icon, IconName, focus_soon, is_composing, is_focus_lost};
use resize::{ResizeHandle, Width};
use strip::TabStrip;

/// The dock's open tabs, and which is in front.
#[derive(Clone, Copy)]
pub struct Dock {
    chat: Chat,
    tabs: Memo<Vec<Tab>>,
    front: Memo<Option<Tab>>,
    has_applet: Memo<bool>,
    toggle: NodeRef<html::Button>,
}

impl Dock {
    pub fn new(chat: Chat) -> Self {
        let tabs = Memo::new(move |_| tab::open_tabs(chat));
        let front = Memo::new(move |last: Option<&Option<Tab>>| {
            let focused = chat.setup.attributes.read().focused_panel_id.clone().map(Tab::Panel);
            let tabs = tabs.read();
            let wishes = [chat.dock.chosen.get(), last.cloned().flatten(), focused, tabs.first().cloned()];
            wishes.into_iter().flatten().find(|tab| tabs.contains(tab))
        });
        let has_applet = Memo::new(move |_| chat.dock.applet.read().is_some());
        Self { chat, tabs, front, has_applet, toggle: NodeRef::new() }
    }

    fn is_empty(self) -> bool {
        self.tabs.read().is_empty()
    }

    /// The stylesheet says where the dock is a sheet, by showing its toggle.
    fn is_sheet(self) -> bool {
        self.toggle.try_get_untracked().flatten().is_some_and(|toggle| toggle.offset_width() > 0)
    }

    /// Opens the sheet if there is no column, and catches the focus if what had it is covered or gone.
    fn reveal_soon(self) {
        request_animation_frame(move || {
            let opens_sheet = self.is_sheet() && !self.chat.dock.sheet_open.get_untracked();
            if opens_sheet {
                self.chat.dock.sheet_open.set(true);
            }
            if opens_sheet || is_focus_lost() {
                self.focus_front_soon();
            }
        });
    }

    fn close_sheet(self) {
        self.chat.dock.sheet_open.set(false);
        focus_soon(self.toggle);
    }

    /// Gives the keyboard to the tab in front or, if none is left, to the message field.
    fn focus_front_soon(self) {
        request_animation_frame(move || {
            let element = match self.front.try_get_untracked().flatten() {
                Some(tab) => document().get_element_by_id(&tab.element_id("tab")),
                None => document().query_selector(".chat-column .composer textarea").ok().flatten(),
            };
            _ = element.map(|element| element.unchecked_into::<web_sys::HtmlElement>().focus());
        });
    }
}

/// The button that opens the sheet. It shows only where the dock has no column.
#[component]
pub fn DockToggle(dock: Dock) -> impl IntoView {
    let sheet_open = dock.chat.dock.sheet_open;
    view! {
        <button
            node_ref=dock.toggle
            type="button"
            class="icon-button dock-toggle"
            aria-label="Open the dock"
            title="Open the dock"
            aria-expanded=move || sheet_open.get().to_string()
            hidden=move || dock.is_empty()
            disabled=move || !dock.chat.app.ready.get()
            on:click=move |_| {
                sheet_open.set(true);
                dock.focus_front_soon();
            }
        >
            <Icon name=IconName::Dock />
        </button>
    }
    .into_any()
}

/// The dock itself.
#[component]
pub fn DockFrame(dock: Dock) -> impl IntoView {
    let sheet_open = dock.chat.dock.sheet_open;
    let width = Width::new(dock.has_applet);
    let maximised = dock.chat.dock.maximised;
    // A sheet that the person has closed must stay so when a phone's keyboard resizes the window.
    let has_been_sheet = StoredValue::new(false);
    Effect::new(move || {
        if sheet_open.get() {
            has_been_sheet.set_value(true);
        }
    });
    let frame = width.frame;
    let is_in_use = move || {
        let has_focus = |frame: web_sys::HtmlElement| frame.contains(document().active_element().as_deref());
        dock.front.get_untracked() == Some(Tab::Applet) || frame.get_untracked().is_some_and(has_focus)
    };
    let fit_window = move || {
        let needless = if dock.is_sheet() { maximised } else { sheet_open };
        if needless.get_untracked() {
            needless.set(false);
        }
        if !dock.is_sheet() {
            has_been_sheet.set_value(false);
        } else if !has_been_sheet.get_value() && is_in_use() {
            sheet_open.set(true);
        }
    };
    Effect::new(move || {
        dock.chat.dock.reveal.track();
        if dock.front.get_untracked() == Some(Tab::Applet) {
            dock.reveal_soon();
        }
    });
    Effect::new(move || {
        let listener = window_event_listener(ev::resize, move |_| fit_window());
        on_cleanup(move || listener.remove());
    });
    Effect::new(move || {
        if dock.is_empty() {
            sheet_open.set(false);
        }
    });
    let on_keydown = move |event: KeyboardEvent| {
        if event.key() == "Escape" && !is_composing(&event) && !event.default_prevented() && sheet_open.get() {
            event.stop_propagation();
            dock.close_sheet();
        }
    };
    view! {
        <div class="dock-backdrop" hidden=move || !sheet_open.get() on:click=move |_| dock.close_sheet()></div>
        <section
            node_ref=width.frame
            class="dock"
            class:sheet-open=move || sheet_open.get()
            class:has-applet=dock.has_applet
            class:is-maximised=move || maximised.get()
            style=move || width.style()
            aria-label="Dock"
            hidden=move || dock.is_empty()
            on:keydown=on_keydown
        >
            <ResizeHandle width />
            <TabStrip dock />
            <For each=move || dock.tabs.get() key=Tab::clone children=move |tab| tab_page(dock, tab) />
        </section>
    }
    .into_any()
}

fn tab_page(dock: Dock, tab: Tab) -> AnyView {
    let this = tab.clone();
    let is_front = Memo::new(move |_| dock.front.read().as_ref() == Some(&this));
    let (id, label_id) = (tab.element_id("page"), tab.element_id("tab"));
    view! {
        <div
            class="dock-page"
            role="tabpanel"
            id=id
            aria-labelledby=label_id
            tabindex="0"
            hidden=move || !is_front.get()
        >
            {tab.content(dock.chat, is_front)}
        </div>
    }
    .into_any()
}
