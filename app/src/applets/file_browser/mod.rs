//! The `file-browser` applet.

mod rows;
mod state;

use std::time::Duration;

use leptos::ev::{KeyboardEvent, SubmitEvent};
use leptos::html;
use leptos::prelude::*;
use skilldock_protocol::ErrorCode;
use skilldock_viewmodel::files;
use skilldock_viewmodel::format::{self, prose};

use self::state::FileBrowserState;
use super::Applet;
use crate::ui::{Icon, IconName, Note, focus_soon, is_composing};

const POLL: Duration = Duration::from_secs(5);

/// The applet that lists a folder.
#[component]
pub fn FileBrowser(applet: Applet) -> impl IntoView {
    let browser = FileBrowserState::new(applet);
    applet.poll(POLL);
    let (is_naming, new_file_button) = (RwSignal::new(false), NodeRef::new());
    let is_loaded = Memo::new(move |_| browser.page.read().is_some());
    // Opening a folder removes the list that had the focus, which falls to the page or to the dock's tab.
    Effect::new(move || {
        if is_loaded.get() {
            request_animation_frame(move || {
                let is_adrift = |focused: web_sys::Element| focused.matches("body, .dock-tab *").unwrap_or(false);
                if document().active_element().is_none_or(is_adrift) {
                    _ = browser.list.try_get_untracked().flatten().map(|list| list.focus());
                }
            });
        }
    });
    view! {
        <div class="applet files">
            <div class="applet-bar">
                {breadcrumbs(browser)}
                <button
                    node_ref=new_file_button
                    type="button"
                    class="button"
                    aria-expanded=move || is_naming.get().to_string()
                    disabled=move || !is_loaded.get()
                    on:click=move |_| is_naming.update(|is_naming| *is_naming = !*is_naming)
                >
                    <Icon name=IconName::Plus />
                    "New file"
                </button>
            </div>
            {move || is_naming.get().then(|| new_file(browser, is_naming, new_file_button))}
            {filter_bar(browser)}
            {rows::list(browser)}
            {note(browser)}
            <p class="files-status" role="status">{move || status(browser)}</p>
        </div>
    }
    .into_any()
}

fn breadcrumbs(browser: FileBrowserState) -> AnyView {
    let crumbs = move || {
        let crumbs = files::breadcrumbs(&browser.folder.get());
        let last = crumbs.len() - 1;
        let crumb = |(index, (name, path)): (usize, (String, String))| {
            view! { <a href=files::folder_href(&path) aria-current=(index == last).then_some("location")>{name}</a> }
                .into_any()
        };
        crumbs.into_iter().enumerate().map(crumb).collect_view()
    };
    view! { <nav class="files-crumbs" aria-label="Folder path"><div>{crumbs}</div></nav> }.into_any()
}

fn filter_bar(browser: FileBrowserState) -> AnyView {
    view! {
        <div class="applet-bar">
            <input
                node_ref=browser.filter_input
                class="input files-field"
                role="combobox"
                aria-label="Filter by name"
                placeholder="Filter by name"
                autocomplete="off"
                spellcheck="false"
                aria-controls=rows::LIST_ID
                aria-expanded=move || (browser.total.get() > 0).to_string()
                aria-activedescendant=move || rows::active_row_id(browser)
                prop:value=move || browser.query.read().filter.clone()
                on:input=move |event| browser.set_filter(event_target_value(&event))
                on:keydown=move |event| browser.on_keydown(&event, false)
            />
            <label class="files-hidden">
                <input
                    type="checkbox"
                    prop:checked=move || browser.query.read().show_hidden
                    on:change=move |event| browser.set_show_hidden(event_target_checked(&event))
                />
                "Hidden files"
            </label>
        </div>
    }
    .into_any()
}

fn new_file(browser: FileBrowserState, is_naming: RwSignal<bool>, opener: NodeRef<html::Button>) -> AnyView {
    let (input, problem) = (NodeRef::<html::Input>::new(), RwSignal::new(None));
    Effect::new(move || _ = input.get().map(|input| input.focus()));
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let name = input.get_untracked().map(|input| input.value()).unwrap_or_default();
        match files::new_file_href(&browser.folder.get_untracked(), &name) {
            Ok(href) => browser.applet.open(&href),
            Err(reason) => problem.set(Some(reason)),
        }
    };
    let cancel_on_escape = move |event: KeyboardEvent| {
        if event.key() == "Escape" && !is_composing(&event) {
            event.stop_propagation();
            focus_soon(opener);
            is_naming.set(false);
        }
    };
    view! {
        <form class="applet-bar files-new" on:submit=submit on:keydown=cancel_on_escape>
            <input
                node_ref=input
                class="input files-field"
                aria-label="Name of the new file"
                placeholder="Name, such as notes.md"
                autocomplete="off"
                spellcheck="false"
                on:input=move |_| problem.set(None)
            />
            <button type="submit" class="button primary">"Open in the editor"</button>
            <p role="alert" hidden=move || problem.get().is_none()>{move || problem.get()}</p>
        </form>
    }
    .into_any()
}

/// What stands in for the list: a title, a hint, and whether it is a failure.
fn note(browser: FileBrowserState) -> AnyView {
    let words = Memo::new(move |_| {
        if let Some(error) = browser.error.get() {
            let title = if error.code == ErrorCode::NotFound { "No such folder" } else { "This folder cannot be read" };
            return Some((title, prose(&error.message), true));
        }
        let has_filter = !browser.query.read().filter.trim().is_empty();
        let (title, hint) = match browser.page.read().as_ref() {
            None => ("Reading the folder…", ""),
            Some(page) if page.total > 0 => return None,
            Some(_) if browser.is_behind.get() => ("Reading the folder…", ""),
            Some(page) if page.hidden > 0 => ("Only hidden files", "Tick “Hidden files” to see them."),
            Some(_) if has_filter => ("No name matches", "Escape clears the filter."),
            Some(_) => ("This folder is empty", "“New file” starts one here."),
        };
        Some((title, hint.to_owned(), false))
    });
    let view = move || {
        let (title, hint, has_failed) = words.get()?;
        let above = files::folder_href(files::split(&browser.folder.get()).0);
        let note = view! {
            <Note title hint>
                <div class="applet-note-actions" hidden=!has_failed>
                    <a class="button" href=above>"Open the folder above"</a>
                    <button type="button" class="button" on:click=move |_| browser.applet.refresh.notify()>
                        "Try again"
                    </button>
                </div>
            </Note>
        };
        Some(note.into_any())
    };
    view.into_any()
}

fn status(browser: FileBrowserState) -> String {
    match browser.page.read().as_ref().filter(|_| browser.error.read().is_none()) {
        None => String::new(),
        Some(page) if page.hidden == 0 => format::counted(page.total, "item"),
        Some(page) => format!("{} · {} hidden", format::counted(page.total, "item"), format::count(page.hidden)),
    }
}
