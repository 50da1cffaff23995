//! What the tools need a whole server for: grants, its secrets, and its end. `crates/tools` tests the rest.
#![cfg(unix)]

mod approvals;
mod shell;

use serde_json::{Value, json};
use skilldock_test_support::Reply;

use crate::support::{App, Client};

/// A chat whose project folder is `work`, beside the config and the data.
struct Bench {
    app: App,
    client: Client,
}

/// How a call went.
#[derive(Debug)]
struct Called {
    ok: bool,
    text: String,
    diff: Value,
    /// Null if nobody was asked.
    asked: Value,
    receipt: Value,
}

impl Bench {
    async fn new() -> Self {
        Self::with(|_| {}).await
    }

    async fn with(prepare: impl FnOnce(&mut App)) -> Self {
        let mut app = App::new().await;
        app.write("work/hello.txt", "one\ntwo\nthree\n");
        app.config["agents"][0]["workingDir"] = json!("work");
        prepare(&mut app);
        app.start().await;
        Self { client: app.chat().await, app }
    }

    async fn begin(&mut self, name: &str, arguments: Value) {
        self.app.model.push(Reply::tool_call(name, arguments));
        self.client.say("go").await;
    }

    async fn answer(&mut self, request: &Value, decision: &str) {
        self.client.send("approval_response", json!({"callId": request["callId"], "decision": decision})).await;
    }

    /// Follows the turn to its end, and gives `decision` if asked.
    async fn finish(&mut self, decision: &str) -> Called {
        let (mut asked, mut result) = (Value::Null, Value::Null);
        loop {
            let frame = self.client.next().await;
            match frame["type"].as_str().unwrap() {
                "approval_request" => {
                    self.answer(&frame, decision).await;
                    asked = frame;
                }
                "tool_result" => result = frame,
                "error" => panic!("{frame}"),
                "turn_settled" => {
                    let (ok, text) = (result["ok"] == true, result["result"].as_str().unwrap().to_owned());
                    return Called { ok, text, diff: result["diff"].clone(), asked, receipt: frame["receipt"].clone() };
                }
                _ => {}
            }
        }
    }

    async fn decide(&mut self, name: &str, arguments: Value, decision: &str) -> Called {
        self.begin(name, arguments).await;
        self.finish(decision).await
    }

    async fn call(&mut self, name: &str, arguments: Value) -> Called {
        self.decide(name, arguments, "once").await
    }

    /// Asserts that a call fails for `reason` before anyone is asked.
    async fn refused(&mut self, name: &str, arguments: Value, reason: &str) {
        let called = self.call(name, arguments.clone()).await;
        assert!(!called.ok && called.asked.is_null() && called.text.contains(reason), "{name} {arguments}: {called:?}");
    }

    async fn select(&self, skill: &str) {
        self.app.patch(&self.client.session, json!({"addSkillIds": [skill], "skillMode": "reference"})).await;
    }

    fn file(&self, relative: &str) -> String {
        std::fs::read_to_string(self.app.path(relative)).unwrap()
    }

    fn link(&self, relative: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.app.path(relative)).unwrap();
    }

    fn make_pipe(&self, relative: &str) {
        assert!(std::process::Command::new("mkfifo").arg(self.app.path(relative)).status().unwrap().success());
    }
}

#[tokio::test]
async fn tools_reach_the_chats_scratch_folder_and_skills_but_not_the_config_or_other_data() {
    let mut bench = Bench::with(|app| app.config["agents"][0]["workingDir"] = json!(".")).await;
    for path in ["config.json", "data/lock", "data/scratch/other/note.txt"] {
        bench.refused("read", json!({"path": path}), "Skilldock's own config or data").await;
    }
    let own = format!("data/scratch/{}/note.txt", bench.client.session);
    assert!(bench.call("write", json!({"path": own, "content": "mine"})).await.ok);

    let mut bench = Bench::new().await;
    let skill = json!({"path": "../skills/notes/SKILL.md"});
    bench.refused("read", skill.clone(), "outside the project folder").await;
    bench.select("notes").await;
    assert_eq!(bench.call("read", skill).await.receipt["skills"][0]["use"], "read");
}
