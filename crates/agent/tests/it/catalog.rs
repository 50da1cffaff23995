use serde_json::{Value, json};
use skilldock_agent::{ThinkingOff, list_models};
use skilldock_protocol::{ErrorCode, Prices, Provider};

use crate::harness::{Rig, vendor};

async fn listed(provider: Provider, documents: &[(&str, Value)]) -> Value {
    let rig = Rig::new(provider, []).await;
    documents.iter().for_each(|(path, body)| rig.server.serve(path, 200, body));
    list_models(&rig.connection)
        .await
        .unwrap()
        .into_iter()
        .map(|model| json!([model.id, model.facts.context_tokens]))
        .collect()
}

#[tokio::test]
async fn compatible_lists_give_chat_models_and_their_context() {
    let data = json!([
        { "id": "router", "context_length": 1000 }, { "id": "vllm", "max_model_len": 2000 },
        { "id": "llama-3-instruct" }, { "id": "text-embedding-3-small" }, { "id": "whisper-1" },
    ]);
    let models = listed(Provider::OpenaiCompatible, &[("/v1/models", json!({ "data": data }))]).await;
    assert_eq!(models, json!([["router", 1000], ["vllm", 2000], ["llama-3-instruct", null]]));
}

#[tokio::test]
async fn llama_server_gives_the_context_that_it_serves() {
    let list = json!({ "data": [{ "id": "smol", "owned_by": "llamacpp", "meta": { "n_ctx_train": 8192 } }] });
    let props = json!({ "default_generation_settings": { "n_ctx": 2048 } });
    let models = listed(Provider::OpenaiCompatible, &[("/v1/models", list), ("/props", props)]).await;
    assert_eq!(models, json!([["smol", 2048]]));
}

#[tokio::test]
async fn other_providers_are_read_in_their_own_formats() {
    let list = json!({ "data": [{ "id": "claude", "max_input_tokens": 200_000 }] });
    assert_eq!(listed(Provider::Anthropic, &[("/v1/models", list)]).await, json!([["claude", 200_000]]));

    let list = json!({ "models": [
        { "name": "models/gemini", "inputTokenLimit": 1000, "supportedGenerationMethods": ["generateContent"] },
        { "name": "models/veo", "supportedGenerationMethods": ["predictLongRunning"] },
    ] });
    assert_eq!(listed(Provider::Gemini, &[("/v1beta/models", list)]).await, json!([["gemini", 1000]]));

    for (capability, expected) in [("completion", json!([["qwen", 4096]])), ("embedding", json!([]))] {
        let facts = json!({ "general.architecture": "qwen3", "qwen3.context_length": 4096 });
        let show = json!({ "capabilities": [capability], "model_info": facts });
        let tags = json!({ "models": [{ "name": "qwen" }] });
        assert_eq!(listed(Provider::Ollama, &[("/api/tags", tags), ("/api/show", show)]).await, expected);
    }
}

#[tokio::test]
async fn a_wrong_key_is_told_from_a_wrong_address() {
    let rig = Rig::compatible([]).await;
    for (status, body, code) in [
        (401, "", ErrorCode::ModelAuth),
        (404, "Cannot GET /v1/models", ErrorCode::ModelUnreachable),
        (200, "<html></html>", ErrorCode::ModelUnreachable),
        (200, "{\"status\":\"ok\"}", ErrorCode::ModelUnreachable),
    ] {
        rig.server.serve("/v1/models", status, body);
        assert_eq!(list_models(&rig.connection).await.unwrap_err().code, code, "{body}");
    }
}

