//! The ways in which compatible servers bend the OpenAI format.

use serde_json::json;
use skilldock_agent::TurnPlan;
use skilldock_protocol::{Provider, Usage};
use skilldock_test_support::Reply;

use crate::harness::{PNG_BASE64, Rig, fixture, fixture_text, read, refusal, run, turn, vendor};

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

#[tokio::test]
async fn openrouter_gets_its_reasoning_details_back_whole() {
    let rig = Rig::compatible([fixture("openrouter-details.sse")]).await;
    assert_eq!(rig.run().await.thinking(), "Read it first.");
    let expected = json!([
        {
            "type": "reasoning.text", "index": 0, "format": "anthropic-claude-v1",
            "text": "Read it first.", "signature": "c2lnbmVk",
        },
        { "type": "reasoning.encrypted", "index": 1, "data": "b25l" },
        { "type": "reasoning.encrypted", "index": 1, "data": "dHdv" },
    ]);
    assert_eq!(rig.body(1)["messages"][1]["reasoning_details"], expected);
}

#[tokio::test]
async fn claude_alone_gets_cache_markers_through_openrouter() {
    for (model, markers) in [("anthropic/claude-sonnet-5.5", 3), ("openai/gpt-6-sol", 0)] {
        let mut rig = Rig::compatible([read("lists")]).await;
        rig.connection.vendor = Some(vendor("openrouter"));
        run(TurnPlan { model_name: model.into(), system_prompt: "Be brief.".into(), ..rig.plan() }).await;
        assert_eq!(rig.body(1).to_string().matches("cache_control").count(), markers, "{model}");
    }
}

#[tokio::test]
async fn a_step_without_reasoning_gets_an_empty_one_at_deepseek_or_once_that_is_demanded() {
    let mut rig = Rig::compatible([read("lists")]).await;
    rig.connection.vendor = Some(vendor("deepseek"));
    rig.run().await;
    assert_eq!(rig.sent("/messages/1/reasoning_content"), json!([null, ""]));

    let demand = refusal(400, "The `reasoning_content` in the thinking mode must be passed back to the API.");
    let rig = Rig::compatible([read("lists"), demand]).await;
    rig.run().await.assert_answered("ok");
    assert_eq!(rig.sent("/messages/1/reasoning_content"), json!([null, null, ""]));
}

#[tokio::test]
async fn another_provider_s_call_ids_become_nine_characters_for_mistral() {
    let replies = ["anthropic-interleaved.sse", "anthropic-text.sse"].map(fixture);
    let earlier = Rig::new(Provider::Anthropic, replies).await.run().await.turn;
    let demand = refusal(400, "Tool call id was toolu_1 but must be a-z, A-Z, 0-9, with a length of 9.");
    for (vendor, replies) in [(Some(vendor("mistral")), vec![]), (None, vec![demand])] {
        let mut rig = Rig::compatible(replies).await;
        rig.connection.vendor = vendor;
        run(TurnPlan { turns: vec![earlier.clone(), turn(40, "Go on")], ..rig.plan() }).await.assert_answered("ok");
        let messages = rig.body(rig.request_count() - 1)["messages"].clone();
        let ids = [0, 1].map(|index| messages[1]["tool_calls"][index]["id"].as_str().unwrap());
        assert!(ids.iter().all(|id| id.len() == 9 && id.chars().all(char::is_alphanumeric)) && ids[0] != ids[1]);
        assert_eq!([&messages[2]["tool_call_id"], &messages[3]["tool_call_id"]], ids);
    }
}

#[tokio::test]
async fn a_result_s_image_follows_it_and_becomes_a_note_for_a_model_that_cannot_see() {
    let order = refusal(400, "Unexpected role 'user' after role 'tool'");
    let rig = Rig::compatible([read("picture"), order, refusal(400, "This model does not support image input")]).await;
    let ran = rig.run().await;
    ran.assert_answered("ok");
    ran.assert_notice("cannot see images");
    let url = format!("data:image/png;base64,{PNG_BASE64}");
    assert_eq!(rig.body(1)["messages"][3]["content"][0]["image_url"]["url"], url);
    assert_eq!(rig.sent("/messages/3/role"), json!([null, "user", "assistant", null]));
    assert_eq!(rig.content(3, 2), "Text of picture\n\n[The images of this result cannot be shown to you.]");
}

#[tokio::test]
async fn reasoning_in_think_tags_is_told_from_the_answer_wherever_the_stream_is_cut() {
    for (written, thinking, text) in [
        ("\n<think>\nIs 2 < 3? </b></think>\n\nYes. <think>", "Is 2 < 3? </b>", "Yes. <think>"),
        ("<think>\n\n</think>\n\nFour.", "", "Four."),
        ("<think>Never done </th", "Never done </th", ""),
        (" <thing> and <think>x</think>", "", " <thing> and <think>x</think>"),
        ("<thi", "", "<thi"),
    ] {
        for size in [1, 3, written.len()] {
            let (reply, hold) = Reply::held();
            written.as_bytes().chunks(size).for_each(|piece| hold.text(str::from_utf8(piece).unwrap()));
            hold.finish();
            let ran = Rig::compatible([reply]).await.run().await;
            assert_eq!((ran.thinking().as_str(), ran.text().as_str()), (thinking, text), "pieces of {size}");
        }
    }
}
