use std::time::Instant;

use skilldock_protocol::{ApprovalPolicy, Block, ControlAction, Decision, ErrorCode, InputItem, SkillUse, TurnStatus};
use skilldock_sessions::RunSpec;
use skilldock_test_support::Reply;

use crate::support::{Chat, answer, calls, input, status, within};

fn spec(text: &str) -> RunSpec {
    RunSpec { input: input(text), ..RunSpec::default() }
}

#[tokio::test]
async fn it_gives_the_turn_as_stored_whether_that_completes_or_fails() {
    let chat = Chat::new().await;
    chat.model.push(Reply::text("Noted."));
    let mut with_skill = spec("Go");
    with_skill.input.items.push(InputItem::Skill { name: "notes".into(), path: None });
    let turn = chat.run_once(with_skill).await.unwrap();
    assert_eq!((status(&turn), answer(&turn).as_str()), (TurnStatus::Completed, "Noted."));
    assert_eq!(turn.outcome.as_ref().unwrap().receipt.skills[0].used, SkillUse::Inlined);

    chat.model.push(Reply::status(400, "{}"));
    let failed = chat.run_once(spec("Again")).await.unwrap();
    assert_eq!(status(&failed), TurnStatus::Error);
    assert_eq!(chat.run_once(spec(" ")).await.unwrap_err().code, ErrorCode::InvalidRequest);
    assert_eq!(chat.transcript().await.turns, [turn, failed]);
}

#[tokio::test]
async fn the_policy_answers_every_approval_and_grants_nothing() {
    let chat = Chat::new().await;
    for (approvals, decision, names) in
        [(ApprovalPolicy::Allow, Decision::Once, ["a", "b"]), (ApprovalPolicy::Deny, Decision::Deny, ["c", "d"])]
    {
        names.iter().for_each(|name| chat.script_write(name));
        let turn = chat.run_once(RunSpec { approvals, ..spec("Write") }).await.unwrap();
        assert_eq!(calls(&turn).iter().map(|call| call.0).collect::<Vec<_>>(), [Some(decision); 2]);
        assert_eq!(names.map(|name| chat.path("work").join(name).exists()), [decision == Decision::Once; 2]);
    }
}

#[tokio::test]
async fn the_policy_does_not_answer_for_another_turn() {
    let mut chat = Chat::new().await;
    chat.script_write("a.txt");
    let asking = tokio::spawn(chat.start_run(spec("Ask me")).await.finish());
    let request = chat.until("approval_request").await;
    let queued = chat.start_run(RunSpec { approvals: ApprovalPolicy::Allow, ..spec("Then this") }).await;

    // `join!` polls in order, so the queued run looks at the session before the person answers.
    let (queued, answered) = tokio::join!(biased; within(queued.finish()), chat.answer(&request, Decision::Deny));
    answered.unwrap();
    assert_eq!(queued.unwrap().message.input.text, "Then this");
    assert_eq!(calls(&asking.await.unwrap().unwrap())[0].0, Some(Decision::Deny));
}

#[tokio::test]
async fn the_deadline_stops_the_turn_and_keeps_its_text() {
    let mut chat = Chat::new().await;
    let hold = chat.hold();
    hold.text("So far");
    let run = chat.start_run(RunSpec { deadline: Some(Instant::now()), ..spec("Go") }).await;
    chat.until("text_delta").await;
    let turn = within(run.finish()).await.unwrap();
    assert_eq!((status(&turn), answer(&turn).as_str()), (TurnStatus::Error, "So far"));
    assert!(matches!(turn.blocks.last(), Some(Block::Error(error)) if error.code == ErrorCode::ModelTimeout));
}

#[tokio::test]
async fn the_deadline_of_a_queued_run_withdraws_it_and_spares_the_running_turn() {
    let mut chat = Chat::new().await;
    let hold = chat.hold();
    chat.say("First").await;
    let late = chat.run_once(RunSpec { deadline: Some(Instant::now()), ..spec("Second") }).await;
    assert_eq!(late.unwrap_err().code, ErrorCode::ModelTimeout);
    assert_eq!(chat.transcript().await.queue, []);
    hold.finish();
    assert_eq!(status(&chat.ended_turn().await), TurnStatus::Completed);
}

#[tokio::test]
async fn a_run_ends_when_its_message_is_withdrawn_or_its_session_deleted() {
    let chat = Chat::new().await;
    let _hold = chat.hold();
    let (running, queued) = (chat.start_run(spec("First")).await, chat.start_run(spec("Second")).await);
    let running = tokio::spawn(running.finish());
    chat.control(ControlAction::Withdraw, Some(chat.transcript().await.queue[0].seq)).await.unwrap();
    assert_eq!(within(queued.finish()).await.unwrap_err().code, ErrorCode::Conflict);
    chat.session().delete().await.unwrap();
    assert_eq!(within(running).await.unwrap().unwrap_err().code, ErrorCode::NotFound);
}
