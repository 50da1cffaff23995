use serde_json::json;
use skilldock_test_support::ScriptedModel;

use crate::support::App;

async fn doctor(app: &App, data_dir: &str) -> (Option<i32>, String) {
    app.write("config.json", &format!("{:#}", app.config));
    let output = app.run(&["doctor", "--config", "config.json", "--data-dir", data_dir, "--port", "0"]).await;
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

#[tokio::test]
async fn a_sound_set_up_is_reported_and_nothing_is_made() {
    let app = App::new().await;
    let (status, report) = doctor(&app, "data").await;
    assert_eq!(status, Some(0), "{report}");
    for line in [
        format!("config {}", app.path("config.json").display()),
        format!("data {}", app.path("data").display()),
        format!("{}: 2 skills", app.path("skills").display()),
        "coding: 1 model; the default is test-model".into(),
    ] {
        assert!(report.contains(&line), "{line} is not in {report}");
    }
    assert!(!app.path("data").exists() && !report.contains('\u{1b}'));
}

#[tokio::test]
async fn every_fault_has_a_next_step() {
    let mut app = App::new().await;
    let (refusing, elsewhere) = (ScriptedModel::start().await, ScriptedModel::start().await);
    refusing.serve("/v1/models", 401, json!({"error": {"message": "Bad key"}}));
    elsewhere.serve("/v1/models", 404, "Not found");
    app.write("skills/broken/SKILL.md", "---\nname: broken\n");
    app.config = json!({"agents": [
        {"agentId": "key", "skillsRoots": ["skills", "gone"], "chat": {"baseUrl": refusing.base_url()}},
        {"agentId": "address", "skillsRoots": [], "chat": {"baseUrl": elsewhere.base_url()}},
    ]});
    let (status, report) = doctor(&app, "config.json/data").await;
    assert_eq!(status, Some(1));
    assert_eq!((report.matches("  error ").count(), report.matches("Next: ").count()), (5, 5), "{report}");
    for cause in
        ["cannot be written", "broken/SKILL.md", "Make the folder", "The key is at fault", "The address is at fault"]
    {
        assert!(report.contains(cause), "{cause} is not in {report}");
    }
}

#[tokio::test]
async fn completions_name_the_commands() {
    let app = App::new().await;
    for shell in ["bash", "zsh", "fish"] {
        let script = String::from_utf8(app.run(&["completions", shell]).await.stdout).unwrap();
        assert!(script.contains("doctor") && script.contains("data-dir"), "{shell}");
    }
}
