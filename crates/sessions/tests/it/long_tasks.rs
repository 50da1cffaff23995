//! Questions, steering, and commands in the background.

use serde_json::json;
use skilldock_protocol::{ApprovalMode, ApprovalPolicy, ControlAction, Decision};
use skilldock_sessions::RunSpec;
use skilldock_test_support::Reply;

use crate::support::{Chat, input, results};

#[tokio::test]
async fn a_question_waits_in_any_mode_and_a_run_that_nobody_watches_is_told_so() {
    let mut chat = Chat::new().await;
    chat.set_mode(ApprovalMode::Sandboxed).await;
    let question =
        || Reply::tool_call("ask_user", json!({"question": "Which?", "options": ["Red", {"label": "Blue"}]}));
    chat.model.push(question());
    chat.say("Paint it").await;
    let request = chat.until("approval_request").await;
    assert_eq!(request["preview"]["options"], json!(["Red", "Blue"]));
    let call_id = request["callId"].as_str().unwrap().to_owned();
    chat.session().answer_approval(call_id, Decision::Once, Some("Green".into())).await.unwrap();
    assert_eq!(results(&chat.ended_turn().await), ["The user answered: Green"]);

    for approvals in [ApprovalPolicy::Allow, ApprovalPolicy::Deny] {
        chat.model.push(question());
        let turn = chat.run_once(RunSpec { input: input("Again"), approvals, ..RunSpec::default() }).await.unwrap();
        assert!(results(&turn)[0].starts_with("Nobody can answer"));
    }
}

#[tokio::test]
async fn a_steering_message_joins_the_running_turn_and_stays_in_the_history() {
    let mut chat = Chat::new().await;
    chat.script_write("a.txt");
    chat.say("Write").await;
    let request = chat.until("approval_request").await;
    let seq = chat.say("Then stop").await;
    chat.control(ControlAction::Steer, Some(seq)).await.unwrap();
    chat.answer(&request, Decision::Once).await.unwrap();
    chat.ended_turn().await;
    assert!(chat.sent().1.ends_with("Then stop"), "{}", chat.sent().1);

    chat.control(ControlAction::Retry, None).await.unwrap();
    assert_eq!(chat.ended_turn().await.message.input.text, "Write\n\nThen stop");
    chat.turn("Next", &[]).await;
    assert_eq!(chat.sent().1.matches("Then stop").count(), 1);
    assert_eq!(chat.transcript().await.turns.len(), 2);
}

#[tokio::test]
async fn a_background_server_is_reached_by_later_commands_until_it_is_stopped() {
    let mut chat = Chat::new().await;
    chat.set_mode(ApprovalMode::Sandboxed).await;
    chat.write("work/index.html", "Hello");
    let serve = json!({"command": "python3 -u -m http.server 8471 -b 127.0.0.1", "background": true});
    let started = chat.turn("Serve", &[("shell", serve)]).await;
    assert!(results(&started)[0].contains("It is running."), "{:?}", results(&started));

    let fetch = |options| ("shell", json!({"command": format!("curl -s --noproxy '*' {options} 127.0.0.1:8471")}));
    let calls = [fetch("--retry 20 --retry-connrefused"), ("background", json!({"id": 1, "stop": true})), fetch("")];
    let turn = chat.turn("Look", &calls).await;
    let [page, log, gone] = results(&turn)[..] else { panic!("{turn:?}") };
    assert_eq!(page, "Hello");
    assert!(log.contains("GET / HTTP") && log.ends_with("[It was stopped.]"), "{log}");
    assert!(!gone.contains("Hello"));
}
