use skilldock_protocol::{Decision, ErrorCode, ToolStatus};

use crate::support::{Chat, calls};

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
