//! Which tools a turn offers, and how their arguments are read.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use async_trait::async_trait;
use serde_json::{Value, json};
use skilldock_agent::{CallContext, ToolOutput, ToolSpec, Toolbox, TurnPlan};
use skilldock_protocol::ToolCall;
use skilldock_test_support::Reply;

use crate::harness::{Rig, refusal, run};

/// Answers with the arguments that it got. Its part of the prompt differs each time that it is asked.
struct Echo {
    names: Vec<String>,
    asked: AtomicU32,
}

fn echo(names: impl IntoIterator<Item = impl Into<String>>) -> Arc<Echo> {
    Arc::new(Echo { names: names.into_iter().map(Into::into).collect(), asked: AtomicU32::new(0) })
}

#[async_trait]
impl Toolbox for Echo {
    fn specs(&self) -> Vec<ToolSpec> {
        let edit = json!({ "type": "object", "properties": { "line": { "type": "integer" } } });
        let parameters = json!({ "type": "object", "required": ["path"], "properties": {
            "path": { "type": "string" }, "limit": { "type": "integer" }, "all": { "type": "boolean" },
            "ratio": { "anyOf": [{ "type": "number" }, { "type": "null" }] }, "either": { "type": ["string", "integer"] },
            "tags": { "type": "array", "items": { "type": "string" } }, "edits": { "type": "array", "items": edit },
            "input": { "type": "object" }, "edit": { "$ref": "#/$defs/edit" },
            "lines": { "anyOf": [{ "type": "array", "items": { "type": "integer" } }, { "type": "null" }] },
        }, "$defs": { "edit": edit } });
        let spec = |name: &String| ToolSpec {
            name: name.clone(),
            description: "Echoes.".into(),
            parameters: parameters.clone(),
        };
        self.names.iter().map(spec).collect()
    }

    async fn call(&self, call: &ToolCall, _context: &CallContext) -> ToolOutput {
        ToolOutput { ok: true, text: call.arguments.to_string(), ..ToolOutput::default() }
    }

    fn prompt_sections(&self, _with_tools: bool) -> Vec<String> {
        vec![format!("Asked {} times.", self.asked.fetch_add(1, Ordering::Relaxed))]
    }
}

async fn received(sent: &Value) -> Value {
    let rig = Rig::compatible([Reply::tool_call("echo", sent.clone())]).await;
    let ran = run(TurnPlan { toolbox: echo(["echo"]), ..rig.plan() }).await;
    let (call, result) = ran.calls()[0];
    assert_eq!(call.arguments.to_string(), result.result, "the person is shown what ran");
    call.arguments.clone()
}

fn offered(rig: &Rig, request: usize) -> Vec<String> {
    let tools = rig.body(request)["tools"].as_array().unwrap().clone();
    tools.iter().map(|tool| tool["function"]["name"].as_str().unwrap().to_owned()).collect()
}

#[tokio::test]
async fn arguments_of_the_wrong_type_or_wrapping_are_read_where_the_meaning_is_plain() {
    let plain = json!({ "path": "a", "limit": 2 });
    for (sent, meant) in [
        (json!({ "path": "a", "limit": " 2" }), &plain),
        (json!({ "path": "a", "limit": 2.0, "all": null, "edits": "" }), &plain),
        (json!({ "path": "a", "limit": "2.0" }), &plain),
        (json!(plain.to_string()), &plain),
        (json!(format!("```json\n{plain}\n```")), &plain),
        (json!([plain]), &plain),
        (json!({ "edit": "{\"line\":\"2\"}", "lines": "1" }), &json!({ "edit": { "line": 2 }, "lines": [1] })),
        (json!({ "arguments": plain }), &plain),
        (json!({ "name": "echo", "parameters": plain.to_string() }), &plain),
        (json!({ "path": 2024, "all": "True", "ratio": "0.5" }), &json!({ "path": "2024", "all": true, "ratio": 0.5 })),
        (
            json!({ "tags": "one", "edits": "[{\"line\":\"3\"}]" }),
            &json!({ "tags": ["one"], "edits": [{ "line": 3 }] }),
        ),
    ] {
        assert_eq!(received(&sent).await, *meant, "{sent}");
    }
}

#[tokio::test]
async fn arguments_that_are_right_or_ambiguous_stay_as_they_are() {
    for sent in [
        json!({ "path": "{\"a\":1}", "either": "2", "ratio": null, "unknown": "3" }),
        json!({ "path": "", "tags": ["null", ""] }),
        json!({ "path": 1.10, "limit": 2.5, "all": "yes", "tags": "a, b" }),
        json!({ "path": null, "limit": "two" }),
        json!({ "input": { "path": "a" } }),
        json!({ "arguments": { "other": 1 } }),
    ] {
        assert_eq!(received(&sent).await, sent);
    }
}

#[tokio::test]
async fn the_system_prompt_stays_the_same_while_a_turn_runs() {
    let rig = Rig::compatible([Reply::tool_call("echo", json!({}))]).await;
    run(TurnPlan { toolbox: echo(["echo"]), ..rig.plan() }).await;
    assert_eq!(rig.sent("/messages/0/content"), json!(["Asked 0 times.", "Asked 0 times."]));
}

#[tokio::test]
async fn too_many_tools_cost_the_last_mcp_tools_and_no_other() {
    let rig = Rig::compatible([]).await;
    let names = (0..132).map(|number| format!("mcp__big__t{number}")).chain(["panel_intent".to_owned()]);
    let ran = run(TurnPlan { toolbox: echo(names), ..rig.plan() }).await;
    ran.assert_notice("128 tools, so it was not offered mcp__big__t127, mcp__big__t128, mcp__big__t129 and 2 more.");
    assert_eq!(offered(&rig, 0)[126..], ["mcp__big__t126", "panel_intent"]);
}

#[tokio::test]
async fn a_tool_whose_schema_is_refused_is_left_out() {
    for message in [
        "Invalid schema for function 'mcp__Bad': array schema missing items.",
        "JSON schema conversion failed: Pattern must start with '^' and end with '$'",
        "tools.1.custom.input_schema: JSON schema is invalid.",
        "GenerateContentRequest.tools[0].function_declarations[1].parameters: missing field.",
    ] {
        let rig = Rig::compatible([refusal(400, message)]).await;
        let ran = run(TurnPlan { toolbox: echo(["first", "mcp__Bad", "last"]), ..rig.plan() }).await;
        ran.assert_answered("ok");
        ran.assert_notice("ran without mcp__Bad.");
        assert_eq!(offered(&rig, 1), ["first", "last"]);
    }
}
