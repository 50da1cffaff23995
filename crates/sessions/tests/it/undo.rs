use skilldock_protocol::{ApprovalMode, ControlAction, ErrorCode, Turn};

use crate::support::Chat;

async fn writing_turn(chat: &mut Chat, name: &str) -> Turn {
    chat.set_mode(ApprovalMode::Sandboxed).await;
    chat.script_write(name);
    chat.say("Write").await;
    chat.ended_turn().await
}

#[tokio::test]
async fn a_turn_is_undone_and_redone_and_the_model_is_told() {
    let mut chat = Chat::new().await;
    let turn = writing_turn(&mut chat, "a.txt").await;
    assert_eq!(turn.changes.unwrap().changed.file_count, 1);
    assert_eq!(chat.session().changes(Some(turn.seq)).await.unwrap()[0].path, "a.txt");

    assert_eq!(chat.session().undo(turn.seq, false).await.unwrap().restored, ["a.txt"]);
    assert!(!chat.path("work/a.txt").exists() && chat.transcript().await.turns[0].is_undone());
    chat.say("Next").await;
    chat.ended_turn().await;
    assert!(chat.model.requests().pop().unwrap().body.to_string().contains("has undone the changes"));

    assert_eq!(chat.session().redo(turn.seq).await.unwrap().restored, ["a.txt"]);
    assert!(chat.path("work/a.txt").exists() && !chat.transcript().await.turns[0].is_undone());
    assert_eq!(chat.session().undo(999, false).await.unwrap_err().code, ErrorCode::NotFound);
}

#[tokio::test]
async fn a_stopped_turn_can_be_undone_but_no_turn_while_one_runs() {
    let mut chat = Chat::new().await;
    let first = writing_turn(&mut chat, "a.txt").await;
    chat.script_write("b.txt");
    let _hold = chat.hold();
    chat.say("More").await;
    chat.until("tool_result").await;
    assert_eq!(chat.session().undo(first.seq, false).await.unwrap_err().code, ErrorCode::Conflict);
    chat.control(ControlAction::Cancel, None).await.unwrap();
    chat.ended_turn().await;
    assert_eq!(chat.session().undo_since(first.seq).await.unwrap().restored, ["a.txt", "b.txt"]);
}

#[tokio::test]
async fn a_deleted_chat_leaves_nothing_in_the_data_folder() {
    const MARK: &str = "zqxjkvbw";
    let mut chat = Chat::new().await;
    chat.say("Another chat, which stays").await;
    chat.ended_turn().await;
    chat.start_another().await;
    chat.say(&format!("A secret: {MARK}")).await;
    chat.ended_turn().await;
    writing_turn(&mut chat, &format!("{MARK}.txt")).await;
    // A run of three letters is what the search index holds.
    let holders = |text: &str| {
        let found = std::process::Command::new("grep").args(["-rla", text]).arg(chat.path("data")).output().unwrap();
        String::from_utf8(found.stdout).unwrap()
    };
    assert!(holders(MARK).contains("checkpoints") && holders(MARK).contains("test.db"));
    chat.session().delete().await.unwrap();
    assert_eq!([MARK, "zqx", "xjk"].map(holders), ["", "", ""]);
    assert_eq!(chat.sessions.search("stays").await.unwrap().len(), 1);
}
