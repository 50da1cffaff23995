use serde_json::{Value, json};
use skilldock_protocol::limits::MAX_QUEUED_MESSAGES;
use skilldock_protocol::{ControlAction, ErrorCode, TextInput, TurnKind, TurnStatus};
use skilldock_test_support::Reply;

use crate::support::{Chat, input, status};

#[tokio::test]
async fn messages_queue_in_order_and_a_repeat_runs_once() {
    let mut chat = Chat::new().await;
    let hold = chat.hold();
    let mut seqs = Vec::new();
    for id in ["a", "b", "b", "c", "d"] {
        seqs.push(chat.send(TextInput { client_message_id: Some(id.into()), ..input(id) }).await.unwrap());
    }
    assert_eq!(seqs[1], seqs[2]);
    chat.control(ControlAction::Withdraw, Some(seqs[3])).await.unwrap();
    let running = chat.control(ControlAction::Withdraw, Some(seqs[0])).await;
    assert_eq!(running.unwrap_err().code, ErrorCode::Conflict);
    hold.text("first");
    hold.finish();
    for _ in 0..3 {
        chat.until("turn_settled").await;
    }
    let requests = chat.model.requests();
    let said = |message: &Value| message["content"].as_str().unwrap().to_owned();
    let history = requests[2].body["messages"].as_array().unwrap().iter().filter(|it| it["role"] != "system");
    assert_eq!(history.map(said).collect::<Vec<_>>(), ["a", "first", "b", "ok", "d"]);
    assert_eq!(requests.len(), 3);
}

#[tokio::test]
async fn a_full_queue_refuses_one_more() {
    let chat = Chat::new().await;
    let _hold = chat.hold();
    for _ in 0..=MAX_QUEUED_MESSAGES {
        chat.say("more").await;
    }
    assert_eq!(chat.send(input("one too many")).await.unwrap_err().code, ErrorCode::QueueFull);
    assert_eq!(chat.transcript().await.queue.len(), MAX_QUEUED_MESSAGES);
}

#[tokio::test]
async fn a_queued_selection_waits_for_its_turn_and_an_unknown_skill_is_refused_at_once() {
    let mut chat = Chat::new().await;
    let hold = chat.hold();
    let selecting = |id: &str| TextInput { skill_ids: Some(vec![id.into()]), ..input("with") };
    chat.say("without").await;
    chat.send(selecting("notes")).await.unwrap();
    assert_eq!(chat.send(selecting("nope")).await.unwrap_err().code, ErrorCode::UnknownSkill);
    hold.finish();
    for expected in [vec![], vec!["notes"]] {
        let skills = chat.ended_turn().await.outcome.unwrap().receipt.skills;
        assert_eq!(skills.iter().map(|skill| &skill.id).collect::<Vec<_>>(), expected);
    }
}

#[tokio::test]
async fn the_queue_goes_on_after_a_stop_a_failure_and_a_command() {
    let mut chat = Chat::new().await;
    let _hold = chat.hold();
    chat.model.push(Reply::status(400, "{}"));
    let intent = json!({"panelId": "core", "intentName": "show_panel", "params": {"panel": "recent"}});
    let command = serde_json::from_value(json!({"intent": intent})).unwrap();
    for message in [input("stopped"), input("fails"), command, input("answered")] {
        chat.send(message).await.unwrap();
    }
    chat.model.wait_for_requests(1).await;
    chat.control(ControlAction::Cancel, None).await.unwrap();
    for expected in [
        (TurnKind::Model, TurnStatus::Interrupted),
        (TurnKind::Model, TurnStatus::Error),
        (TurnKind::Command, TurnStatus::Completed),
        (TurnKind::Model, TurnStatus::Completed),
    ] {
        let turn = chat.ended_turn().await;
        assert_eq!((turn.kind, status(&turn)), expected);
    }
}
