//! Scheduled jobs, through the page's server functions.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};
use skilldock_test_support::Reply;

use crate::support::{App, PATIENCE, system_prompt};

fn draft(app: &App, seconds: u64) -> Value {
    app.write("project/README.md", "A project.");
    json!({
        "name": "Daily  report",
        "prompt": "Write the report.",
        "agentId": "coding",
        "skillIds": ["lists"],
        "skillMode": "inline",
        "workingDir": app.path("project"),
        "schedule": {"interval": {"seconds": seconds}},
    })
}

async fn act(app: &App, action: Value) {
    app.ok("POST", "/api/fn/act_on_job", json!({"action": action})).await;
}

async fn refusal(app: &App, action: Value) -> String {
    let (status, body) = app.call("POST", "/api/fn/act_on_job", json!({"action": action})).await;
    assert_ne!(status, 200);
    body["error"]["message"].as_str().unwrap().to_owned()
}

async fn job(app: &App, id: i64) -> Value {
    let jobs = app.ok("POST", "/api/fn/jobs", json!({"history_of": id})).await;
    jobs.as_array().unwrap().iter().find(|job| job["id"] == id).cloned().unwrap_or_default()
}

async fn job_when(app: &App, id: i64, test: impl Fn(&Value) -> bool) -> Value {
    let mut looks = tokio::time::interval(Duration::from_millis(20));
    let found = async {
        loop {
            looks.tick().await;
            let job = job(app, id).await;
            if test(&job) {
                return job;
            }
        }
    };
    tokio::time::timeout(PATIENCE, found).await.unwrap()
}

/// Runs job 1 and gives the run once it has ended.
async fn run_now(app: &App) -> Value {
    act(app, json!({"runNow": 1})).await;
    job_when(app, 1, |job| job["runs"][0]["state"] != "running").await["runs"][0].take()
}

fn run_count(job: &Value) -> usize {
    job["runs"].as_array().unwrap().len()
}

fn chat_route(run: &Value) -> String {
    format!("/api/sessions/{}", run["sessionId"].as_str().unwrap())
}

fn now_ms() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as i64
}

#[tokio::test]
async fn a_waiting_run_holds_back_the_next_and_a_crash_interrupts_it() {
    let mut app = App::started().await;
    app.model.push(Reply::tool_call("shell", json!({"command": "touch report"})));
    act(&app, json!({"create": draft(&app, 5)})).await;
    let waiting = job_when(&app, 1, |job| job["runs"][0]["state"] == "waiting").await;
    assert_eq!(waiting["runs"][0]["manual"], false);
    assert!(system_prompt(&app.model.requests()[0]).contains("Number every item."));
    let attributes = &app.get(&chat_route(&waiting["runs"][0])).await["attributes"];
    assert_eq!(
        (&attributes["title"], &attributes["workingDir"]),
        (&json!("Daily report"), &json!(app.path("project")))
    );
    assert!(refusal(&app, json!({"runNow": 1})).await.contains("has not ended"));
    assert_eq!(run_count(&job_when(&app, 1, |job| job["overdue"] == true).await), 1);

    app.kill().await;
    let (reply, hold) = Reply::held();
    app.model.push(reply);
    app.start().await;
    app.model.wait_for_requests(2).await;
    act(&app, json!({"pause": 1})).await;
    hold.text("Done.");
    hold.finish();
    let done = job_when(&app, 1, |job| job["runs"][0]["state"] == "completed").await;
    assert_eq!((run_count(&done), &done["nextRunAt"]), (2, &Value::Null));
    assert_eq!(done["runs"][1]["state"], json!({"interrupted": "Skilldock stopped during this run."}));
    assert!(!app.path("project/report").exists());

    let before = now_ms();
    act(&app, json!({"resume": 1})).await;
    assert!(job(&app, 1).await["nextRunAt"].as_i64().unwrap() >= before + 5000);
}

