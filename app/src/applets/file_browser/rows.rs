//! The list is as tall as all its rows, but holds only the page around those in sight.

use js_sys::Date;
use leptos::prelude::*;
use skilldock_protocol::{EntryKind, FolderEntry};
use skilldock_viewmodel::files;

use super::state::{FileBrowserState, row_px};
use crate::ui::{Icon, IconName};

pub const LIST_ID: &str = "files-list";

/// The element id of the row that the keyboard is on, if it is drawn.
pub fn active_row_id(browser: FileBrowserState) -> Option<String> {
    let active = browser.active.get();
    let is_drawn = (browser.page.read().as_ref())
        .is_some_and(|page| (page.offset..page.offset + page.entries.len()).contains(&active));
    is_drawn.then(|| row_id(active))
}

fn row_id(index: usize) -> String {
    format!("files-row-{index}")
}

/// The scrolling list of a folder's entries.
pub fn list(browser: FileBrowserState) -> AnyView {
    let rows = move || {
        let page = browser.page.read();
        page.iter().flat_map(|page| (page.offset..).zip(page.entries.clone())).collect::<Vec<_>>()
    };
    view! {
        <div
            node_ref=browser.list
            id=LIST_ID
            class="applet-body files-list"
            role="listbox"
            tabindex="0"
            aria-label="Files"
            aria-busy=move || browser.is_behind.get().to_string()
            aria-activedescendant=move || active_row_id(browser)
            hidden=move || browser.total.get() == 0 || browser.error.read().is_some()
            style=move || format!("--rows: {}; --row: {}px", browser.total.get(), row_px())
            on:scroll=move |_| browser.load_rows_in_sight()
            on:keydown=move |event| browser.on_keydown(&event, true)
        >
            <For each=rows key=Clone::clone children=move |(index, entry)| row(browser, index, entry) />
        </div>
    }
    .into_any()
}

fn row(browser: FileBrowserState, index: usize, entry: FolderEntry) -> AnyView {
    let href = files::entry_href(&browser.folder.get_untracked(), &entry);
    let (icon, kind) = match entry.kind {
        EntryKind::Folder => (IconName::Folder, "folder"),
        _ if href.is_none() => (IconName::Warning, "other"),
        _ if href.as_ref().is_some_and(|href| href.contains("applet=image-viewer")) => (IconName::Image, "file"),
        _ => (IconName::File, "file"),
    };
    let mark = match (&entry.link_target, entry.kind) {
        _ if entry.is_garbled => "name is not UTF-8".to_owned(),
        (Some(target), EntryKind::BrokenLink) => format!("broken link to {target}"),
        (Some(target), _) => format!("link to {target}"),
        (None, EntryKind::Special) => "not a regular file".to_owned(),
        (None, _) => String::new(),
    };
    let title = if mark.is_empty() { entry.name.clone() } else { format!("{} ({mark})", entry.name) };
    let size = if entry.kind == EntryKind::Folder { Some("Folder".to_owned()) } else { entry.bytes.map(files::size) };
    let is_marked = !mark.is_empty();
    let is_disabled = href.is_none().then_some("true");
    view! {
        <a
            id=row_id(index)
            class=format!("files-row {kind}")
            role="option"
            tabindex="-1"
            href=href
            title=title
            style=format!("--index: {index}")
            aria-disabled=is_disabled
            aria-posinset=index + 1
            aria-setsize=move || browser.total.get()
            aria-selected=move || (browser.active.get() == index).to_string()
        >
            <Icon name=icon />
            <span class="files-name">{entry.name}</span>
            <span class="files-mark" data-marked=is_marked>{mark}</span>
            <span class="files-size">{size}</span>
            <span class="files-time">{entry.modified_ms.map(local_time)}</span>
        </a>
    }
    .into_any()
}

fn local_time(ms: u64) -> String {
    let date = Date::new(&(ms as f64).into());
    let (year, month, day) = (date.get_full_year(), date.get_month() + 1, date.get_date());
    format!("{year}-{month:02}-{day:02} {:02}:{:02}", date.get_hours(), date.get_minutes())
}
