use std::time::Duration;

use serde_json::{Value, json};
use skilldock_protocol::{ApprovalMode, AttributesPatch, Decision, ErrorCode, NewSession, ToolStatus, TurnStatus};
use skilldock_sessions::RunSpec;
use skilldock_test_support::Reply;

use crate::support::{Chat, calls, input, status};

/// Has the model make a call, and answers its question. Says whether there was one.
pub async fn asks(chat: &mut Chat, name: &str, arguments: Value, decision: Decision) -> bool {
    chat.model.push(Reply::tool_call(name, arguments));
    chat.say("Go").await;
    let frame = chat.until_any(&["approval_request", "tool_result"]).await;
    let is_question = frame["type"] == "approval_request";
    if is_question {
        chat.answer(&frame, decision).await.unwrap();
    }
    chat.ended_turn().await;
    is_question
}

#[tokio::test]
async fn a_call_waits_for_its_answer_and_a_second_answer_is_late() {
    for (decision, status) in [(Decision::Once, ToolStatus::Completed), (Decision::Deny, ToolStatus::Failed)] {
        let mut chat = Chat::new().await;
        chat.script_write("a.txt");
        chat.say("Write").await;
        let request = chat.until("approval_request").await;
        assert!(!chat.path("work/a.txt").exists());

        chat.answer(&request, decision).await.unwrap();
        assert_eq!(chat.answer(&request, Decision::Once).await.unwrap_err().code, ErrorCode::Conflict);
        let turn = chat.ended_turn().await;
        let (answered, result) = calls(&turn)[0];
        assert_eq!((answered, result.status), (Some(decision), status));
        assert_eq!(chat.path("work/a.txt").exists(), result.ok);
    }
}

#[tokio::test]
async fn an_answer_for_the_session_covers_later_turns() {
    let mut chat = Chat::new().await;
    chat.script_write("a.txt");
    chat.say("Write").await;
    let request = chat.until("approval_request").await;
    chat.answer(&request, Decision::Session).await.unwrap();
    chat.ended_turn().await;

    chat.script_write("b.txt");
    chat.say("Write more").await;
    assert_eq!(calls(&chat.ended_turn().await)[0].0, None);
    assert!(chat.path("work/b.txt").exists());
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn sandboxed_mode_asks_only_for_what_it_cannot_contain() {
    let mut chat = Chat::new().await;
    chat.set_mode(ApprovalMode::Sandboxed).await;
    for (name, arguments, expected) in [
        ("write", json!({"path": "a.txt", "content": "a"}), false),
        ("shell", json!({"command": "touch b.txt"}), false),
        ("shell", json!({"command": "true", "access": "network"}), true),
        ("shell", json!({"command": "true", "access": "full"}), true),
        ("write", json!({"path": ".vscode/tasks.json", "content": "{}"}), true),
        ("write", json!({"path": ".env", "content": "A=b"}), true),
    ] {
        assert_eq!(asks(&mut chat, name, arguments.clone(), Decision::Deny).await, expected, "{arguments}");
    }
    assert!(chat.path("work/a.txt").exists() && chat.path("work/b.txt").exists());
}

#[tokio::test]
async fn choosing_sandboxed_mode_answers_the_question_that_waits() {
    let mut chat = Chat::new().await;
    chat.script_write("a.txt");
    chat.say("Write").await;
    chat.until("approval_request").await;
    chat.set_mode(ApprovalMode::Sandboxed).await;
    assert!(calls(&chat.ended_turn().await)[0].1.ok);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_rule_outlasts_its_chat_until_it_is_revoked() {
    let mut chat = Chat::new().await;
    let command = |text: &str| json!({"command": text});
    assert!(asks(&mut chat, "shell", command("echo one"), Decision::Always).await);
    chat.start_another().await;
    assert!(!asks(&mut chat, "shell", command("echo one two"), Decision::Deny).await);
    assert!(asks(&mut chat, "shell", command("echo one && touch rider"), Decision::Deny).await);
    assert!(asks(&mut chat, "shell", command("true"), Decision::Session).await);
    assert!(asks(&mut chat, "shell", json!({"command": "echo one", "access": "network"}), Decision::Deny).await);

    let grants = chat.session().grants().await.unwrap();
    let listed: Vec<(&str, bool)> = grants.iter().map(|grant| (&*grant.covers, grant.lasting)).collect();
    assert_eq!(listed, [("all sandboxed commands", false), ("“echo one …”", true)]);
    for grant in &grants {
        chat.session().revoke(&grant.grant_id).await.unwrap();
    }
    assert_eq!(chat.session().revoke(&grants[0].grant_id).await.unwrap_err().code, ErrorCode::NotFound);
    assert!(asks(&mut chat, "shell", command("echo one"), Decision::Deny).await);
}

#[tokio::test]
async fn the_model_is_told_why_it_was_denied() {
    let mut chat = Chat::new().await;
    chat.script_write("a.txt");
    chat.say("Write").await;
    let call_id = chat.until("approval_request").await["callId"].as_str().unwrap().to_owned();
    chat.session().answer_approval(call_id, Decision::Deny, Some("Put it in docs.".into())).await.unwrap();
    assert!(calls(&chat.ended_turn().await)[0].1.result.ends_with("They said: Put it in docs."));
}

#[tokio::test]
async fn a_run_that_nobody_answers_fails() {
    let chat = Chat::new().await;
    chat.script_write("a.txt");
    let spec = RunSpec { input: input("Write"), approval_timeout: Some(Duration::ZERO), ..RunSpec::default() };
    let turn = chat.run_once(spec).await.unwrap();
    assert_eq!(status(&turn), TurnStatus::Error);
    assert!(format!("{turn:?}").contains("nobody answered") && !chat.path("work/a.txt").exists());
}

#[tokio::test]
async fn only_a_trusted_folder_remembers_its_mode() {
    let chat = Chat::new().await;
    let (work, data) = (chat.path("work").display().to_string(), chat.path("skills").display().to_string());
    let first_mode =
        async || chat.sessions.create_session(NewSession::default()).await.unwrap().attributes.approval_mode;
    chat.sessions.set_trust(&work, true, Some(ApprovalMode::Sandboxed)).await.unwrap();
    assert_eq!(first_mode().await, ApprovalMode::Sandboxed);

    chat.set_mode(ApprovalMode::Sandboxed).await;
    let moved = chat
        .session()
        .update_attributes(AttributesPatch { working_dir: Some(data.into()), ..Default::default() })
        .await;
    assert_eq!(moved.unwrap().attributes.approval_mode, ApprovalMode::Ask);
    chat.sessions.set_trust(&work, false, None).await.unwrap();
    assert_eq!(first_mode().await, ApprovalMode::Ask);
}
