//! Evals, through the page's calls.

use serde_json::{Value, json};
use skilldock_test_support::{PATIENCE, Reply};

use crate::support::App;

const FOLDER: &str = "skills/tested";

fn tested() -> Value {
    json!({"scope": {}, "skill": "tested"})
}

async fn app_with(cases: Value) -> App {
    let mut app = App::new().await;
    app.config["agents"][0]["chat"]["prices"] = json!({"input": 0, "output": 1_000_000});
    app.write_skill("tested", "Greets a sailor.", "Say AHOY.");
    app.write(&format!("{FOLDER}/evals/evals.json"), &json!({"evals": cases}).to_string());
    app.start().await;
    app
}

fn greetings(count: usize) -> Value {
    (0..count)
        .map(|it| json!({"prompt": format!("Greet {it}"), "assertions": [{"type": "contains", "value": "AHOY"}]}))
        .collect()
}

/// Reads the skill if it is offered, and then does as that says.
fn obedient(body: &Value) -> Reply {
    match body.to_string() {
        sent if sent.contains("Say AHOY") => Reply::text("AHOY"),
        sent if sent.contains("- tested:") && !sent.contains("tool_call_id") => {
            Reply::tool_call("read_skill", json!({"id": "tested"}))
        }
        _ => Reply::text("Hello"),
    }
}

async fn call(app: &App, name: &str, body: Value) -> Value {
    app.ok("POST", &format!("/api/fn/{name}"), body).await
}

async fn until(app: &App, id: &Value, holds: impl Fn(&Value) -> bool) -> Value {
    let wait = async {
        loop {
            let eval = call(app, "eval", json!({"id": id})).await;
            if holds(&eval) {
                return eval;
            }
        }
    };
    tokio::time::timeout(PATIENCE, wait).await.unwrap()
}

async fn ended(app: &App, id: &Value) -> Value {
    until(app, id, |eval| eval["isRunning"] == false).await
}

async fn run(app: &App, request: Value) -> Value {
    ended(app, &call(app, "start_eval", json!({"skill": tested(), "request": request})).await).await
}

fn runs(eval: &Value) -> &[Value] {
    eval["runs"].as_array().unwrap()
}

async fn row(app: &App) -> Value {
    call(app, "shelf", json!({"scope": {}, "query": {"text": "tested", "provider": "", "location": "", "state": "", "problems": "", "page": 0}})).await["rows"][0].take()
}

#[tokio::test]
async fn a_skill_that_helps_is_found_to_and_its_runs_stay_out_of_sight() {
    let app = app_with(greetings(6)).await;
    app.model.answer_with(obedient);
    let eval = run(&app, json!({"runs": 1})).await;
    let result = &eval["results"][0];
    assert_eq!(
        [&result["verdict"], &result["difference"], &result["errors"]],
        [&json!("helps"), &json!(1.0), &json!(0)]
    );
    assert_eq!(
        runs(&eval)[..4].iter().map(|it| &it["arm"]).collect::<Vec<_>>(),
        ["with", "without", "without", "with"]
    );
    assert_eq!(
        (app.get("/api/sessions").await, app.get("/api/search?q=Greet").await),
        (json!({"sessions": []}), json!({"hits": []}))
    );
    let listed = row(&app).await;
    assert_eq!(listed["verdict"], json!(["helps", false]));
    assert_eq!(call(&app, "skill_record", json!({"scope": {}, "key": listed["key"], "page": 0})).await["offered"], 0);

    app.write_skill("tested", "Greets a sailor.", "Say nothing.");
    assert_eq!(row(&app).await["verdict"], json!(["helps", true]));
    let again = run(&app, json!({"runs": 1, "earlier": eval["plan"]["digest"]})).await;
    assert_eq!([&again["results"][1]["baseline"], &again["results"][1]["verdict"]], ["earlier", "hurts"]);
    call(&app, "restore_version", json!({"skill": tested(), "digest": eval["plan"]["digest"]})).await;
    let tests = call(&app, "skill_tests", json!({"skill": tested()})).await;
    assert_eq!((&tests["digest"], tests["versions"].as_array().unwrap().len()), (&eval["plan"]["digest"], 2));

    for eval in [eval, again] {
        call(&app, "act_on_eval", json!({"id": eval["id"], "action": "delete"})).await;
    }
    assert_eq!(std::fs::read_dir(app.path("data/scratch")).unwrap().count(), 0);
}

