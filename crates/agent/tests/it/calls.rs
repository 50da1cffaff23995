//! How a running call reaches the person.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::json;
use skilldock_agent::{CallContext, ToolOutput, ToolSpec, Toolbox, TurnEvent, TurnPlan};
use skilldock_protocol::{ApprovalRequest, Preview, ToolCall};
use skilldock_test_support::Reply;

use crate::harness::{Reader, Rig, run_watching};

const DIFF: &str = "-old line\n+new line\n";

struct Editor;

#[async_trait]
impl Toolbox for Editor {
    fn specs(&self) -> Vec<ToolSpec> {
        Reader("edit").specs()
    }

    async fn call(&self, call: &ToolCall, context: &CallContext) -> ToolOutput {
        let ToolCall { call_id, name, arguments, .. } = call.clone();
        let preview = Preview::Diff { path: "notes.txt".into(), diff: DIFF.into() };
        let request = ApprovalRequest {
            call_id,
            name,
            arguments,
            preview,
            grant: None,
            rule: None,
            is_contained: false,
            caution: None,
        };
        if context.approve(request).await != skilldock_agent::Verdict::Allowed {
            return ToolOutput { text: "Denied.".into(), ..ToolOutput::default() };
        }
        context.show_output("Editing".into()).await;
        ToolOutput { ok: true, text: "Edited.".into(), diff: Some(DIFF.into()), ..ToolOutput::default() }
    }
}

#[tokio::test]
async fn a_call_asks_shows_its_output_and_keeps_its_diff_from_the_model() {
    let rig = Rig::compatible([false, true].map(|allow| Reply::tool_call("edit", json!({ "allow": allow })))).await;
    let mut shown = Vec::new();
    let ran = run_watching(TurnPlan { toolbox: Arc::new(Editor), ..rig.plan() }, |event, _| {
        if let TurnEvent::ToolOutput { call_id, delta } = event {
            shown.push((call_id.clone(), delta.clone()));
        }
    })
    .await;
    let results: Vec<_> = ran.calls().into_iter().map(|(_, result)| (result.ok, result.diff.as_deref())).collect();
    assert_eq!(results, [(false, None), (true, Some(DIFF))]);
    assert_eq!(shown, [(ran.calls()[1].0.call_id.clone(), "Editing".to_owned())]);
    assert_eq!(rig.content(2, 4), "Edited.");
    assert!(!rig.body(2).to_string().contains("old line"));
}
