use serde_json::json;
use skilldock_agent::{ModelFacts, TurnPlan, TurnSkill};
use skilldock_protocol::{Block, ErrorCode, Provider, ThinkingLevel};
use skilldock_test_support::Reply;

use crate::harness::{KEY, PNG_BASE64, Rig, fixture, refusal, run, selected, skill, vendor};

/// Thinks, reads a skill and answers.
async fn round_trip(provider: Provider, fixtures: [&str; 2]) -> Rig {
    let rig = Rig::new(provider, fixtures.map(fixture)).await;
    let ran = run(TurnPlan { model_name: "m".into(), system_prompt: "Be brief.".into(), ..rig.plan() }).await;
    ran.assert_answered("Hello there");
    assert_eq!(ran.thinking(), "Read it first.");
    let usage = ran.outcome.receipt.usage.unwrap();
    assert_eq!((usage.input_tokens, usage.output_tokens, usage.estimated), (200, 40, false));
    rig
}

#[tokio::test]
async fn anthropic_gets_its_signed_thinking_back() {
    let rig = round_trip(Provider::Anthropic, ["anthropic-call.sse", "anthropic-text.sse"]).await;
    let request = &rig.server.requests()[1];
    assert_eq!((request.path.as_str(), request.headers["x-api-key"].to_str().unwrap()), ("/v1/messages", KEY));
    let marker = json!({ "type": "ephemeral" });
    let expected = json!({
        "model": "m", "max_tokens": 32000, "stream": true,
        "system": [{ "type": "text", "text": "Be brief.", "cache_control": marker }],
        "tools": [{
            "name": "read_skill", "description": "Reads.", "input_schema": { "type": "object" },
            "cache_control": marker,
        }],
        "messages": [
            { "role": "user", "content": [{ "type": "text", "text": "Hi", "cache_control": marker }] },
            { "role": "assistant", "content": [
                { "type": "thinking", "thinking": "Read it first.", "signature": "c2lnbmVk" },
                { "type": "redacted_thinking", "data": "aGlkZGVu" },
                { "type": "tool_use", "id": "toolu_1", "name": "read_skill", "input": { "id": "lists" } },
            ] },
            { "role": "user", "content": [
                {
                    "type": "tool_result", "tool_use_id": "toolu_1", "content": "Text of lists", "is_error": false,
                    "cache_control": marker,
                },
            ] },
        ],
    });
    assert_eq!(request.body, expected);
}

#[tokio::test]
async fn gemini_gets_its_signature_back_and_its_key_in_a_header() {
    let rig = round_trip(Provider::Gemini, ["gemini-call.sse", "gemini-text.sse"]).await;
    let request = &rig.server.requests()[1];
    assert_eq!(request.path, "/v1beta/models/m:streamGenerateContent?alt=sse");
    assert_eq!(request.headers["x-goog-api-key"], KEY);
    let expected = json!({
        "generationConfig": { "thinkingConfig": { "includeThoughts": true } },
        "systemInstruction": { "parts": [{ "text": "Be brief." }] },
        "tools": [{ "functionDeclarations": [
            { "name": "read_skill", "description": "Reads.", "parametersJsonSchema": { "type": "object" } },
        ] }],
        "contents": [
            { "role": "user", "parts": [{ "text": "Hi" }] },
            { "role": "model", "parts": [
                { "functionCall": { "name": "read_skill", "args": { "id": "lists" } }, "thoughtSignature": "c2lnbmVk" },
            ] },
            { "role": "user", "parts": [
                { "functionResponse": { "name": "read_skill", "response": { "output": "Text of lists" } } },
            ] },
        ],
    });
    assert_eq!(request.body, expected);
}

#[tokio::test]
async fn a_prompt_that_gemini_blocks_is_said_to_be() {
    Rig::new(Provider::Gemini, [fixture("gemini-blocked.sse")]).await.run().await.assert_notice("content filter");
}

#[tokio::test]
async fn ollama_is_spoken_to_in_its_own_format() {
    let rig = round_trip(Provider::Ollama, ["ollama-call.ndjson", "ollama-text.ndjson"]).await;
    let request = &rig.server.requests()[1];
    assert_eq!(request.path, "/api/chat");
    assert_eq!(request.body["messages"][2]["tool_calls"][0]["function"]["arguments"], json!({ "id": "lists" }));
    let result = json!({ "role": "tool", "tool_name": "read_skill", "content": "Text of lists" });
    assert_eq!(request.body["messages"][3], result);
    assert_eq!(request.body["messages"][2]["thinking"], "Read it first.");
    assert_eq!((&request.body["shift"], &request.body["truncate"]), (&json!(false), &json!(false)));
}