#[tokio::test]
async fn a_run_has_its_files_and_tools_but_not_the_cases_the_network_or_the_other_arms_skill() {
    let checks = json!([
        {"type": "file_contains", "path": "out.txt", "value": "1,2"},
        {"type": "command", "value": "cmp in.csv out.txt"},
        {"type": "tool_used", "value": "Bash"},
        {"type": "valid_json"},
        {"type": "regex", "value": "^SECRET"},
        {"type": "file_exists", "path": "other.txt"},
    ]);
    let app = app_with(json!([{"prompt": "Copy it", "files": ["evals/files/in.csv"], "assertions": checks}])).await;
    app.write(&format!("{FOLDER}/evals/files/in.csv"), "1,2");
    let folder = app.path(FOLDER).display().to_string();
    app.model.answer_with(move |body| match body.to_string().contains("tool_call_id") {
        true => Reply::text("```json\n{}\n```"),
        false => Reply::tool_calls(&[
            (
                "shell",
                json!({"command": format!("cp in.csv out.txt; cat {folder}/SKILL.md {folder}/evals/evals.json")}),
            ),
            ("read", json!({"path": format!("{folder}/evals/evals.json")})),
            ("read_skill", json!({"id": "tested", "file": "evals/evals.json"})),
            ("shell", json!({"command": "true", "access": "full"})),
            ("ask_user", json!({"question": "Well?"})),
        ]),
    });
    let eval = run(&app, json!({"runs": 1})).await;
    for run in runs(&eval) {
        let passed: Vec<&Value> = run["grades"].as_array().unwrap().iter().map(|grade| &grade["passed"]).collect();
        assert_eq!(passed, [true, true, true, true, false, false], "{run}");
        assert!(run["files"][0].as_str().unwrap().ends_with("/out.txt"));
        let seen = json!(app.events(run["sessionId"].as_str().unwrap()).await).to_string();
        assert!(
            !seen.contains("SECRET") && seen.contains("no network") && seen.contains("Nobody can answer"),
            "{seen}"
        );
        assert_eq!(seen.contains("Say AHOY"), run["arm"] == "with", "{seen}");
    }
    assert_eq!(eval["results"][0]["alwaysPassed"].as_array().unwrap().len(), 4);
}

#[tokio::test]
async fn the_judge_is_blind_its_errors_count_apart_and_a_person_can_overrule_it() {
    let app = app_with(json!(
        ["Fine", "Garbled", "Broken"].map(|it| json!({"prompt": it, "assertions": ["It is nautical."]}))
    ))
    .await;
    app.model.answer_with(|body| match body.to_string() {
        sent if sent.contains("Broken") => Reply::status(400, "{}"),
        sent if !sent.contains("You grade") => obedient(body),
        sent if sent.contains("Garbled") => Reply::text("Looks good [to me]."),
        sent => {
            Reply::text(&format!("Here: {}", json!([{"evidence": "Its [first] word.", "pass": sent.contains("AHOY")}])))
        }
    });
    let eval = run(&app, json!({"runs": 1})).await;
    let result = &eval["results"][0];
    assert_eq!(
        (&result["cases"], &result["errors"]),
        (&json!([{"id": "1", "passRate": 1.0, "baselinePassRate": 0.0}]), &json!(4))
    );
    let judged: Vec<String> =
        app.model.requests().iter().map(|it| it.body.to_string()).filter(|it| it.contains("You grade")).collect();
    assert!(
        judged.len() == 4 && judged.iter().all(|sent| !sent.contains("skill") && !sent.contains("\"tools\"")),
        "{judged:?}"
    );

    let overrule = json!({"overrule": {"run": 0, "assertion": 0, "passed": false}});
    call(&app, "act_on_eval", json!({"id": eval["id"], "action": overrule})).await;
    assert_eq!(ended(&app, &eval["id"]).await["results"][0]["difference"], 0.0);
}

