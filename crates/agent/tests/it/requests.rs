//! The copy of each request, and what stays the same from one to the next.

use serde_json::{Value, json};
use skilldock_agent::{TurnEvent, TurnPlan};
use skilldock_protocol::{Event, Provider};
use skilldock_test_support::Reply;

use crate::harness::{Rig, fixture, read, run, run_watching, selected, skill, turn};

#[tokio::test]
async fn each_distinct_request_is_reported_as_it_was_sent() {
    let busy = Reply::status(503, "Busy").header("retry-after", "0");
    let refusal = Reply::status(400, json!({ "error": "Unknown field stream_options" }));
    let rig = Rig::compatible([busy, refusal, read("lists")]).await;
    let mut order = Vec::new();
    let ran = run_watching(rig.plan(), |event, _| match event {
        TurnEvent::Request { .. } => order.push("request"),
        TurnEvent::Stored(Event::ToolResult(_)) => order.push("result"),
        TurnEvent::TextDelta(_) => order.push("text"),
        _ => {}
    })
    .await;
    assert_eq!(order, ["request", "request", "result", "request", "text"]);
    let url = format!("{}/chat/completions", rig.server.base_url());
    assert_eq!(ran.requests, [0, 2, 3].map(|index| (url.clone(), rig.body(index))));
}

#[tokio::test]
async fn the_reported_address_has_no_credentials_or_query() {
    let mut rig = Rig::new(Provider::Gemini, [fixture("gemini-text.sse")]).await;
    let base = rig.server.base_url();
    rig.connection.base_url = Some(format!("{}?key=hunter22", base.replace("//", "//anna:secret@")));
    let ran = run(TurnPlan { model_name: "m".into(), ..rig.plan() }).await;
    assert_eq!(ran.requests, [(format!("{base}beta/models/m:streamGenerateContent"), rig.body(0))]);
}

/// The body without its messages, and the messages as a list that is left open. Cache markers are taken out.
fn head_and_messages(mut body: Value) -> (String, String) {
    let fields = body.as_object_mut().unwrap();
    let messages = fields.remove("messages").or_else(|| fields.remove("contents")).unwrap().to_string();
    let marker = r#""cache_control":{"type":"ephemeral"}"#;
    let messages = messages.replace(&format!("{marker},"), "").replace(&format!(",{marker}"), "");
    (body.to_string(), messages.strip_suffix(']').unwrap().to_owned())
}

#[tokio::test]
async fn each_request_starts_with_the_bytes_of_the_one_before() {
    for (provider, call, text) in [
        (Provider::OpenaiCompatible, "openai-reasoning-content.sse", "openai-no-done.sse"),
        (Provider::Anthropic, "anthropic-call.sse", "anthropic-text.sse"),
        (Provider::Gemini, "gemini-call.sse", "gemini-text.sse"),
        (Provider::Ollama, "ollama-call.ndjson", "ollama-text.ndjson"),
    ] {
        let rig = Rig::new(provider, [text, text, call, text].map(fixture)).await;
        let mut skills = vec![skill("lists", false), skill("art", true), skill("notes", false)];
        let mut turns = Vec::new();
        for seq in [2, 4, 6] {
            skills.rotate_left(1);
            let history = [turns.clone(), vec![turn(seq, "Go on")]].concat();
            let ran = run(TurnPlan { turns: history, skills: selected(skills.clone()), ..rig.plan() }).await;
            ran.assert_answered("Hello there");
            turns.push(ran.turn);
        }
        let requests: Vec<_> = (0..4).map(|index| head_and_messages(rig.body(index))).collect();
        for (earlier, later) in requests.iter().zip(&requests[1..]) {
            assert_eq!(earlier.0, later.0);
            assert!(later.1.starts_with(&format!("{},", earlier.1)), "{}\n{}", earlier.1, later.1);
        }
        let markers = rig.body(3).to_string().matches("cache_control").count();
        assert_eq!(markers, if provider == Provider::Anthropic { 4 } else { 0 });
    }
}
