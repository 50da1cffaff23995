//! OpenAI's Responses API.

use serde_json::{Value, json};
use skilldock_agent::TurnPlan;
use skilldock_protocol::{ErrorCode, Provider, ThinkingLevel};
use skilldock_test_support::Reply;

use crate::harness::{PNG_BASE64, Rig, fixture, refusal, run, turn};

fn stream(events: &[Value]) -> Reply {
    Reply::raw("text/event-stream", events.iter().map(|event| format!("data: {event}\n\n")).collect::<String>())
}

fn types(input: &Value) -> Vec<&str> {
    input.as_array().unwrap().iter().map(|item| item["type"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn items_return_in_order_with_their_encrypted_reasoning() {
    let rig = Rig::new(Provider::Openai, ["responses-call.sse", "responses-text.sse"].map(fixture)).await;
    let plan = TurnPlan { model_name: "m".into(), system_prompt: "Be brief.".into(), ..rig.plan() };
    let ran = run(TurnPlan { thinking: ThinkingLevel::Xhigh, ..plan }).await;
    ran.assert_answered("Looking.Hello there");
    assert_eq!(ran.thinking(), "Read it first.\n\nThen the other.");
    let summary = ["Read it first.", "Then the other."].map(|text| json!({ "type": "summary_text", "text": text }));
    let call = |id, call_id, skill| {
        let arguments = json!({ "id": skill }).to_string();
        json!({
            "type": "function_call", "id": id, "call_id": call_id, "name": "read_skill", "arguments": arguments,
            "status": "completed",
        })
    };
    let expected = json!({
        "model": "m", "stream": true, "store": false, "instructions": "Be brief.",
        "reasoning": { "effort": "xhigh", "summary": "auto" }, "include": ["reasoning.encrypted_content"],
        "tools": [{
            "type": "function", "name": "read_skill", "description": "Reads.", "parameters": { "type": "object" },
            "strict": false,
        }],
        "input": [
            { "type": "message", "role": "user", "content": [{ "type": "input_text", "text": "Hi" }] },
            { "type": "reasoning", "id": "rs_1", "summary": summary, "encrypted_content": "b25l" },
            {
                "type": "message", "id": "msg_1", "role": "assistant", "phase": "commentary", "status": "completed",
                "content": [{ "type": "output_text", "text": "Looking.", "annotations": [] }],
            },
            call("fc_1", "call_a", "lists"),
            { "type": "reasoning", "id": "rs_2", "summary": [], "encrypted_content": "dHdv" },
            call("fc_2", "call_b", "picture"),
            { "type": "function_call_output", "call_id": "call_a", "output": "Text of lists" },
            { "type": "function_call_output", "call_id": "call_b", "output": [
                { "type": "input_image", "image_url": format!("data:image/png;base64,{PNG_BASE64}"), "detail": "auto" },
                { "type": "input_text", "text": "Text of picture" },
            ] },
        ],
    });
    let request = &rig.server.requests()[1];
    assert_eq!((request.path.as_str(), &request.body), ("/v1/responses", &expected));
}

#[tokio::test]
async fn another_model_gets_neither_the_reasoning_nor_the_ids() {
    let replies = ["responses-call.sse", "responses-text.sse", "responses-text.sse", "responses-text.sse"];
    let rig = Rig::new(Provider::Openai, replies.map(fixture)).await;
    let turns = vec![rig.run().await.turn, turn(40, "Go on")];
    run(TurnPlan { turns: turns.clone(), ..rig.plan() }).await;
    run(TurnPlan { turns, model_name: "other".into(), ..rig.plan() }).await;
    let (same, other) = (&rig.body(2)["input"], &rig.body(3)["input"]);
    assert_eq!(types(same).iter().filter(|kind| **kind == "reasoning").count(), 2);
    assert_eq!(
        same[8],
        json!({ "type": "message", "role": "assistant", "content": "Hello there", "phase": "final_answer" })
    );
    assert_eq!(types(other)[..4], ["message", "message", "function_call", "function_call"]);
    assert!(other.as_array().unwrap().iter().all(|item| item.get("id").is_none()), "{other}");
}

#[tokio::test]
async fn a_server_without_responses_is_spoken_to_in_chat_completions_from_then_on() {
    let mut rig = Rig::new(Provider::Openai, [Reply::status(404, "Not Found")]).await;
    rig.connection.max_output_tokens = Some(100);
    for _ in 0..2 {
        rig.run().await.assert_answered("ok");
    }
    let paths: Vec<_> = rig.server.requests().into_iter().map(|request| request.path).collect();
    assert_eq!(paths, ["/v1/responses", "/v1/chat/completions", "/v1/chat/completions"]);
    assert_eq!(rig.body(2)["max_completion_tokens"], 100);
}

#[tokio::test]
async fn what_an_account_or_a_model_may_not_have_is_left_out_without_a_notice() {
    let unverified = refusal(400, "Your organization must be verified to generate reasoning summaries.");
    let plain = refusal(400, "Encrypted content is not supported with this model.");
    let rig = Rig::new(Provider::Openai, [unverified, plain, fixture("responses-text.sse")]).await;
    let ran = run(TurnPlan { thinking: ThinkingLevel::High, ..rig.plan() }).await;
    ran.assert_answered("Hello there");
    assert!(ran.notices().is_empty());
    assert_eq!((&rig.body(2)["reasoning"], rig.body(2).get("include")), (&json!({ "effort": "high" }), None));
}

#[tokio::test]
async fn each_way_to_end_is_told_apart() {
    let words = json!({ "type": "response.refusal.delta", "delta": "No." });
    for (reason, notice) in [("max_output_tokens", "output limit"), ("content_filter", "content filter")] {
        let end = json!({ "type": "response.incomplete", "response": { "incomplete_details": { "reason": reason } } });
        let ran = Rig::new(Provider::Openai, [stream(&[words.clone(), end])]).await.run().await;
        ran.assert_answered("No.");
        ran.assert_notice(notice);
    }
    let failed = |code: &str| {
        let response =
            json!({ "instructions": "Mind the credit balance.", "error": { "code": code, "message": "Why" } });
        json!({ "type": "response.failed", "response": response })
    };
    let error = json!({ "type": "error", "code": "invalid_prompt", "message": "Why" });
    for (end, code) in [(failed("context_length_exceeded"), ErrorCode::ContextOverflow), (error, ErrorCode::ModelError)]
    {
        let ran = Rig::new(Provider::Openai, [stream(&[end])]).await.run().await;
        assert_eq!((ran.error().code, ran.error().message.ends_with("It said: Why")), (code, true), "{}", ran.error());
    }
    let rig = Rig::new(Provider::Openai, [stream(&[failed("server_error")]), fixture("responses-text.sse")]).await;
    rig.run().await.assert_answered("Hello there");
    let ran = Rig::new(Provider::Openai, [stream(&[words])]).await.run().await;
    assert!(ran.error().message.contains("broke off"));
}