#[tokio::test]
async fn finished_runs_outlast_the_cost_limit_a_stop_and_a_restart() {
    let mut app = app_with(greetings(6)).await;
    let eval = run(&app, json!({"runs": 1, "maxCostUsd": 17})).await;
    assert!(
        eval["halt"].as_str().unwrap().contains("cost limit") && eval["costUsd"].as_f64().unwrap() <= 17.0,
        "{eval}"
    );
    let (id, made, resume) = (&eval["id"], runs(&eval).len(), json!({"id": eval["id"], "action": {"resume": null}}));
    assert_eq!((made, &row(&app).await["verdict"]), (3, &Value::Null));

    let holds: Vec<_> = (0..8).map(|_| Reply::held()).map(|(reply, hold)| (app.model.push(reply), hold)).collect();
    call(&app, "act_on_eval", resume.clone()).await;
    app.model.wait_for_requests(made + 4).await;
    call(&app, "act_on_eval", json!({"id": id, "action": "stop"})).await;
    call(&app, "act_on_eval", resume.clone()).await;
    assert_eq!(app.model.wait_for_requests(made + 8).await.len(), made + 8);
    app.stop().await;
    app.start().await;
    drop(holds);

    call(&app, "act_on_eval", resume).await;
    let whole = ended(&app, id).await;
    assert_eq!((&runs(&whole)[..made], runs(&whole).len(), app.model.requests().len()), (runs(&eval), 12, 20));
    assert_eq!(std::fs::read_dir(app.path("data/scratch")).unwrap().count(), 12);
}

#[tokio::test]
async fn triggering_goes_past_other_calls_stops_at_the_first_skill_and_names_the_rival() {
    let mut app = app_with(json!([])).await;
    app.write_skill("hail", "Greets a sailor warmly.", "Wave.");
    let queries =
        json!({"should_trigger": ["Q-hit", "Q-lost", "Q-none"], "should_not_trigger": ["Q-hit too", "Q-none too"]});
    app.write(&format!("{FOLDER}/evals/trigger-eval.json"), &queries.to_string());
    app.stop().await;
    app.start().await;
    app.model.answer_with(|body| match body.to_string() {
        sent if sent.contains("Q-none") => Reply::text("No."),
        sent if !sent.contains("tool_call_id") => Reply::tool_call("list", json!({})),
        sent => Reply::tool_call("read_skill", json!({"id": if sent.contains("Q-hit") { "tested" } else { "hail" }})),
    });
    let result = run(&app, json!({"runs": 1, "triggers": true})).await["triggers"][0].take();
    assert_eq!(["hits", "misses", "falseAlarms", "rightlySilent", "errors"].map(|it| &result[it]), [1, 2, 1, 1, 0]);
    assert_eq!((&result["rivals"], app.model.requests().len()), (&json!([["hail", 1]]), 8));
    assert_eq!(row(&app).await["rivals"], json!(["hail"]));
}

#[tokio::test]
async fn a_turn_becomes_a_case_with_its_attachment_and_a_starters_go_to_the_data_folder() {
    let app = app_with(json!([])).await;
    let mut client = app.chat().await;
    client.turn(json!({"text": "Sum it", "items": [{"type": "file", "name": "a.csv", "text": "1,2"}]})).await;
    let (seq, case) = (
        &client.all("turn_started", "seq")[0],
        json!({"id": "", "prompt": "Sum it", "expected": "", "files": [], "assertions": [{"kind": "contains", "value": "3", "path": "", "status": 0}]}),
    );
    for skill in ["tested", "plain-prose"] {
        let skill = json!({"scope": {}, "skill": skill});
        call(&app, "save_case", json!({"skill": skill, "version": "", "case": case, "turn": [client.session, seq]}))
            .await;
    }
    assert_eq!(std::fs::read_to_string(app.path(&format!("{FOLDER}/evals/files/1/a.csv"))).unwrap(), "1,2");
    let starter = call(&app, "skill_tests", json!({"skill": {"scope": {}, "skill": "plain-prose"}})).await;
    assert!(starter["file"].as_str().unwrap().contains("/data/cases/"));
    assert_eq!(starter["suite"]["cases"][6]["files"], json!(["evals/files/7/a.csv"]));
}
