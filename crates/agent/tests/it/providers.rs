use serde_json::json;
use skilldock_agent::Api;
use skilldock_agent::{TurnPlan, TurnSkill};
use skilldock_protocol::{ErrorCode, ThinkingLevel};

use crate::harness::{KEY, Rig, fixture, run, skill};

/// Thinks, reads a skill and answers.
async fn round_trip(provider: Api, fixtures: [&str; 2]) -> Rig {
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
    let rig = round_trip(Api::Anthropic, ["anthropic-call.sse", "anthropic-text.sse"]).await;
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
    let rig = round_trip(Api::Gemini, ["gemini-call.sse", "gemini-text.sse"]).await;
    let request = &rig.server.requests()[1];
    assert_eq!(request.path, "/v1beta/models/m:streamGenerateContent?alt=sse");
    assert_eq!(request.headers["x-goog-api-key"], KEY);
    let expected = json!({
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
    Rig::new(Api::Gemini, [fixture("gemini-blocked.sse")]).await.run().await.assert_notice("content filter");
}

#[tokio::test]
async fn ollama_is_spoken_to_in_its_own_format() {
    let rig = round_trip(Api::Ollama, ["ollama-call.ndjson", "ollama-text.ndjson"]).await;
    let request = &rig.server.requests()[1];
    assert_eq!(request.path, "/api/chat");
    assert_eq!(request.body["messages"][2]["tool_calls"][0]["function"]["arguments"], json!({ "id": "lists" }));
    let result = json!({ "role": "tool", "tool_name": "read_skill", "content": "Text of lists" });
    assert_eq!(request.body["messages"][3], result);
}

#[tokio::test]
async fn ollama_gets_a_context_that_holds_the_prompt() {
    let rig = Rig::new(Api::Ollama, ["ollama-text.ndjson"; 3].map(fixture)).await;
    let facts = json!({ "general.architecture": "llama", "llama.context_length": 40_000 });
    rig.server.serve("/api/show", 200, json!({ "model_info": facts }));
    let with_bytes = |bytes| {
        let skills = vec![TurnSkill { text: "x".repeat(bytes), ..skill("big", true) }];
        run(TurnPlan { skills, ..rig.plan() })
    };
    for (index, (bytes, window)) in [(10, 8192), (40_000, 32_768), (120_000, 40_000)].into_iter().enumerate() {
        with_bytes(bytes).await.assert_answered("Hello there");
        assert_eq!(rig.body(index)["options"]["num_ctx"], window);
    }
    assert_eq!(with_bytes(200_000).await.error().code, ErrorCode::ContextOverflow);
    assert_eq!(rig.request_count(), 3);
}

#[tokio::test]
async fn thinking_levels_take_each_model_s_form() {
    use Api::{Anthropic, Gemini, Ollama, Openai};
    use ThinkingLevel::{Auto, High, Low, Off};
    let budget = json!({ "type": "enabled", "budget_tokens": 2048 });
    for (provider, model, thinking, place, expected) in [
        (Openai, "gpt-5", Auto, "/reasoning_effort", None),
        (Openai, "gpt-5", Off, "/reasoning_effort", Some(json!("none"))),
        (Anthropic, "claude-sonnet-4-20250514", Low, "/thinking", Some(budget.clone())),
        (Anthropic, "claude-haiku-4-5", Low, "/thinking", Some(budget)),
        (Anthropic, "claude-opus-4-6", Low, "/thinking/type", Some(json!("adaptive"))),
        (Anthropic, "claude-sonnet-5", High, "/output_config/effort", Some(json!("high"))),
        (Gemini, "gemini-2.5-flash", Off, "/generationConfig/thinkingConfig/thinkingBudget", Some(json!(0))),
        (Gemini, "gemini-3-pro", Low, "/generationConfig/thinkingConfig/thinkingLevel", Some(json!("low"))),
        (Ollama, "qwen3", High, "/think", Some(json!(true))),
        (Ollama, "gpt-oss:20b", High, "/think", Some(json!("high"))),
    ] {
        let rig = Rig::new(provider, [skilldock_test_support::Reply::status(401, "")]).await;
        run(TurnPlan { model_name: model.into(), thinking, ..rig.plan() }).await;
        assert_eq!(rig.body(0).pointer(place), expected.as_ref(), "{model}");
    }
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