#[tokio::test]
async fn ollama_gets_a_context_that_holds_the_prompt() {
    let rig = Rig::new(Provider::Ollama, ["ollama-text.ndjson"; 3].map(fixture)).await;
    let facts = json!({ "general.architecture": "llama", "llama.context_length": 40_000 });
    rig.server.serve("/api/show", 200, json!({ "model_info": facts }));
    let with_bytes = |bytes| {
        let skills = vec![TurnSkill { text: "x".repeat(bytes), ..skill("big", true) }];
        run(TurnPlan { skills: selected(skills), ..rig.plan() })
    };
    for (index, (bytes, window)) in [(10, 8192), (40_000, 32_768), (120_000, 40_000)].into_iter().enumerate() {
        with_bytes(bytes).await.assert_answered("Hello there");
        assert_eq!(rig.body(index)["options"]["num_ctx"], window);
    }
    assert_eq!(with_bytes(200_000).await.error().code, ErrorCode::ContextOverflow);
    assert_eq!(rig.request_count(), 3);
}

#[tokio::test]
async fn ollama_keeps_a_larger_context_that_it_has_allocated_unless_the_config_forbids() {
    let mut rig = Rig::new(Provider::Ollama, ["ollama-text.ndjson"; 3].map(fixture)).await;
    for (allocated, configured) in [(4096, None), (50_000, None), (50_000, Some(16_000))] {
        rig.server.serve("/api/ps", 200, json!({ "models": [{ "name": "m:latest", "context_length": allocated }] }));
        rig.connection.facts.context_tokens = configured;
        run(TurnPlan { model_name: "m".into(), ..rig.plan() }).await.assert_answered("Hello there");
    }
    assert_eq!(rig.sent("/options/num_ctx"), json!([8192, 50_000, 16_000]));
}

#[tokio::test]
async fn claude_s_blocks_return_in_the_order_that_they_came() {
    let rig = Rig::new(Provider::Anthropic, ["anthropic-interleaved.sse", "anthropic-text.sse"].map(fixture)).await;
    rig.run().await.assert_answered("Looking.Hello there");
    let expected = json!([
        { "type": "thinking", "thinking": "One.", "signature": "b25l" },
        { "type": "text", "text": "Looking." },
        { "type": "tool_use", "id": "toolu_1", "name": "read_skill", "input": { "id": "lists" } },
        { "type": "thinking", "thinking": "Two.", "signature": "dHdv" },
        { "type": "tool_use", "id": "toolu_2", "name": "read_skill", "input": { "id": "picture" } },
    ]);
    assert_eq!(rig.body(1)["messages"][1]["content"], expected);
    assert_eq!(rig.body(1)["messages"][2]["content"][1]["content"][0]["source"]["data"], PNG_BASE64);
}

#[tokio::test]
async fn thinking_that_claude_finds_stale_stays_out_for_that_turn_alone() {
    let stale = "Invalid `signature` in `thinking` block. The block is bound to a different conversation";
    let (call, text) = (|| fixture("anthropic-call.sse"), || fixture("anthropic-text.sse"));
    let rig = Rig::new(Provider::Anthropic, [call(), refusal(400, stale), call(), text(), call(), text()]).await;
    for _ in 0..2 {
        let ran = run(TurnPlan { thinking: ThinkingLevel::High, ..rig.plan() }).await;
        ran.assert_answered("Hello there");
        assert!(ran.notices().is_empty(), "{:?}", ran.notices());
    }
    let signatures: Vec<_> = (0..6).map(|index| rig.body(index).to_string().matches("c2lnbmVk").count()).collect();
    assert_eq!(signatures, [0, 1, 0, 0, 0, 1]);
    assert_eq!(rig.body(3)["thinking"]["type"], "enabled");
}

