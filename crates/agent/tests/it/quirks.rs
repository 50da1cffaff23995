//! The ways in which compatible servers bend the OpenAI format.

use serde_json::json;
use skilldock_agent::TurnPlan;
use skilldock_protocol::{ThinkingLevel, Usage};
use skilldock_test_support::Reply;

use crate::harness::{Rig, fixture, fixture_text, run};

#[tokio::test]
async fn two_calls_stay_two_however_they_are_numbered() {
    for quirk in
        ["without-index", "share-index", "interleaved", "without-ids", "share-id", "repeat-name", "finish-stop"]
    {
        let rig = Rig::compatible([fixture(&format!("openai-calls-{quirk}.sse"))]).await;
        let ran = rig.run().await;
        ran.assert_answered("ok");
        let calls = ran.calls();
        let results: Vec<_> = calls.iter().map(|(_, result)| result.result.as_str()).collect();
        assert_eq!(results, ["Text of lists", "Text of notes"], "{quirk}");
        assert_ne!(calls[0].0.call_id, calls[1].0.call_id, "{quirk}");
        let messages = &rig.body(1)["messages"];
        for (position, (call, _)) in calls.iter().enumerate() {
            assert_eq!(messages[1]["tool_calls"][position]["id"], call.call_id, "{quirk}");
            assert_eq!(messages[2 + position]["tool_call_id"], call.call_id, "{quirk}");
        }
    }
}

#[tokio::test]
async fn an_answer_is_whole_however_its_end_is_marked() {
    for quirk in ["no-done.sse", "no-finish-reason.sse", "finish-with-content.sse", "whole-message.json"] {
        let ran = Rig::compatible([fixture(&format!("openai-{quirk}"))]).await.run().await;
        ran.assert_answered("Hello there");
        assert!(ran.notices().is_empty(), "{quirk}");
        let usage = ran.outcome.receipt.usage.unwrap();
        assert_eq!((usage.estimated, usage.output_tokens), (true, 3), "{quirk}");
    }
}

#[tokio::test]
async fn usage_comes_from_a_chunk_with_no_choices() {
    let ran = Rig::compatible([fixture("openai-null-content-and-usage.sse")]).await.run().await;
    ran.assert_answered("Hello there");
    let usage = Usage { input_tokens: 31, output_tokens: 2, cached_input_tokens: 20, ..Usage::default() };
    assert_eq!(ran.outcome.receipt.usage, Some(usage));
}

#[tokio::test]
async fn framing_survives_a_bom_crlf_split_characters_and_no_last_line_end() {
    let stream = fixture_text("openai-no-done.sse").replace("there", "thére 🙂");
    let stream = format!("\u{feff}{}", stream.trim_end().replace('\n', "\r\n"));
    let (reply, hold) = Reply::held();
    stream.bytes().for_each(|byte| hold.raw([byte]));
    drop(hold);
    Rig::compatible([reply]).await.run().await.assert_answered("Hello thére 🙂");
}

#[tokio::test]
async fn reasoning_returns_only_in_the_field_that_it_came_in() {
    let cases =
        [("reasoning", Some("reasoning")), ("reasoning-content", Some("reasoning_content")), ("thinking-parts", None)];
    for (quirk, wanted) in cases {
        let rig = Rig::compatible([fixture(&format!("openai-{quirk}.sse"))]).await;
        assert_eq!(rig.run().await.thinking(), "Read it first.");
        for field in ["reasoning", "reasoning_content"] {
            let expected = json!((wanted == Some(field)).then_some("Read it first."));
            assert_eq!(rig.body(1)["messages"][1][field], expected, "{quirk}");
        }
    }
}

#[tokio::test]
async fn reasoning_that_is_refused_is_left_out() {
    let refusal = Reply::status(422, fixture_text("openai-reasoning-refused.json"));
    let rig = Rig::compatible([fixture("openai-reasoning-content.sse"), refusal]).await;
    rig.run().await.assert_answered("ok");
    assert_eq!(rig.body(2)["messages"][1].get("reasoning_content"), None);
}

#[tokio::test]
async fn a_refused_usage_option_is_left_out() {
    let rig = Rig::compatible([Reply::status(400, json!({ "error": "Unknown field stream_options" }))]).await;
    rig.run().await.assert_answered("ok");
    assert_eq!(rig.body(0)["stream_options"], json!({ "include_usage": true }));
    assert_eq!(rig.body(1).get("stream_options"), None);
}

#[tokio::test]
async fn a_refused_thinking_level_is_left_out_and_said_once() {
    let refusal = Reply::status(400, json!({ "error": { "message": "Unsupported parameter: 'reasoning_effort'" } }));
    let rig = Rig::compatible([refusal, Reply::tool_call("read_skill", json!({ "id": "lists" }))]).await;
    let ran = run(TurnPlan { thinking: ThinkingLevel::High, ..rig.plan() }).await;
    ran.assert_answered("ok");
    ran.assert_notice("thinking level");
    let efforts: Vec<_> = (0..rig.request_count()).map(|index| rig.body(index)["reasoning_effort"].clone()).collect();
    assert_eq!(json!(efforts), json!(["high", null, null]));
}

#[tokio::test]
async fn arguments_that_are_not_json_go_back_as_a_failed_call() {
    let rig = Rig::compatible([fixture("openai-call-bad-arguments.sse")]).await;
    let ran = rig.run().await;
    ran.assert_answered("ok");
    let (call, result) = ran.calls()[0];
    assert_eq!((&call.arguments, result.ok), (&json!("{\"id\": lists"), false));
    assert_eq!(rig.body(1)["messages"][1]["tool_calls"][0]["function"]["arguments"], "{}");
}

#[tokio::test]
async fn an_answer_that_is_cut_or_empty_is_said_to_be() {
    for (reply, text, notice) in [
        (fixture("openai-length.sse"), "Hello", "output limit"),
        (fixture("openai-content-filter.sse"), "Hello", "content filter"),
        (Reply::text(""), "", "empty answer"),
    ] {
        let ran = Rig::compatible([reply]).await.run().await;
        ran.assert_answered(text);
        ran.assert_notice(notice);
    }
}
