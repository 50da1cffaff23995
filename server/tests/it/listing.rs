//! `POST /api/skills/list`.

use serde_json::{Value, json};

use crate::support::App;

const ROUTE: &str = "/api/skills/list";

fn write_skill(app: &App, root: &str, name: &str) {
    app.write(&format!("{root}/{name}/SKILL.md"), &format!("---\nname: {name}\ndescription: Helps.\n---\nBody\n"));
}

fn scopes(entry: &Value) -> Vec<String> {
    let word = |value: &Value| value.as_str().unwrap().to_owned();
    entry["skills"].as_array().unwrap().iter().map(|skill| word(&skill["id"]) + " " + &word(&skill["scope"])).collect()
}

#[tokio::test]
async fn each_folder_gets_its_own_skills_and_errors() {
    let app = App::started().await;
    write_skill(&app, "home/.agents/skills", "mine");
    write_skill(&app, "one/.claude/skills", "first");
    write_skill(&app, "two/.codex/skills", "second");
    app.write("two/.codex/skills/broken/SKILL.md", "");
    let cwds = ["one", "two", "gone"].map(|folder| app.path(folder));
    let data = app.ok("POST", ROUTE, json!({"cwds": cwds, "forceReload": true})).await["data"].clone();

    assert_eq!(scopes(&data[0]), ["first repo", "mine user"]);
    assert_eq!((&data[0]["cwd"], &data[0]["errors"]), (&json!(cwds[0]), &json!([])));
    assert_eq!(data[0]["skills"][0]["skillPath"], json!(app.path("one/.claude/skills/first/SKILL.md")));
    assert_eq!(scopes(&data[1]), ["mine user", "second repo"]);
    assert_eq!(data[1]["errors"][0]["path"], json!(app.path("two/.codex/skills/broken/SKILL.md")));
    assert_eq!((&data[2]["skills"], &data[2]["errors"][0]["path"]), (&json!([]), &json!(cwds[2])));
}

#[tokio::test]
async fn no_folder_means_the_servers_and_a_new_skill_is_seen_at_once() {
    let app = App::started().await;
    let before = app.ok("POST", ROUTE, json!({"cwds": []})).await;
    assert_eq!(std::path::Path::new(before["data"][0]["cwd"].as_str().unwrap()), app.path(""));
    assert!(scopes(&before["data"][0]).is_empty());
    write_skill(&app, ".agents/skills", "fresh");
    assert_eq!(scopes(&app.ok("POST", ROUTE, json!({})).await["data"][0]), ["fresh repo"]);

    assert_eq!(app.call("POST", ROUTE, json!({"cwds": vec!["."; 101]})).await.0, 413);
    assert_eq!(app.call("POST", ROUTE, json!({"cwds": "."})).await.0, 400);
    assert_eq!(app.bare("POST", ROUTE).send().await.unwrap().status(), 401);
}
