use serde_json::{Value, json};
use skilldock_agent::Api;
use skilldock_agent::list_models;
use skilldock_protocol::ErrorCode;

use crate::harness::Rig;

async fn listed(provider: Api, documents: &[(&str, Value)]) -> Value {
    let rig = Rig::new(provider, []).await;
    documents.iter().for_each(|(path, body)| rig.server.serve(path, 200, body));
    list_models(&rig.connection)
        .await
        .unwrap()
        .into_iter()
        .map(|model| json!([model.id, model.context_tokens]))
        .collect()
}

#[tokio::test]
async fn compatible_lists_give_chat_models_and_their_context() {
    let data = json!([
        { "id": "router", "context_length": 1000 }, { "id": "vllm", "max_model_len": 2000 },
        { "id": "llama-3-instruct" }, { "id": "text-embedding-3-small" }, { "id": "whisper-1" },
    ]);
    let models = listed(Api::OpenaiCompatible, &[("/v1/models", json!({ "data": data }))]).await;
    assert_eq!(models, json!([["router", 1000], ["vllm", 2000], ["llama-3-instruct", null]]));
}

#[tokio::test]
async fn llama_server_gives_the_context_that_it_serves() {
    let list = json!({ "data": [{ "id": "smol", "owned_by": "llamacpp", "meta": { "n_ctx_train": 8192 } }] });
    let props = json!({ "default_generation_settings": { "n_ctx": 2048 } });
    let models = listed(Api::OpenaiCompatible, &[("/v1/models", list), ("/props", props)]).await;
    assert_eq!(models, json!([["smol", 2048]]));
}

#[tokio::test]
async fn other_providers_are_read_in_their_own_formats() {
    let list = json!({ "data": [{ "id": "claude", "max_input_tokens": 200_000 }] });
    assert_eq!(listed(Api::Anthropic, &[("/v1/models", list)]).await, json!([["claude", 200_000]]));

    let list = json!({ "models": [
        { "name": "models/gemini", "inputTokenLimit": 1000, "supportedGenerationMethods": ["generateContent"] },
        { "name": "models/veo", "supportedGenerationMethods": ["predictLongRunning"] },
    ] });
    assert_eq!(listed(Api::Gemini, &[("/v1beta/models", list)]).await, json!([["gemini", 1000]]));

    for (capability, expected) in [("completion", json!([["qwen", 4096]])), ("embedding", json!([]))] {
        let facts = json!({ "general.architecture": "qwen3", "qwen3.context_length": 4096 });
        let show = json!({ "capabilities": [capability], "model_info": facts });
        let tags = json!({ "models": [{ "name": "qwen" }] });
        assert_eq!(listed(Api::Ollama, &[("/api/tags", tags), ("/api/show", show)]).await, expected);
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
