use std::io::{Seek, SeekFrom, Write};

use base64::Engine;
use serde_json::json;
use skilldock_protocol::{Attributes, Event, SessionFilter};
use skilldock_store::{Damage, SessionKind, SessionRecord, Store, check_database};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection};

use crate::{append, store_with_session};

async fn number(folder: &tempfile::TempDir, sql: &'static str) -> i64 {
    let mut connection = SqliteConnectOptions::new().filename(folder.path().join("test.db")).connect().await.unwrap();
    let numbers: Vec<i64> = sqlx::query_scalar(sql).fetch_all(&mut connection).await.unwrap();
    connection.close().await.unwrap();
    numbers[0]
}

#[tokio::test]
async fn pages_give_each_chat_once_and_a_job_its_latest() {
    let folder = tempfile::tempdir().unwrap();
    let store = store_with_session(&folder).await;
    for (id, updated_at, job_id) in
        [("a", 1, None), ("b", 5, None), ("c", 5, None), ("d", 5, None), ("e", 2, Some(1)), ("f", 3, Some(1))]
    {
        let attributes = Attributes { title: format!("Öl {id}"), job_id, ..Attributes::default() };
        let record = SessionRecord {
            id: id.into(),
            attributes,
            revision: 0,
            last_seq: 0,
            kind: SessionKind::Chat,
            unread: false,
            created_at: 0,
            updated_at,
        };
        store.create_session(&record).await.unwrap();
    }
    for (for_sidebar, title, expected) in [(false, "", "dc bf ea"), (true, "", "dc bf a"), (false, "öL E", "e")] {
        let mut filter = SessionFilter { limit: Some(2), before: None, for_sidebar, title: title.into() };
        let mut pages = Vec::new();
        while pages.is_empty() || filter.before.is_some() {
            let page = store.session_page(&filter).await.unwrap();
            pages.push(page.sessions.into_iter().map(|it| it.session_id.to_string()).collect::<String>());
            filter.before = page.next;
        }
        assert_eq!(pages.join(" "), expected);
    }
    assert_eq!(store.spare_job_chats(1, 1).await.unwrap(), ["e"]);
}

#[tokio::test]
async fn a_short_word_is_found_in_any_case_and_is_no_pattern() {
    let folder = tempfile::tempdir().unwrap();
    let store = store_with_session(&folder).await;
    append(&store, 0, "Да, Él dijo ως a[]").await.unwrap();
    for (word, hits) in [("да", 1), ("éL", 1), ("ΩΣ", 1), ("[]", 1), ("*", 0), ("?", 0), ("^x", 0)] {
        assert_eq!(store.search(word).await.unwrap().len(), hits, "{word}");
    }
}

#[tokio::test]
async fn a_request_comes_back_whole_with_its_image_stored_once() {
    let folder = tempfile::tempdir().unwrap();
    let store = store_with_session(&folder).await;
    let image = [&b"\x89PNG\r\n\x1a\n"[..], &[7; 100_000]].concat();
    store.save_contents("s", &[(&skilldock_base::sha256_hex(&image), &image)]).await.unwrap();
    let encoded = base64::prelude::BASE64_STANDARD.encode(&image);
    let body =
        json!({"messages": [{"data": encoded}, {"url": format!("data:image/png;base64,{encoded}")}, "A".repeat(400)]});
    let digest = store.save_request("s", body.as_object().unwrap()).await.unwrap();
    assert_eq!(store.request("s", &digest).await.unwrap(), Some(body));
    assert!(number(&folder, "SELECT sum(length(bytes)) FROM contents").await < 102_000);
}

#[tokio::test]
async fn a_session_with_bad_rows_is_listed_read_as_far_as_it_goes_and_deleted() {
    let folder = tempfile::tempdir().unwrap();
    let store = store_with_session(&folder).await;
    append(&store, 0, "first words").await.unwrap();
    append(&store, 1, "second words").await.unwrap();
    number(&folder, "UPDATE events SET body = '{bad' WHERE seq = 1 RETURNING 1").await;
    number(&folder, "UPDATE sessions SET attributes = '{bad' RETURNING 1").await;
    assert_eq!(check_database(&folder.path().join("test.db")).await, Some(Damage::Records(vec!["s".into()])));
    assert_eq!(store.list_sessions().await.unwrap()[0].title, "Damaged chat");
    let events = store.events("s", 0, 2).await.unwrap();
    assert!(matches!((&events[0].event, &events[1].event), (Event::Notice { .. }, Event::TextDone { .. })));
    assert_eq!(store.search("words").await.unwrap().len(), 1);
    store.delete_session("s").await.unwrap();
    assert_eq!(check_database(&folder.path().join("test.db")).await, None);
}

#[tokio::test]
async fn a_zeroed_page_is_named_and_the_search_index_fixes_itself() {
    for is_index in [true, false] {
        let folder = tempfile::tempdir().unwrap();
        let (store, file) = (store_with_session(&folder).await, folder.path().join("test.db"));
        append(&store, 0, "first words").await.unwrap();
        store.close().await;
        let page = match is_index {
            true => number(&folder, "SELECT rootpage FROM sqlite_schema WHERE name = 'search_index_data'").await,
            false => number(&folder, "SELECT rootpage FROM sqlite_schema WHERE name = 'events'").await,
        };
        let mut bytes = std::fs::File::options().write(true).open(&file).unwrap();
        bytes.seek(SeekFrom::Start((page as u64 - 1) * 4096)).and_then(|_| bytes.write_all(&[0; 4096])).unwrap();
        drop(bytes);
        assert_eq!(check_database(&file).await.unwrap() == Damage::SearchIndex, is_index);
        if is_index {
            let store = Store::open(&file).await.unwrap();
            append(&store, 1, "second words").await.unwrap();
            assert_eq!(store.search("words").await.unwrap().len(), 2);
            assert_eq!(check_database(&file).await, None);
        }
    }
}

#[tokio::test]
async fn damage_is_not_blamed_on_a_full_disk() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("test.db");
    std::fs::write(&file, "This is no database. ".repeat(100)).unwrap();
    let message = skilldock_protocol::ApiError::from(Store::open(&file).await.err().unwrap()).message;
    assert!(message.contains("skilldock doctor") && !message.contains("full"), "{message}");
}
