use serde_json::json;
use skilldock_protocol::{ControlAction, Decision, ErrorCode, ToolStatus, TurnStatus};
use skilldock_test_support::ScriptedModel;
use tokio::net::{TcpListener, TcpStream};

use crate::support::{Chat, answer, calls, status, within};

#[tokio::test]
async fn stop_keeps_the_partial_text_and_retry_replaces_it() {
    let mut chat = Chat::new().await;
    let hold = chat.hold();
    chat.say("Go").await;
    hold.text("half an ans");
    chat.until("text_delta").await;
    chat.control(ControlAction::Cancel, None).await.unwrap();
    let stopped = chat.ended_turn().await;
    assert_eq!((status(&stopped), answer(&stopped).as_str()), (TurnStatus::Interrupted, "half an ans"));

    chat.control(ControlAction::Retry, None).await.unwrap();
    let retried = chat.ended_turn().await;
    assert_eq!(status(&retried), TurnStatus::Completed);
    assert_eq!(chat.transcript().await.turns, [retried]);
    let requests = chat.model.requests();
    assert_eq!(requests[1].body, requests[0].body);
}

#[tokio::test]
async fn stop_interrupts_a_call_that_waits_for_approval() {
    let mut chat = Chat::new().await;
    chat.script_write("a.txt");
    chat.say("Write").await;
    let request = chat.until("approval_request").await;
    chat.control(ControlAction::Cancel, None).await.unwrap();
    assert_eq!(calls(&chat.ended_turn().await)[0].1.status, ToolStatus::Interrupted);
    assert_eq!(chat.answer(&request, Decision::Once).await.unwrap_err().code, ErrorCode::Conflict);
    assert!(!chat.path("work/a.txt").exists());
}

/// A chat whose agent names no model, at a service that answers only as the test says. The connection is that of
/// the request for the list of models which is made at the start.
async fn chat_with_no_model_list() -> (Chat, TcpListener, TcpStream) {
    let service = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let config = json!({"baseUrl": format!("http://{}/v1", service.local_addr().unwrap())});
    let chat = Chat::with(ScriptedModel::start().await, config).await;
    let (unanswered, _) = within(service.accept()).await.unwrap();
    (chat, service, unanswered)
}

#[tokio::test]
async fn joining_and_stop_work_while_the_model_list_never_answers() {
    let (mut chat, service, _unanswered) = chat_with_no_model_list().await;
    chat.say("Go").await;
    let _asked_by_the_turn = within(service.accept()).await.unwrap();

    assert_eq!(chat.session().join(None).await.unwrap().last_seq, 2);
    chat.control(ControlAction::Cancel, None).await.unwrap();
    // Had they waited until the request timed out, the turn would have ended with that error.
    let turn = chat.ended_turn().await;
    assert_eq!((status(&turn), turn.blocks), (TurnStatus::Interrupted, vec![]));
}

#[tokio::test]
async fn a_turn_that_starts_before_the_list_comes_names_its_model_then() {
    let (mut chat, service, _unanswered) = chat_with_no_model_list().await;
    chat.say("Go").await;
    assert_eq!(chat.until("turn_started").await["model"], "");

    let address = chat.model.base_url().replace("http://", "").replace("/v1", "");
    tokio::spawn(async move {
        while let Ok((mut client, _)) = service.accept().await {
            let mut model = TcpStream::connect(&address).await.unwrap();
            tokio::spawn(async move { tokio::io::copy_bidirectional(&mut client, &mut model).await });
        }
    });
    let turn = chat.ended_turn().await;
    assert_eq!((status(&turn), turn.model.as_str()), (TurnStatus::Completed, "test-model"));
}
