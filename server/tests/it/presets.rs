//! Presets through REST, new chats and `exec`.

use serde_json::{Value, json};

use crate::support::{App, system_prompt};

fn skill(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: Helps.\n---\n{body}\n")
}

/// `coding` has its own folders, one of them Claude's; `usual` has the standard ones.
async fn two_agents() -> App {
    let mut app = App::new().await;
    app.write("home/.claude/skills/tone/SKILL.md", &skill("tone", "My own tone."));
    let chat = app.config["agents"][0]["chat"].clone();
    app.config["agents"] = json!([
        {"agentId": "coding", "skillsRoots": ["skills", "~/.claude/skills"], "defaultSkillIds": ["notes"], "chat": chat},
        {"agentId": "usual", "chat": chat},
    ]);
    app.start().await;
    app
}

async fn save(app: &App, draft: Value) -> Value {
    app.ok("POST", "/api/presets", draft).await
}

async fn first_attributes(app: &App) -> Value {
    app.ok("POST", "/api/sessions", json!({})).await["attributes"].clone()
}

#[tokio::test]
async fn exec_gets_the_same_copy_with_another_agent_in_a_repository_that_shadows_it() {
    let mut app = two_agents().await;
    let saved = save(&app, json!({"name": "Review", "skillIds": ["lists"], "pinnedSkillIds": ["tone"]})).await;
    assert!(saved["skills"][1]["key"].as_str().unwrap().starts_with("custom:tone:"));
    app.kill().await;
    app.write("clone/.claude/skills/tone/SKILL.md", &skill("tone", "The repository's tone."));
    app.write("clone/.claude/skills/lists/SKILL.md", &skill("lists", "The repository's lists."));

    let paths = ["exec", "--config", "../config.json", "--data-dir", "../data", "--agent", "usual", "--preset"];
    let exec = |name: &str| app.command(&paths).args([name, "hi"]).current_dir(app.path("clone")).output();
    let ran = exec("review").await.unwrap();
    let told = String::from_utf8(ran.stderr).unwrap();
    assert!(ran.status.success(), "{told}");
    let prompt = system_prompt(&app.model.requests()[0]);
    assert!(prompt.contains("My own tone.") && !prompt.contains("clone/.claude") && !prompt.contains("repository's"));
    assert!(told.contains(&format!("{} missing", saved["skills"][0]["key"].as_str().unwrap())), "{told}");

    let unknown = exec("nope").await.unwrap();
    assert_eq!(unknown.status.code(), Some(1));
    assert!(String::from_utf8(unknown.stderr).unwrap().contains("no preset `nope`. The presets are `Review`."));
}

#[tokio::test]
async fn a_default_starts_new_chats_and_follows_a_blank_chats_agent() {
    let app = two_agents().await;
    let draft = json!({"name": "Mine", "pinnedSkillIds": ["tone"], "skillMode": "inline", "agentId": "usual"});
    let keys = json!([save(&app, draft.clone()).await["skills"][0]["key"]]);
    app.ok("POST", "/api/agents/usual/default-preset", json!({"name": "mine"})).await;
    let modes = |chat: Value| json!([chat["selectedSkillIds"], chat["pinnedSkillIds"], chat["skillMode"]]);
    let (configured, preset) = (json!([["notes"], [], "reference"]), json!([keys, keys, "inline"]));

    let session = app.new_session().await;
    assert_eq!(modes(app.patch(&session, json!({"agentId": "usual"})).await), preset);
    assert_eq!(modes(app.patch(&session, json!({"agentId": "coding"})).await), configured);
    app.patch(&session, json!({"addSkillIds": ["tone"]})).await;
    assert_eq!(app.patch(&session, json!({"agentId": "usual"})).await["selectedSkillIds"], json!(["notes", "tone"]));

    app.ok("POST", "/api/agents/coding/default-preset", json!({"name": "Mine"})).await;
    assert!(first_attributes(&app).await["selectedSkillIds"][0].as_str().unwrap().starts_with("custom:tone:"));
    app.ok("POST", "/api/agents/coding/default-preset", json!({"name": null})).await;
    assert_eq!(modes(first_attributes(&app).await), configured);

    assert_eq!(app.call("POST", "/api/presets", draft).await.0, 409);
    let replaced = save(&app, json!({"name": " MINE ", "skillIds": ["lists"], "replace": true})).await;
    assert_eq!((&replaced["name"], &replaced["defaultFor"]), (&json!("MINE"), &json!(["usual"])));
    app.ok("DELETE", "/api/presets/mine", Value::Null).await;
    assert_eq!(app.get("/api/presets").await, json!({"presets": []}));
}

#[tokio::test]
async fn a_detected_agent_can_have_a_default() {
    let mut app = App::new().await;
    app.config = json!({});
    app.write("home/.claude/skills/tone/SKILL.md", &skill("tone", "My own tone."));
    app.start().await;
    let agent = first_attributes(&app).await["agentId"].as_str().unwrap().to_owned();
    let saved = save(&app, json!({"name": "Mine", "skillIds": ["tone"]})).await;
    app.ok("POST", &format!("/api/agents/{agent}/default-preset"), json!({"name": "Mine"})).await;
    assert_eq!(first_attributes(&app).await["selectedSkillIds"], json!([saved["skills"][0]["key"]]));
}

#[tokio::test]
async fn bad_drafts_are_refused_and_a_broken_file_is_never_overwritten() {
    let app = two_agents().await;
    let many: Vec<String> = (0..201).map(|number| number.to_string()).collect();
    for (draft, reason) in [
        (json!({"name": " ", "skillIds": ["lists"]}), "1 to 60 characters"),
        (json!({"name": "..", "skillIds": ["lists"]}), "cannot be"),
        (json!({"name": "a"}), "1 to 200 skills, not 0"),
        (json!({"name": "a", "skillIds": many}), "1 to 200 skills, not 201"),
        (json!({"name": "a", "skillIds": ["lists", "nope"]}), "`nope`"),
    ] {
        let (_, answer) = app.call("POST", "/api/presets", draft).await;
        assert!(answer["error"]["message"].as_str().unwrap().contains(reason), "{answer}");
    }

    let draft = json!({"name": "a/b é", "skillIds": ["lists"]});
    let saved = save(&app, draft.clone()).await;
    app.write("data/presets.json", &format!("\u{feff}{{ // Mine.\r\n\"Presets\": [{saved},],\r\n}}"));
    assert_eq!(app.get("/api/presets").await["presets"], json!([saved]));
    app.ok("DELETE", "/api/presets/a%2Fb%20%C3%A9", Value::Null).await;

    for (broken, reason) in [("{\n\"presets\": [", "presets.json:2"), ("{\"version\": 2}", "a newer Skilldock")] {
        app.write("data/presets.json", broken);
        let (_, answer) = app.call("POST", "/api/presets", draft.clone()).await;
        assert!(answer["error"]["message"].as_str().unwrap().contains(reason), "{answer}");
        assert_eq!(std::fs::read_to_string(app.path("data/presets.json")).unwrap(), broken);
        assert_eq!(first_attributes(&app).await["selectedSkillIds"], json!(["notes"]));
    }
}