#[tokio::test]
async fn claude_is_asked_to_drop_unbound_thinking_unless_a_gateway_refuses_that() {
    let unknown = refusal(400, "thinking.adaptive.block_binding: Extra inputs are not permitted");
    let rig = Rig::new(Provider::Anthropic, [unknown, fixture("anthropic-text.sse")]).await;
    run(TurnPlan { model_name: "claude-sonnet-5-6".into(), ..rig.plan() }).await.assert_answered("Hello there");
    let adaptive = json!({ "type": "adaptive", "display": "summarized" });
    let binding = json!({ "prefix_mismatch_behavior": "drop_block" });
    assert_eq!((rig.sent("/thinking/block_binding"), &rig.body(1)["thinking"]), (json!([binding, null]), &adaptive));
    let requests = rig.server.requests();
    assert_eq!(requests[0].headers["anthropic-beta"], "thinking-binding-controls-2026-08-01");
    assert!(!requests[1].headers.contains_key("anthropic-beta"));
}

#[tokio::test]
async fn claude_gets_its_own_output_limit_as_far_as_the_context_has_room() {
    let mut rig = Rig::new(Provider::Anthropic, ["anthropic-text.sse"; 2].map(fixture)).await;
    rig.connection.facts = ModelFacts::bundled(vendor("anthropic"), "claude-haiku-4-5");
    rig.run().await;
    run(TurnPlan { system_prompt: "word ".repeat(120_000), ..rig.plan() }).await;
    assert_eq!(rig.sent("/max_tokens"), json!([64_000, 32_000]));
}

#[tokio::test]
async fn claude_s_reason_for_a_refusal_is_shown() {
    let ran = Rig::new(Provider::Anthropic, [fixture("anthropic-refusal.sse")]).await.run().await;
    ran.assert_notice("content filter. It said: This is about malware.");
}

#[tokio::test]
async fn gemini_gets_back_the_signatures_of_its_texts() {
    let rig = Rig::new(Provider::Gemini, ["gemini-signed.sse", "gemini-text.sse"].map(fixture)).await;
    let ran = rig.run().await;
    assert!(!ran.turn.blocks.iter().any(|block| matches!(block, Block::Text { text, .. } if text.is_empty())));
    let expected = json!([
        { "text": "Looking.", "thoughtSignature": "b25l" },
        { "functionCall": { "id": "a1", "name": "read_skill", "args": { "id": "picture" } }, "thoughtSignature": "dHdv" },
        { "text": "", "thoughtSignature": "dGhyZWU=" },
    ]);
    assert_eq!(rig.body(1)["contents"][1]["parts"], expected);
    assert_eq!(
        rig.body(1)["contents"][2]["parts"][0]["functionResponse"]["parts"][0]["inlineData"]["data"],
        PNG_BASE64
    );
}

#[tokio::test]
async fn a_call_that_gemini_botched_is_tried_again_unless_text_was_shown() {
    let ending = |is_thought: bool, reason: &str| {
        let content = json!({ "parts": [{ "text": "Hm.", "thought": is_thought }] });
        let chunk = json!({ "candidates": [{ "content": content, "finishReason": reason }] });
        Reply::raw("text/event-stream", format!("data: {chunk}\n\n"))
    };
    let rig = Rig::new(Provider::Gemini, [ending(true, "MALFORMED_FUNCTION_CALL"), fixture("gemini-text.sse")]).await;
    rig.run().await.assert_answered("Hello there");

    let rig = Rig::new(Provider::Gemini, [ending(false, "UNEXPECTED_TOOL_CALL"), ending(false, "CONTINUATION")]).await;
    assert!(rig.run().await.error().message.contains("UNEXPECTED_TOOL_CALL"));
    rig.run().await.assert_notice("output limit");
}

#[tokio::test]
async fn a_base_url_is_understood_in_its_usual_spellings() {
    for (given, root) in [
        ("", "/v1"),
        ("/v1/", "/v1"),
        ("/v1/v1", "/v1"),
        ("/openai", "/openai/v1"),
        ("/v1beta/openai/", "/v1beta/openai"),
        ("/chat/completions", ""),
    ] {
        let mut rig = Rig::compatible([]).await;
        rig.connection.base_url = Some(rig.server.base_url().replace("/v1", given));
        rig.run().await.assert_answered("ok");
        let request = &rig.server.requests()[0];
        assert_eq!(request.path, format!("{root}/chat/completions"));
        assert_eq!(request.headers["authorization"], format!("Bearer {KEY}"));
    }
}
