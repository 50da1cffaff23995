//! How a thinking level is asked for, and what happens when it is refused.

use serde_json::json;
use skilldock_agent::{ModelFacts, TurnPlan};
use skilldock_protocol::Provider;
use skilldock_protocol::ThinkingLevel::{Auto, High, Low, Max, Off, Xhigh};

use crate::harness::{Rig, fixture, read, refusal, run, vendor};

#[tokio::test]
async fn levels_take_each_model_s_form() {
    let budget = json!({ "type": "enabled", "budget_tokens": 2048 });
    let gemini = |key: &str| format!("/generationConfig/thinkingConfig/{key}");
    for (id, model, thinking, place, expected) in [
        ("openai", "gpt-6-sol", Auto, "/reasoning", json!({ "summary": "auto" })),
        ("openai", "gpt-6-sol", Off, "/reasoning", json!({ "effort": "none" })),
        ("openai", "gpt-6.2-sol", Off, "/reasoning/effort", json!("low")),
        ("openai", "gpt-6.2-sol", Max, "/reasoning/effort", json!("max")),
        ("openai", "gpt-4.1", Auto, "/reasoning", json!(null)),
        ("anthropic", "claude-sonnet-4-20250514", Low, "/thinking", budget.clone()),
        ("anthropic", "claude-haiku-4-5", Low, "/thinking", budget),
        ("anthropic", "claude-opus-4-6", Auto, "/thinking", json!(null)),
        ("anthropic", "claude-opus-4-6", Low, "/thinking/type", json!("adaptive")),
        ("anthropic", "claude-sonnet-5", Xhigh, "/output_config/effort", json!("xhigh")),
        ("anthropic", "claude-sonnet-5", Off, "/thinking", json!({ "type": "disabled" })),
        ("anthropic", "claude-sonnet-5-5", Auto, "/thinking/display", json!("summarized")),
        ("anthropic", "claude-sonnet-5-5", Off, "/thinking", json!({ "type": "between_tools" })),
        ("anthropic", "claude-opus-5-5", Off, "/output_config/effort", json!("low")),
        ("gemini", "gemini-2.5-flash", Off, &gemini("thinkingBudget"), json!(0)),
        ("gemini", "gemini-3.5-flash", Off, &gemini("thinkingLevel"), json!("minimal")),
        ("gemini", "gemini-3.8-flash", Off, &gemini("thinkingLevel"), json!("low")),
        ("gemini", "gemini-3.8-flash", Auto, &gemini("includeThoughts"), json!(true)),
        ("deepseek", "deepseek-flash", Off, "/thinking", json!({ "type": "disabled" })),
        ("ollama", "qwen3", High, "/think", json!("high")),
        ("ollama", "qwen3", Off, "/think", json!(false)),
    ] {
        let mut rig = Rig::new(vendor(id).provider, [refusal(401, "")]).await;
        (rig.connection.vendor, rig.connection.facts) = (Some(vendor(id)), ModelFacts::bundled(vendor(id), model));
        run(TurnPlan { model_name: model.into(), thinking, ..rig.plan() }).await;
        assert_eq!(rig.sent(place), json!([expected]), "{model} at {thinking:?}");
    }
}

#[tokio::test]
async fn a_refused_level_gives_way_to_the_nearest_and_that_is_said_once() {
    for (thinking, refusals, efforts, notice) in [
        (Off, 1, json!(["none", "low", "low"]), "ran with Low."),
        (Off, 2, json!(["none", "low", null, null]), "ran with its default."),
        (Max, 2, json!(["max", "xhigh", "high", "high"]), "ran with High."),
        (High, 1, json!(["high", null, null]), "ran with its default."),
    ] {
        let refusals = (0..refusals).map(|_| refusal(400, "Unsupported value for 'reasoning_effort'"));
        let rig = Rig::compatible(refusals.chain([read("lists")])).await;
        let ran = run(TurnPlan { thinking, ..rig.plan() }).await;
        ran.assert_answered("ok");
        ran.assert_notice(notice);
        assert_eq!(rig.sent("/reasoning_effort"), efforts);
    }
}

#[tokio::test]
async fn an_ollama_model_that_takes_no_level_is_switched_on() {
    let refused = refusal(400, "think value \"high\" is not supported for this model");
    let rig = Rig::new(Provider::Ollama, [refused, fixture("ollama-text.ndjson")]).await;
    run(TurnPlan { thinking: High, ..rig.plan() }).await.assert_answered("Hello there");
    assert_eq!(rig.sent("/think"), json!(["high", true]));
}

#[tokio::test]
async fn levels_that_are_sent_alike_give_way_together() {
    let rig = Rig::new(Provider::Gemini, [refusal(400, "Unknown thinking level"), fixture("gemini-text.sse")]).await;
    run(TurnPlan { thinking: Max, ..rig.plan() }).await.assert_notice("ran with High.");
    assert_eq!(rig.sent("/generationConfig/thinkingConfig/thinkingLevel"), json!(["xhigh", "high"]));
}
