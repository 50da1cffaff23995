//! Stopping, limits, and the history that later turns send.

use std::collections::HashSet;

use serde_json::{Value, json};
use skilldock_agent::{TurnEvent, TurnPlan};
use skilldock_protocol::{Block, Event, Provider, TurnStatus};
use skilldock_test_support::Reply;

use crate::harness::{Rig, fixture, read, run, run_watching, turn};

fn roles(body: &Value) -> Vec<&str> {
    body["messages"].as_array().unwrap().iter().map(|message| message["role"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn stopping_keeps_what_was_streamed() {
    let (reply, hold) = Reply::held();
    hold.thinking("Hm.");
    hold.text("Hel");
    let rig = Rig::compatible([reply]).await;
    let ran = run_watching(rig.plan(), |event, cancel| {
        if matches!(event, TurnEvent::TextDelta(_)) {
            cancel.cancel();
        }
    })
    .await;
    assert_eq!((ran.outcome.status, ran.thinking(), ran.text()), (TurnStatus::Interrupted, "Hm.".into(), "Hel".into()));
}

#[tokio::test]
async fn stopping_a_tool_gives_its_call_a_result() {
    let rig = Rig::compatible([read("slow")]).await;
    let ran = run_watching(rig.plan(), |event, cancel| {
        if matches!(event, TurnEvent::Stored(Event::ToolCall(_))) {
            cancel.cancel();
        }
    })
    .await;
    assert_eq!((ran.outcome.status, ran.calls()[0].1.ok, rig.request_count()), (TurnStatus::Interrupted, false, 1));
}

#[tokio::test]
async fn a_tool_that_was_not_offered_is_not_run() {
    let ran = Rig::compatible([Reply::tool_call("shell", json!({ "id": "x" }))]).await.run().await;
    assert_eq!(ran.calls()[0].1.result, "There is no tool named \"shell\".");
}

#[tokio::test]
async fn a_looping_model_stops_at_the_step_limit_with_ids_new_to_the_session() {
    let rig = Rig::compatible([read("lists")]).await;
    let first = rig.run().await;
    (0..60).for_each(|_| rig.server.push(read("lists")));
    let second = run(TurnPlan { turns: vec![first.turn.clone(), turn(9, "Again")], ..rig.plan() }).await;
    second.assert_notice("50 steps");
    assert_eq!((first.outcome.reached_step_limit, second.outcome.reached_step_limit), (false, true));
    let ids: HashSet<_> = first.calls().into_iter().chain(second.calls()).map(|(call, _)| &call.call_id).collect();
    assert_eq!((ids.len(), rig.request_count()), (51, 52));
    assert_eq!(roles(&rig.body(4))[4..], ["user", "assistant", "tool", "assistant", "tool"]);
}

#[tokio::test]
async fn history_is_valid_after_turns_that_crashed_or_failed() {
    let rig = Rig::compatible([read("lists"), Reply::status(400, "No"), Reply::status(400, "No")]).await;
    let mut crashed = rig.run().await.turn;
    let Block::Tool { result, .. } = &mut crashed.blocks[0] else { panic!("no call") };
    *result = None;
    let turns = vec![crashed, rig.run().await.turn, turn(9, "Again")];

    run(TurnPlan { turns: turns.clone(), ..rig.plan() }).await.assert_answered("ok");
    let body = rig.body(3);
    assert_eq!(roles(&body), ["user", "assistant", "tool", "assistant", "user"]);
    assert_eq!(body["messages"][4]["content"], "Hi\n\nAgain");

    run(TurnPlan { turns, supports_tools: false, ..rig.plan() }).await.assert_answered("ok");
    let body = rig.body(4);
    assert_eq!(roles(&body), ["user", "assistant", "user", "assistant", "user"]);
    let told = "[Called the tool read_skill with {\"id\":\"lists\"}]";
    assert_eq!(body["messages"][1], json!({ "role": "assistant", "content": told }));
}

#[tokio::test]
async fn replay_data_returns_to_its_maker_alone() {
    let gemini =
        Rig::new(Provider::Gemini, ["gemini-call.sse", "gemini-text.sse", "gemini-text.sse"].map(fixture)).await;
    let deepseek = Rig::compatible([fixture("openai-reasoning-content.sse")]).await;
    let turns = vec![gemini.run().await.turn, deepseek.run().await.turn, turn(9, "Again")];
    for (rig, model_name, expected) in
        [(&gemini, None, (true, false)), (&deepseek, None, (false, true)), (&deepseek, Some("other"), (false, false))]
    {
        let plan = rig.plan();
        let model_name = model_name.map_or(plan.model_name.clone(), str::to_owned);
        run(TurnPlan { turns: turns.clone(), model_name, ..plan }).await;
        let body = rig.body(rig.request_count() - 1).to_string();
        assert_eq!((body.contains("c2lnbmVk"), body.contains("Read it first.")), expected, "{body}");
    }
}