#[tokio::test]
async fn a_run_that_is_cut_off_is_interrupted_and_not_repeated() {
    let mut app = App::started().await;
    let [(first, _first_hold), (second, _second_hold)] = [Reply::held(), Reply::held()];
    app.model.push(first);
    app.model.push(second);
    act(&app, json!({"create": draft(&app, 3600)})).await;
    let next_run_at = job(&app, 1).await["nextRunAt"].take();
    act(&app, json!({"runNow": 1})).await;
    app.model.wait_for_requests(1).await;
    assert!(app.terminate().await.success());
    app.start().await;
    let stopped = job(&app, 1).await;
    assert_eq!((run_count(&stopped), &stopped["nextRunAt"]), (1, &next_run_at));
    assert_eq!(stopped["runs"][0]["state"], json!({"interrupted": "Skilldock stopped during this run."}));

    act(&app, json!({"runNow": 1})).await;
    app.model.wait_for_requests(2).await;
    app.call("DELETE", &chat_route(&job(&app, 1).await["runs"][0]), Value::Null).await;
    let run = &job_when(&app, 1, |job| job["runs"][0]["state"] != "running").await["runs"][0];
    assert_eq!(run["state"], json!({"interrupted": "Its chat was deleted during the run."}));
    assert_eq!(run["sessionDeleted"], true);
}

#[tokio::test]
async fn a_failed_run_names_its_cause_and_the_history_is_bounded() {
    let mut app = App::started().await;
    let fails_with =
        |run: Value, cause: &str| assert!(run["state"]["failed"].as_str().unwrap().contains(cause), "{run}");
    act(&app, json!({"create": draft(&app, 3600)})).await;
    app.model.push(Reply::status(400, json!({"error": {"message": "No such model."}})));
    fails_with(run_now(&app).await, "No such model.");

    app.kill().await;
    std::fs::remove_dir_all(app.path("skills/personal")).unwrap();
    app.start().await;
    fails_with(run_now(&app).await, "`lists`");
    std::fs::remove_dir_all(app.path("project")).unwrap();
    fails_with(run_now(&app).await, "There is no folder");

    app.kill().await;
    app.config["agents"][0]["agentId"] = json!("other");
    app.start().await;
    for _ in 0..48 {
        fails_with(run_now(&app).await, "coding");
    }
    let job = job(&app, 1).await;
    assert_eq!(run_count(&job), 50);
    fails_with(job["runs"][49].clone(), "`lists`");
    assert_eq!(app.get("/api/sessions").await["sessions"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn edits_are_checked_and_move_the_next_run_only_with_the_schedule() {
    let app = App::started().await;
    let with = |field: &str, value: Value| {
        let mut draft = draft(&app, 3600);
        draft[field] = value;
        draft
    };
    for (field, value, cause) in [
        ("name", json!(" "), "name"),
        ("prompt", json!("\n"), "needs a prompt"),
        ("prompt", json!("x".repeat(32 * 1024 + 1)), "limit"),
        ("agentId", json!("nobody"), "nobody"),
        ("skillIds", json!(["lists", "nothing"]), "`nothing`"),
        ("workingDir", json!(app.path("nowhere")), "nowhere"),
        ("schedule", json!({"cron": {"expression": "0 0 31 4 *", "timeZone": "UTC"}}), "never comes"),
    ] {
        let message = refusal(&app, json!({"create": with(field, value)})).await;
        assert!(message.contains(cause), "{message}");
    }

    act(&app, json!({"create": draft(&app, 3600)})).await;
    let first = job(&app, 1).await["nextRunAt"].as_i64().unwrap();
    act(&app, json!({"edit": [1, with("name", json!("Renamed"))]})).await;
    let renamed = job(&app, 1).await;
    assert_eq!((&renamed["draft"]["name"], &renamed["nextRunAt"]), (&json!("Renamed"), &json!(first)));
    act(&app, json!({"edit": [1, draft(&app, 7200)]})).await;
    assert!(job(&app, 1).await["nextRunAt"].as_i64().unwrap() >= first + 3_600_000);
    act(&app, json!({"pause": 1})).await;
    act(&app, json!({"edit": [1, draft(&app, 60)]})).await;
    assert_eq!(job(&app, 1).await["nextRunAt"], Value::Null);
    act(&app, json!({"delete": 1})).await;
    assert_eq!(refusal(&app, json!({"edit": [1, draft(&app, 60)]})).await, "This job has been deleted.");
}
