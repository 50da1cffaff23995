//! What the file browser asks for, what it has, and which row the keyboard is on.

use leptos::ev::KeyboardEvent;
use leptos::html;
use leptos::prelude::*;
use skilldock_protocol::{ApiError, FolderPage, FolderQuery, calls};
use skilldock_viewmodel::files;

use crate::applets::Applet;
use crate::storage;
use crate::transport::call;
use crate::ui::{is_composing, is_touch, use_serial_query};

const SHOW_HIDDEN_KEY: &str = "skilldock.files.showHidden";

/// The height of a row.
pub fn row_px() -> usize {
    if is_touch() { 44 } else { 30 }
}

/// The file browser's query, its last answer and its keyboard position.
#[derive(Clone, Copy)]
pub struct FileBrowserState {
    pub applet: Applet,
    pub query: RwSignal<FolderQuery>,
    pub page: RwSignal<Option<FolderPage>>,
    pub error: RwSignal<Option<ApiError>>,
    /// Whether `page` answers an earlier query.
    pub is_behind: Memo<bool>,
    pub folder: Memo<String>,
    pub total: Memo<usize>,
    /// The row that Enter opens, among all matches.
    pub active: RwSignal<usize>,
    pub list: NodeRef<html::Div>,
    pub filter_input: NodeRef<html::Input>,
    /// Enter was pressed, perhaps before the rows that it means had come.
    wants_to_open: RwSignal<bool>,
}

impl FileBrowserState {
    pub fn new(applet: Applet) -> Self {
        let path = Some(applet.target()).filter(|path| !path.is_empty()).unwrap_or_else(|| ".".to_owned());
        let show_hidden = storage::read(SHOW_HIDDEN_KEY).is_some();
        let query = RwSignal::new(FolderQuery { path: path.into(), show_hidden, ..FolderQuery::default() });
        let (page, answered) = (RwSignal::new(None::<FolderPage>), RwSignal::new(FolderQuery::default()));
        let browser = Self {
            applet,
            query,
            page,
            error: RwSignal::new(None),
            is_behind: Memo::new(move |_| *query.read() != *answered.read()),
            folder: Memo::new(move |_| {
                page.read().as_ref().map_or_else(|| query.read().path.to_string(), |page| page.folder.clone())
            }),
            total: Memo::new(move |_| page.read().as_ref().map_or(0, |page| page.total)),
            active: RwSignal::new(0),
            list: NodeRef::new(),
            filter_input: NodeRef::new(),
            wants_to_open: RwSignal::new(false),
        };
        let request = move || {
            applet.refresh.track();
            let (session_id, asked) = (applet.chat.session.id(), query.get());
            async move { (call(calls::ListFolder { session_id, query: asked.clone() }).await, asked) }
        };
        use_serial_query(request, move |(answer, asked)| {
            answered.set(asked);
            browser.receive(answer);
        });
        Effect::new(move || {
            if browser.wants_to_open.get() && !browser.is_behind.get() {
                browser.wants_to_open.set(false);
                untrack(|| browser.open_active());
            }
        });
        browser
    }

    fn receive(self, answer: Result<FolderPage, ApiError>) {
        self.error.set(answer.as_ref().err().cloned());
        let Ok(page) = answer else { return };
        let old = self.page.get_untracked();
        if old.as_ref() == Some(&page) {
            return;
        }
        // The keyboard stays on its file when others come and go around it.
        let active = self.active.get_untracked();
        let kept = old.as_ref().filter(|_| active > 0).and_then(|old| {
            let name = &old.entries.get(active.checked_sub(old.offset)?)?.name;
            Some(page.offset + page.entries.iter().position(|entry| entry.name == *name)?)
        });
        self.active.set(kept.unwrap_or(active).min(page.total.saturating_sub(1)));
        if let (None, Some(named)) = (old, page.named) {
            // The list cannot scroll there until it has its height.
            request_animation_frame(move || self.move_to(named));
        }
        self.page.set(Some(page));
    }

    pub fn set_filter(self, filter: String) {
        self.query.update(|query| query.filter = filter);
        self.move_to(0);
    }

    pub fn set_show_hidden(self, show_hidden: bool) {
        storage::write(SHOW_HIDDEN_KEY, if show_hidden { "1" } else { "" });
        self.query.update(|query| query.show_hidden = show_hidden);
    }

    pub fn load_rows_in_sight(self) {
        let Some(list) = self.list.get_untracked() else { return };
        let offset = files::page_offset(list.scroll_top().max(0) as usize / row_px());
        self.query.maybe_update(|query| std::mem::replace(&mut query.offset, offset) != offset);
    }

    fn move_to(self, row: usize) {
        let Some(list) = self.list.try_get_untracked().flatten() else { return };
        let row = row.min(self.total.get_untracked().saturating_sub(1));
        self.active.set(row);
        let top = (row * row_px()) as i32;
        list.set_scroll_top(list.scroll_top().max(top + row_px() as i32 - list.client_height()).min(top));
        self.load_rows_in_sight();
    }

    fn open_active(self) {
        let href = self.page.read().as_ref().and_then(|page| {
            files::entry_href(&page.folder, page.entries.get(self.active.get().checked_sub(page.offset)?)?)
        });
        if let Some(href) = href {
            self.applet.open(&href);
        }
    }

    /// Handles a key in the list or the filter. The filter keeps the keys that edit text.
    pub fn on_keydown(self, event: &KeyboardEvent, in_list: bool) {
        if is_composing(event) || event.ctrl_key() || event.meta_key() || event.alt_key() {
            return;
        }
        let active = self.active.get_untracked();
        let screenful = self.list.get_untracked().map_or(1, |list| list.client_height() as usize / row_px());
        let has_filter = !self.query.read_untracked().filter.is_empty();
        match event.key().as_str() {
            "ArrowDown" => self.move_to(active + 1),
            "ArrowUp" => self.move_to(active.saturating_sub(1)),
            "PageDown" => self.move_to(active + screenful),
            "PageUp" => self.move_to(active.saturating_sub(screenful)),
            "Home" if in_list => self.move_to(0),
            "End" if in_list => self.move_to(usize::MAX),
            "Enter" => {
                self.move_to(active);
                self.wants_to_open.set(true);
            }
            "Escape" if has_filter => self.set_filter(String::new()),
            "ArrowLeft" | "Backspace" if in_list => {
                self.applet.open(&files::folder_href(files::split(&self.folder.get_untracked()).0));
            }
            letter if in_list && letter.chars().count() == 1 && letter != " " => {
                // The letter then lands in the filter.
                _ = self.filter_input.get_untracked().map(|input| input.focus());
                return event.stop_propagation();
            }
            _ => return,
        }
        event.prevent_default();
        event.stop_propagation();
    }
}
