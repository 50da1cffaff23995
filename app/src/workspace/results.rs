//! The files that a turn made, as cards.

use leptos::prelude::*;
use skilldock_protocol::{ChangedFile, FileChangeKind, calls};
use skilldock_viewmodel::applets::{is_document, preview_href};
use skilldock_viewmodel::files;

use crate::state::Chat;
use crate::transport::{call, with_read_key};
use crate::ui::{Icon, IconName, use_query, visible};

const CARDS: usize = 6;

/// New files and changed documents, the documents first. `folder` is where the turn worked.
pub(super) fn cards(chat: Chat, seq: u64, folder: String) -> AnyView {
    let changed =
        use_query(Trigger::new(), move || call(calls::LoadChanges { session_id: chat.session.id(), turn_seq: seq }));
    let card = move |ChangedFile { path, .. }| {
        let whole = format!("{folder}/{path}");
        let download = with_read_key(&files::download_href(&chat.session.id(), &whole));
        view! {
            <li>
                <Icon name=IconName::File />
                <span title=path.clone()>{visible(files::split(&path).1)}</span>
                <a class="button ghost" href=preview_href(&whole) aria-label=format!("Open {path}")>"Open"</a>
                <a class="button ghost" href=download download="" aria-label=format!("Download {path}")>"Download"</a>
            </li>
        }
        .into_any()
    };
    let list = move || {
        let mut made = changed.get()?.ok()?;
        made.retain(|it| {
            it.change == FileChangeKind::Added || it.change == FileChangeKind::Modified && is_document(&it.path)
        });
        made.sort_by_key(|file| !is_document(&file.path));
        let cards: Vec<AnyView> = made.into_iter().take(CARDS).map(&card).collect();
        (!cards.is_empty()).then(|| view! { <ul class="file-cards" aria-label="Files made">{cards}</ul> })
    };
    list.into_any()
}
