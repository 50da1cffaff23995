//! An editor for one text file, wherever its `TextSource` finds it.

mod area;
mod banners;
mod buffer;
mod draft;

use std::time::Duration;

use leptos::ev::{self, KeyboardEvent};
use leptos::prelude::*;
use skilldock_viewmodel::editor;

use area::Area;
use banners::Banners;
use buffer::Buffer;
pub use buffer::TextSource;
use draft::EditorDraft;

/// At most this much typing is lost in a crash.
const DRAFT_DELAY: Duration = Duration::from_millis(400);

/// An editor for one file. Mount it in the browser only, and again for another file. Unmounting discards what is
/// unsaved.
#[component]
pub fn Editor(
    name: String,
    source: TextSource,
    /// Set while the text is not on disk. The parent guards against leaving.
    unsaved: RwSignal<bool>,
    /// Makes it look for a newer version of the file.
    refresh: Trigger,
    /// The line to go to, from 1.
    #[prop(optional, into)]
    line: Signal<Option<usize>>,
    /// What to show until the file opens. It gets the reason, if the file cannot be opened.
    fallback: Callback<Option<String>, AnyView>,
) -> impl IntoView {
    let buffer = Buffer::new(source);
    let is_deleted = Memo::new(move |_| buffer.base.with(|base| !base.info.exists() && !base.text.is_empty()));
    let is_edited = Memo::new(move |_| *buffer.text.read() != buffer.base.read().text);
    let is_unsaved = Memo::new(move |_| is_edited.get() || is_deleted.get());
    Effect::new(move || unsaved.set(is_unsaved.get()));
    Effect::new(move || {
        refresh.track();
        buffer.check();
    });
    on_cleanup(move || _ = unsaved.try_set(false));
    autosave_draft(buffer, is_unsaved);

    let opened = move || {
        let (area, caret, wraps) = (NodeRef::new(), RwSignal::new(0), RwSignal::new(false));
        let on_keydown = move |event: KeyboardEvent| {
            if (event.ctrl_key() || event.meta_key()) && !event.alt_key() && event.key().eq_ignore_ascii_case("s") {
                event.prevent_default();
                buffer.save();
            }
        };
        view! {
            <div class="editor" on:keydown=on_keydown>
                {bar(buffer, name.clone(), is_edited, is_unsaved)}
                <Banners buffer area is_deleted />
                <Area buffer area label=format!("Text of {name}") line caret wraps />
                {footer(buffer, caret, wraps)}
            </div>
        }
        .into_any()
    };
    (move || if buffer.is_open.get() { untrack(&opened) } else { fallback.run(buffer.problem.get()) }).into_any()
}

fn autosave_draft(buffer: Buffer, is_unsaved: Memo<bool>) {
    // The path, once this editor has a draft. Another tab's draft of the file is not this one's to remove.
    let stored = ArcStoredValue::new(None::<String>);
    let remove = {
        let stored = stored.clone();
        move || _ = stored.write_value().take().inspect(|path| draft::remove(path))
    };
    on_cleanup(remove.clone());
    let (is_due, had_room) = (StoredValue::new(false), StoredValue::new(true));
    let store = Callback::new(move |()| {
        is_due.set_value(false);
        let (base, text) = (buffer.base.get_untracked(), buffer.text.get_untracked());
        let set_aside = buffer.set_aside.get_untracked();
        if !is_unsaved.get_untracked() && set_aside.is_none() {
            return remove();
        }
        stored.set_value(Some(base.info.path.clone()));
        let has_room = draft::write(&EditorDraft { base, text, set_aside });
        if had_room.get_value() && !has_room {
            buffer
                .notice
                .set(Some("The browser has no room for a copy of this text, so save before you reload.".into()));
        }
        had_room.set_value(has_room);
    });
    Effect::new(move || {
        buffer.text.track();
        buffer.base.track();
        buffer.set_aside.track();
        if !std::mem::replace(&mut *is_due.write_value(), true) {
            set_timeout(move || _ = store.try_run(()), DRAFT_DELAY);
        }
    });
    let page_hide = window_event_listener(ev::pagehide, move |_| _ = store.try_run(()));
    // Another tab on the same file has discarded its text, and this one's copy with it.
    let removed = window_event_listener_untyped("storage", move |_| {
        if is_unsaved.get_untracked()
            && had_room.get_value()
            && draft::read(&buffer.base.read_untracked().info.path).is_none()
        {
            store.run(());
        }
    });
    on_cleanup(move || [page_hide, removed].into_iter().for_each(|listener| listener.remove()));
}

fn bar(buffer: Buffer, name: String, is_edited: Memo<bool>, is_unsaved: Memo<bool>) -> AnyView {
    let state = move || match &buffer.base.read().info {
        _ if buffer.is_saving.get() => "Saving…",
        info if info.read_only => "Read-only",
        _ if is_unsaved.get() => "Unsaved",
        info if !info.exists() => "New file",
        _ => "Saved",
    };
    let cannot_save = move || buffer.base.with(|base| base.info.read_only || (base.info.exists() && !is_edited.get()));
    view! {
        <div class="applet-bar">
            <span class="applet-title" title=move || buffer.base.read().info.path.clone()>{name}</span>
            <span class="editor-state" class:unsaved=is_unsaved role="status">{state}</span>
            <button
                type="button"
                class="button ghost"
                hidden=move || !is_edited.get()
                on:click=move |_| buffer.revert()
            >
                "Revert"
            </button>
            <button
                type="button"
                class="button primary"
                title="Save (Ctrl+S or ⌘S)"
                disabled=cannot_save
                on:click=move |_| buffer.save()
            >
                "Save"
            </button>
        </div>
    }
    .into_any()
}

fn footer(buffer: Buffer, caret: RwSignal<u32>, wraps: RwSignal<bool>) -> AnyView {
    let position = move || {
        let (line, column) = editor::position(&buffer.text.read(), caret.get());
        format!("Ln {line}, Col {column}")
    };
    let format = move || buffer.base.read().info.format.clone();
    view! {
        <div class="editor-footer">
            <span>{position}</span>
            <span class="editor-hint">"Esc, then Tab leaves the text"</span>
            <span>{move || format().encoding.label()}</span>
            <span>{move || format().endings.label()}</span>
            <label title="Wrap long lines, in place of line numbers">
                <input type="checkbox" on:change=move |event| wraps.set(event_target_checked(&event)) />
                "Wrap"
            </label>
        </div>
    }
    .into_any()
}
