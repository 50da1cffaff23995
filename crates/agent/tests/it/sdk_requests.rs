//! Runs tool loops with thinking and images, and saves their requests for `scripts/check-sdks`.

use std::collections::HashMap;
use std::path::Path;

use serde_json::json;
use skilldock_agent::{ModelFacts, TurnPlan};
use skilldock_protocol::ThinkingLevel::{Auto, High, Low, Max, Medium, Off, Xhigh};
use skilldock_protocol::{InputItem, Provider, TurnStatus};

use crate::harness::{PNG, PNG_BASE64, Rig, fixture, run, turn, vendor};

/// Two turns at each level, the first with an attached image and calls, of which one gives an image.
async fn save(name: &str, provider: Provider, models: &[&str], [call, text]: [&str; 2]) {
    let mut saved = Vec::new();
    for model in models {
        for thinking in [Auto, Off, Low, Medium, High, Xhigh, Max] {
            let mut rig = Rig::new(provider, [call, text, text].map(fixture)).await;
            rig.connection.facts = ModelFacts::bundled(rig.connection.vendor.unwrap_or(vendor("openai")), model);
            rig.connection.max_output_tokens = (thinking == Low).then_some(4000);
            let plan = |turns| TurnPlan {
                model_name: (*model).to_owned(),
                system_prompt: "Be brief.".into(),
                attachments: HashMap::from([("digest".to_owned(), PNG.to_vec())]),
                thinking,
                turns,
                ..rig.plan()
            };
            let mut first = turn(2, "What is this?");
            first.message.input.items =
                vec![InputItem::Image { name: "a.png".into(), data: None, digest: Some("digest".into()) }];
            let first = run(plan(vec![first])).await.turn;
            assert_eq!(run(plan(vec![first, turn(40, "Thanks")])).await.outcome.status, TurnStatus::Completed);
            assert_eq!(rig.body(1).to_string().matches(PNG_BASE64).count(), 2, "{model}");
            saved.extend(rig.server.requests().into_iter().map(|request| {
                let beta = request.headers.get("anthropic-beta").map(|value| value.to_str().unwrap());
                json!({ "beta": beta, "body": request.body })
            }));
        }
    }
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("sdk-requests");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join(format!("{name}.json")), json!(saved).to_string()).unwrap();
}

#[tokio::test]
async fn responses() {
    save("responses", Provider::Openai, &["gpt-6-sol", "gpt-4.1"], ["responses-call.sse", "responses-text.sse"]).await;
}

#[tokio::test]
async fn completions() {
    save("completions", Provider::OpenaiCompatible, &["m"], ["completions-call.sse", "completions-text.sse"]).await;
}

#[tokio::test]
async fn anthropic() {
    let models = ["claude-haiku-4-5", "claude-opus-4-6", "claude-sonnet-5-5", "claude-opus-5-6"];
    save("anthropic", Provider::Anthropic, &models, ["anthropic-interleaved.sse", "anthropic-text.sse"]).await;
}

#[tokio::test]
async fn gemini() {
    let models = ["gemini-2.5-flash-lite", "gemini-3.5-flash"];
    save("gemini", Provider::Gemini, &models, ["gemini-signed.sse", "gemini-text.sse"]).await;
}
