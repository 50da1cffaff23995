//! SIGKILL amid checkpoints, subagents, background commands and eval runs.
#![cfg(target_os = "linux")]

use fastrand::Rng;
use serde_json::{Value, json};
use skilldock_test_support::Reply;

use super::{SEED, assert_database_is_sound, query, text_of};
use crate::support::{App, PATIENCE};

const KILLS: usize = 8;
const EVAL_RUNS: usize = 120;

/// A chat writes a file, starts a command, and has a subagent write another. An eval's run only answers.
fn worker(body: &Value) -> Reply {
    let messages = body["messages"].as_array().unwrap();
    let asked = messages.iter().rposition(|it| it["role"] == "user").unwrap();
    let (task, step) =
        (messages[asked]["content"].to_string(), messages[asked..].iter().filter(|it| it["role"] == "tool").count());
    let write = |name: &str| Reply::tool_call("shell", json!({"command": format!("echo more >> {name}")}));
    match (task.contains("Work"), task.contains("Help"), step) {
        (true, _, 0) => write("own.txt"),
        (true, _, 1) => {
            Reply::tool_call("shell", json!({"command": "exec flock held.lock sleep 600", "background": true}))
        }
        (true, _, 2) => Reply::tool_call("task", json!({"prompt": "Help"})),
        (_, true, 0) => write("helped.txt"),
        _ => Reply::text("Done"),
    }
}

async fn until(holds: impl AsyncFn() -> bool) {
    let mut looks = tokio::time::interval(std::time::Duration::from_millis(10));
    let wait = async {
        while !holds().await {
            looks.tick().await;
        }
    };
    tokio::time::timeout(PATIENCE, wait).await.unwrap();
}

#[tokio::test]
async fn kills_amid_long_work_leave_no_command_lose_no_run_and_break_no_undo() {
    let (mut app, mut random) = (App::new().await, Rng::with_seed(SEED));
    let cases = vec![json!({"prompt": "Greet", "assertions": [{"type": "contains", "value": "Done"}]}); EVAL_RUNS / 2];
    app.write("skills/notes/evals/evals.json", &json!(cases).to_string());
    app.write("busy/held.lock", "");
    app.model.answer_with(worker);
    app.start().await;
    let session = app.new_session().await;
    app.patch(&session, json!({"workingDir": app.path("busy"), "approvalMode": "sandboxed"})).await;
    let request = json!({"skill": {"scope": {}, "skill": "notes"}, "request": {"runs": 1}});
    let eval = json!({"id": app.ok("POST", "/api/fn/start_eval", request).await});
    let load = async |app: &App| app.ok("POST", "/api/fn/eval", eval.clone()).await;
    let resume = json!({"id": eval["id"], "action": {"resume": null}});
    let lock = std::fs::File::open(app.path("busy/held.lock")).unwrap();

    for kill in 0..KILLS {
        let before = app.events(&session).await.len();
        app.ok("POST", &format!("/api/sessions/{session}/messages"), json!({"text": "Work"})).await;
        let calls = async || app.events(&session).await[before..].iter().filter(|it| it["type"] == "tool_call").count();
        until(async || calls().await > kill % 3).await;
        let requests = app.model.requests().len() + random.usize(0..2);
        app.model.wait_for_requests(requests).await;
        let finished = load(&app).await["runs"].take();
        app.kill().await;
        until(async || lock.try_lock().is_ok()).await;
        lock.unlock().unwrap();

        app.start().await;
        assert_eq!(query(&app, "SELECT id FROM sessions WHERE checkpoint IS NOT NULL").await, [""; 0]);
        let kept = load(&app).await["runs"].take();
        assert!(finished.as_array().unwrap().iter().all(|run| kept.as_array().unwrap().contains(run)));
        app.ok("POST", "/api/fn/act_on_eval", resume.clone()).await;
    }

    until(async || load(&app).await["isRunning"] == false).await;
    let ended = load(&app).await;
    assert_eq!((ended["runs"].as_array().unwrap().len(), &ended["results"][0]["errors"]), (EVAL_RUNS, &json!(0)));
    let texts = || ["busy/own.txt", "busy/helped.txt"].map(|name| std::fs::read_to_string(app.path(name)).ok());
    let before = texts();
    app.ok("POST", &format!("/api/sessions/{session}/messages"), json!({"text": "Work"})).await;
    until(async || app.events(&session).await.last().unwrap()["type"] == "turn_settled").await;
    assert_ne!(texts(), before);
    let started = app.events(&session).await.into_iter().rfind(|it| text_of(&it["type"]) == "turn_started").unwrap();
    app.ok("POST", &format!("/api/sessions/{session}/undo"), json!({"turnSeq": started["seq"]})).await;
    assert_eq!(texts(), before);
    app.kill().await;
    assert_database_is_sound(&app).await;
}
