//! What goes with a session, and what stays.

use futures::StreamExt;
use skilldock_protocol::{ErrorCode, SessionId};
use skilldock_store::{SessionKind, SessionRecord, copy_database};

use crate::support::Chat;

async fn attach_pdf(chat: &Chat, id: &SessionId) -> String {
    let chunks = futures::stream::iter([Ok(b"%PDF-1.7\n\0\0\x01\xff".to_vec())]);
    chat.sessions.open(id).attach(chunks.boxed()).await.unwrap().digest
}

#[tokio::test]
async fn only_a_deletion_by_the_person_removes_the_copy_from_before_an_upgrade() {
    let mut chat = Chat::new().await;
    chat.turn("One", &[]).await;
    let pruned = chat.id.clone();
    chat.start_another().await;
    chat.turn("Two", &[]).await;
    let copy = chat.path("data/test.db.before-upgrade");
    copy_database(&chat.path("data/test.db"), copy.to_str().unwrap()).await.unwrap();

    chat.sessions.prune_sessions(vec![pruned]).await.unwrap();
    assert_eq!(chat.sessions.list_sessions().await.unwrap().len(), 1);
    assert!(copy.exists());
    chat.sessions.delete_sessions(vec![chat.id.clone()]).await.unwrap();
    assert!(!copy.exists());
}

#[tokio::test]
async fn a_replay_that_was_open_at_a_restart_leaves_no_files() {
    let mut chat = Chat::new().await;
    attach_pdf(&chat, &chat.id).await;
    let turn = chat.turn("One", &[]).await;
    let choices = chat.session().replay_setup(turn.seq).await.unwrap().choices;
    let id = chat.session().start_replay(turn.seq, choices).await.unwrap().snapshot.session.summary.session_id;
    let folders = ["scratch", "attachments"].map(|name| chat.path(&format!("data/{name}/{id}")));
    assert!(folders.iter().all(|folder| folder.exists()));

    chat.restart().await;
    assert_eq!(chat.sessions.open(&id).describe().await.unwrap_err().code, ErrorCode::NotFound);
    assert!(!folders.iter().any(|folder| folder.exists()));
}

#[tokio::test]
async fn an_old_blank_chat_is_swept_with_its_folder_unless_it_has_an_upload() {
    let mut chat = Chat::new().await;
    let (record, _) = chat.sessions.store().session(&chat.id).await.unwrap().unwrap();
    let [unused, with_pdf] = ["unused", "with-pdf"].map(SessionId::from);
    for id in [&unused, &with_pdf] {
        let old = SessionRecord { id: id.clone(), kind: SessionKind::Blank, updated_at: 1, ..record.clone() };
        chat.sessions.store().create_session(&old).await.unwrap();
    }
    let digest = attach_pdf(&chat, &with_pdf).await;
    chat.write("data/attachments/unused/.tmp1", "Half an upload");

    chat.restart().await;
    assert!(chat.sessions.open(&with_pdf).upload(&digest).await.is_some());
    assert_eq!(chat.sessions.open(&unused).describe().await.unwrap_err().code, ErrorCode::NotFound);
    assert!(!chat.path("data/attachments/unused").exists());
}