#[tokio::test]
async fn each_vendor_starts_with_a_sensible_model_and_hides_those_that_cannot_chat() {
    for (id, listed, offered) in [
        (
            "anthropic",
            "claude-fable-5-2 claude-sonnet-4-20250514 claude-sonnet-5-5 claude-sonnet-5",
            "claude-sonnet-5-5 claude-fable-5-2 claude-sonnet-4-20250514 claude-sonnet-5",
        ),
        (
            "openai",
            "gpt-live-1.1 gpt-6.3-astra gpt-6-sol gpt-6.10-sol gpt-6.2-sol gpt-5.3-codex gpt-5.5-pro gpt-image-2",
            "gpt-6.10-sol gpt-6.3-astra gpt-6-sol gpt-6.2-sol gpt-5.3-codex gpt-5.5-pro",
        ),
        (
            "gemini",
            "gemini-2.5-flash nano-banana-pro gemini-omni-9-flash gemini-3.8-flash",
            "gemini-3.8-flash gemini-2.5-flash",
        ),
        (
            "groq",
            "meta/llama-prompt-guard-2-86m canopy/orpheus-v1 allam openai/gpt-oss-120b",
            "openai/gpt-oss-120b allam",
        ),
        ("openai", "Qwen/Qwen3-30B-Instruct", "Qwen/Qwen3-30B-Instruct"),
        ("xai", "grok-imagine-video grok-voice-1 grok-4.20 grok-4.7", "grok-4.7 grok-4.20"),
        (
            "openrouter",
            "a/b anthropic/claude-sonnet-5.5:batch anthropic/claude-sonnet-5.5",
            "anthropic/claude-sonnet-5.5 a/b anthropic/claude-sonnet-5.5:batch",
        ),
    ] {
        let mut rig = Rig::new(vendor(id).provider, []).await;
        rig.connection.vendor = Some(vendor(id));
        let entries: Value = listed.split(' ').map(|id| json!({ "id": id, "name": format!("models/{id}") })).collect();
        rig.server.serve("/v1/models", 200, json!({ "data": entries }));
        rig.server.serve("/v1beta/models", 200, json!({ "models": entries }));
        let ids: Vec<_> = list_models(&rig.connection).await.unwrap().into_iter().map(|model| model.id).collect();
        assert_eq!(ids.join(" "), offered);
    }
}

#[tokio::test]
async fn a_model_that_is_about_to_go_is_never_the_first() {
    let list = json!({ "data": [
        { "id": "claude-sonnet-7", "lifecycle": "retired" }, { "id": "claude-sonnet-6", "lifecycle": "deprecated" },
        { "id": "claude-opus-5", "lifecycle": "active" },
    ] });
    let models = listed(Provider::Anthropic, &[("/v1/models", list)]).await;
    assert_eq!(models, json!([["claude-opus-5", null], ["claude-sonnet-6", null]]));

    let list = json!({ "data": [{ "id": "gpt-6-sol", "shutdown_date": "2027-02-01" }, { "id": "new", "shutdown_date": null }] });
    assert_eq!(listed(Provider::Openai, &[("/v1/models", list)]).await, json!([["new", null], ["gpt-6-sol", null]]));
}

#[tokio::test]
async fn lm_studio_gives_the_context_that_it_has_loaded() {
    let list = json!({ "data": [{ "id": "qwen-instruct", "owned_by": "organization_owner" }, { "id": "idle" }] });
    let instances = json!([{ "id": "qwen-instruct", "config": { "context_length": 4096 } }]);
    let own = json!({ "models": [
        { "key": "qwen-instruct", "max_context_length": 32_768, "loaded_instances": instances },
        { "key": "idle", "max_context_length": 8192, "loaded_instances": [] },
    ] });
    let models = listed(Provider::Openai, &[("/v1/models", list), ("/api/v1/models", own)]).await;
    assert_eq!(models, json!([["qwen-instruct", 4096], ["idle", 8192]]));
}

#[tokio::test]
async fn lists_give_prices_output_limits_and_ways_to_think() {
    let rig = Rig::compatible([]).await;
    let pricing = json!({ "prompt": "0.000003", "completion": "0.000015", "input_cache_read": "0.0000003" });
    let router = json!({ "id": "auto", "pricing": { "prompt": "-1", "completion": "-1" } });
    rig.server.serve("/v1/models", 200, json!({ "data": [{ "id": "priced", "pricing": pricing }, router] }));
    let prices: Vec<_> = list_models(&rig.connection).await.unwrap().iter().map(|model| model.facts.prices).collect();
    assert_eq!(prices, [Some(Prices { input: 3.0, output: 15.0, cached_input: Some(0.3), cache_write: None }), None]);

    let rig = Rig::new(Provider::Anthropic, []).await;
    let (yes, no) = (json!({ "supported": true }), json!({ "supported": false }));
    let thinking = json!({ "supported": true, "types": { "adaptive": yes, "disabled": no, "between_tools": yes } });
    let entry = json!({ "id": "next", "max_tokens": 128_000, "capabilities": { "thinking": thinking } });
    rig.server.serve("/v1/models", 200, json!({ "data": [entry] }));
    let facts = list_models(&rig.connection).await.unwrap()[0].facts;
    let expected = (Some(128_000), Some(true), Some(ThinkingOff::BetweenTools));
    assert_eq!((facts.max_output_tokens, facts.thinks_adaptively, facts.thinking_off), expected);
}
