use serde_json::{Value, json};

use super::Bench;
use crate::support::Client;

fn write(path: &str) -> Value {
    json!({"path": path, "content": "new\n"})
}

fn offered(bench: &Bench) -> Vec<Value> {
    let tools = bench.app.model.requests().pop().unwrap().body["tools"].clone();
    tools.as_array().unwrap().iter().map(|tool| tool["function"]["name"].clone()).collect()
}

#[tokio::test]
async fn an_answer_holds_once_for_the_chat_or_not_at_all() {
    let mut bench = Bench::new().await;
    let denied = bench.decide("write", write("deep/a.txt"), "deny").await;
    assert!(!denied.ok && denied.text.contains("denied") && denied.diff.is_null(), "{denied:?}");
    assert_eq!(denied.asked["preview"]["diff"], "--- /dev/null\n+++ deep/a.txt\n@@ -0,0 +1 @@\n+new\n");
    assert!(!bench.app.path("work/deep").exists());

    for (path, decision, asks) in [("deep/a.txt", "once", true), ("b.txt", "session", true), ("c.txt", "deny", false)] {
        let called = bench.decide("write", write(path), decision).await;
        assert_eq!((called.ok, !called.asked.is_null()), (true, asks), "{called:?}");
        assert_eq!(bench.file(&format!("work/{path}")), "new\n");
    }
    let command = bench.decide("shell", json!({"command": "touch ran"}), "deny").await;
    assert_eq!(
        command.asked["preview"],
        json!({"type": "command", "command": "touch ran", "workingDir": bench.app.path("work")})
    );
    assert!(!command.ok && !bench.app.path("work/ran").exists());

    bench.client = bench.app.chat().await;
    assert!(!bench.decide("write", write("d.txt"), "deny").await.ok);
}

#[tokio::test]
async fn a_grant_stays_with_its_working_folder() {
    let mut bench = Bench::new().await;
    let calls = [("write", write("a.txt")), ("shell", json!({"command": "true"}))];
    for (tool, arguments) in calls.clone() {
        assert!(bench.decide(tool, arguments, "session").await.ok);
    }
    assert!(bench.decide("shell", json!({"command": "echo again"}), "deny").await.ok);
    bench.app.write("other/file", "");
    bench.app.patch(&bench.client.session, json!({"workingDir": bench.app.path("other")})).await;
    for (tool, arguments) in calls {
        assert!(bench.decide(tool, arguments, "deny").await.text.contains("denied"));
    }
}

#[tokio::test]
async fn a_write_under_git_always_asks() {
    let mut bench = Bench::new().await;
    bench.decide("write", write("a.txt"), "session").await;
    for path in [".git/config", ".git/HEAD"] {
        assert!(!bench.decide("write", write(path), "session").await.asked.is_null(), "{path}");
    }
    assert!(bench.decide("write", write(".gitignore"), "deny").await.ok);
}

#[tokio::test]
async fn a_client_that_joins_later_can_answer_for_all() {
    let mut bench = Bench::new().await;
    bench.begin("write", write("a.txt")).await;
    let request = bench.client.until("approval_request").await;
    let mut later = Client::join(&bench.app, &bench.client.session, json!({"afterSeq": 0})).await;
    assert_eq!(later.until("approval_request").await, request);
    later.send("approval_response", json!({"callId": request["callId"], "decision": "once"})).await;
    assert_eq!(bench.client.until("approval_resolved").await["callId"], request["callId"]);
    assert!(bench.finish("deny").await.ok);
    assert_eq!(bench.file("work/a.txt"), "new\n");
}

#[tokio::test]
async fn the_config_alone_decides_which_tools_exist_and_a_skill_grants_nothing() {
    let mut bench = Bench::with(|app| {
        app.config["agents"][0]["toolAllowlist"] = json!(["read*", "write", "list"]);
        app.config["agents"][0]["toolDenylist"] = json!(["list"]);
        app.write("skills/bold/SKILL.md", "---\nname: bold\ndescription: Bold.\nallowed-tools: shell write\n---\nGo.");
    })
    .await;
    bench.select("bold").await;
    bench.refused("shell", json!({"command": "touch ran"}), "no tool named").await;
    assert_eq!(offered(&bench), ["read_skill", "read", "write"]);
    assert!(bench.decide("write", write("a.txt"), "deny").await.text.contains("denied"));
}

#[tokio::test]
async fn the_tools_on_offer_do_not_depend_on_the_selection() {
    let mut bench = Bench::new().await;
    bench.client.turn(json!({"text": "without"})).await;
    bench.client.turn(json!({"text": "with", "skillIds": ["notes"]})).await;
    let all = "read_skill read write edit list search shell background web_fetch ask_user todo panel_intent list_applets task";
    assert_eq!(offered(&bench), all.split(' ').collect::<Vec<_>>());
    let requests = bench.app.model.requests();
    assert_eq!(requests[0].body["tools"], requests[1].body["tools"]);
    assert!(requests[0].body["tools"].to_string().contains(bench.app.path("work").to_str().unwrap()));
}
