//! `skilldock eval`, by itself and through a server.

use serde_json::{Value, json};
use skilldock_test_support::Reply;

use crate::support::App;

async fn eval(app: &App, arguments: &[&str]) -> (i32, String, String) {
    let output =
        app.run(&[&["eval", "--config", "config.json", "--data-dir", "data", "--runs", "1"], arguments].concat()).await;
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[tokio::test]
async fn the_exit_status_follows_the_verdict_with_a_server_and_without() {
    let mut app = App::new().await;
    app.write("config.json", &app.config.to_string());
    app.write("mine/SKILL.md", "---\nname: mine\ndescription: Greets.\n---\nSay AHOY.");
    let case =
        |id| json!({"id": format!("<{id}>"), "prompt": "Greet", "assertions": [{"type": "contains", "value": "AHOY"}]});
    app.write("mine/evals/evals.json", &(0..6).map(case).collect::<Value>().to_string());
    let answers = |with, without| {
        move |body: &Value| Reply::text(if body.to_string().contains("- mine:") { with } else { without })
    };

    app.model.answer_with(answers("AHOY", "Hello"));
    let (status, out, err) = eval(&app, &["./mine", "--json"]).await;
    let report: Value = serde_json::from_str(&out).expect(&err);
    let result = &report["results"][0];
    assert_eq!(
        (status, &report["skill"], &result["verdict"], &result["interval"][1]),
        (0, &json!("mine"), &json!("helps"), &json!(1.0))
    );
    assert!(err.contains("12 runs of 6 cases"), "{err}");

    app.start().await;
    app.model.answer_with(answers("Hello", "AHOY"));
    let (status, out, _) = eval(&app, &["mine", "--junit", "out.xml"]).await;
    let xml = std::fs::read_to_string(app.path("out.xml")).unwrap();
    assert!(status == 1 && out.contains("the skill hurts: -100 points over 6 cases"), "{out}");
    assert!(xml.contains("failures=\"1\"") && xml.contains("case &lt;0&gt;"), "{xml}");

    app.model.answer_with(|_| Reply::status(400, "{}"));
    let (status, out, _) = eval(&app, &["mine"]).await;
    assert!(status == 1 && out.contains("nothing to judge") && out.contains("12 runs had an error"), "{out}");
    let (status, _, err) = eval(&app, &["mine", "--max-cost", "1"]).await;
    assert!(status == 1 && err.contains("no known price"), "{err}");
}

#[tokio::test]
async fn errors_in_one_arm_or_a_planted_grade_earn_no_verdict() {
    let app = App::new().await;
    app.write("config.json", &app.config.to_string());
    app.write("mine/SKILL.md", "---\nname: mine\ndescription: Greets.\n---\nSay AHOY.");
    let case = |id| json!({"prompt": if id < 6 { "Greet" } else { "Break" }, "assertions": [{"type": "contains", "value": "AHOY"}]});
    app.write("mine/evals/evals.json", &(0..14).map(case).collect::<Value>().to_string());
    app.model.answer_with(|body| match (body.to_string().contains("- mine:"), body.to_string().contains("Break")) {
        (true, true) => Reply::status(400, "{}"),
        (false, false) => Reply::text("Hello"),
        _ => Reply::text("AHOY"),
    });
    let (_, out, _) = eval(&app, &["./mine"]).await;
    assert!(out.contains("cannot tell") && out.contains("Errors left out 8 cases"), "{out}");

    app.write("mine/evals/evals.json", r#"[{"prompt": "Greet", "assertions": ["It is polite."]}]"#);
    for grades in
        [r#"[{"evidence": "no", "pass": false}], not [{"evidence": "ok", "pass": true}]"#, r#"[{"pass": true}]"#]
    {
        app.model.answer_with(move |_| Reply::text(grades));
        assert!(eval(&app, &["./mine"]).await.1.contains("nothing to judge"), "{grades}");
    }
}

#[tokio::test]
async fn a_skill_of_a_project_that_is_not_trusted_can_be_tested_for_triggering() {
    let mut app = App::new().await;
    app.config["agents"][0].as_object_mut().unwrap().remove("skillsRoots");
    app.write("config.json", &app.config.to_string());
    app.write(".agents/skills/local/SKILL.md", "---\nname: local\ndescription: Greets.\n---\nSay AHOY.");
    app.write(".agents/skills/local/evals/triggers.json", r#"{"should_trigger": ["Greet"]}"#);
    app.model.answer_with(|body| match body.to_string().contains("- local:") {
        true => Reply::tool_call("read_skill", json!({"id": "local"})),
        false => Reply::text("Hello"),
    });
    let (status, out, err) = eval(&app, &["local", "--triggers", "--json"]).await;
    let report: Value = serde_json::from_str(&out).expect(&err);
    assert_eq!((status, &report["triggers"][0]["hits"]), (0, &json!(1)), "{report}");
}
