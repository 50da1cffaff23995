use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use skilldock_test_support::{Reply, ScriptedModel};

use crate::support::{App, system_prompt};

async fn agents(app: &App) -> Vec<Value> {
    let listed = app.get("/api/agents").await;
    listed["agents"].as_array().unwrap().iter().map(|agent| json!([agent["agentId"], agent["provider"]])).collect()
}

fn draft(id: &str, address: &str, key: Value) -> Value {
    let connection = json!({"provider": "openai-compatible", "baseUrl": address, "apiKeyEnv": "", "hasStoredKey": false, "models": []});
    let agent = json!({"agentId": id, "displayName": "My Model", "systemPrompt": "", "workingDir": "", "connection": connection});
    json!({"draft": {"agent": agent, "key": key, "makeDefault": true}})
}

#[tokio::test]
async fn with_no_agents_they_come_from_keys_then_local_servers_then_the_built_in_model() {
    let mut app = App::new().await;
    let (ollama, other) = (ScriptedModel::start().await, ScriptedModel::start().await);
    ollama.serve("/api/tags", 200, json!({"models": [{"name": "tiny:latest", "digest": "ab12"}]}));
    other.serve("/v1/models", 200, "<html>Not a model server</html>");
    let probes = [&ollama, &other].map(|server| server.base_url().replace("/v1", "")).join(",");
    app.config = json!({"agents": []});
    app.env.extend([
        ("SKILLDOCK_PROBE_URLS", probes),
        ("OPENAI_API_KEY", "sk-found".into()),
        ("OPENAI_BASE_URL", app.model.base_url()),
    ]);
    // It stands for a server without the Responses API.
    app.model.push(Reply::status(404, ""));
    app.write("home/.claude/skills/mine/SKILL.md", "---\nname: mine\ndescription: Is mine.\n---\n");
    app.start().await;
    assert_eq!(
        agents(&app).await,
        [json!(["openai", "openai"]), json!(["ollama", "ollama"]), json!(["builtin", "builtin"])]
    );

    let settled = app.chat().await.turn(json!({"text": "hi", "skillIds": ["mine", "commit-message"]})).await;
    assert_eq!(settled["status"], "completed");
    let request = &app.model.requests()[1];
    assert_eq!(
        (&request.body["model"], request.headers["authorization"].to_str().unwrap()),
        (&json!("test-model"), "Bearer sk-found")
    );
    assert!(system_prompt(request).contains("- commit-message:") && system_prompt(request).contains("- mine:"));
}

#[tokio::test]
async fn a_session_can_be_made_before_any_download_and_its_turn_says_what_to_do() {
    let mut app = App::new().await;
    app.config = json!({"agents": [{"agentId": "only-an-id"}]});
    app.start().await;
    let mut client = app.chat().await;
    assert_eq!(client.turn(json!({"text": "hi"})).await["status"], "error");
    assert!(client.all("error", "message")[0].as_str().unwrap().contains("not downloaded"));
    assert!(!app.path("data/models").exists());
}

#[tokio::test]
async fn a_hand_edit_applies_and_a_broken_one_keeps_the_last_good_config() {
    let mut app = App::started().await;
    let mut client = app.chat().await;
    client.send("watch", json!({})).await;
    app.write("others/extra/SKILL.md", "---\nname: extra\ndescription: Is extra.\n---\n");
    app.config["agents"][0]["skillsRoots"] = json!(["others"]);
    app.config["agents"][0]["systemPrompt"] = json!("Be brief.");
    app.write("config.json", &app.config.to_string());
    client.until("skills_changed").await;

    app.write("config.json", "{\n\"agents\": 7}");
    while !app.ok("POST", "/api/fn/overview", json!({})).await["configProblem"]
        .to_string()
        .contains("config.json:2: agents")
    {
        client.until("agents_changed").await;
    }
    assert_eq!(client.turn(json!({"text": "hi", "skillIds": ["extra"]})).await["status"], "completed");
    assert!(system_prompt(&app.model.requests()[0]).starts_with("Be brief."));
    let (_, refusal) =
        app.call("POST", "/api/fn/save_agent", draft("", &app.model.base_url(), json!({"set": "sk-typed"}))).await;
    assert!(refusal.to_string().contains("config.json:2: agents"), "{refusal}");
    assert_eq!(std::fs::read_dir(app.path("data/keys")).unwrap().count(), 0);
}

#[tokio::test]
async fn a_typed_key_lives_in_a_private_file_for_as_long_as_its_agent() {
    let mut app = App::new().await;
    app.config = json!({"later": true});
    app.start().await;
    let address = app.model.base_url();
    let key_files =
        || std::fs::read_dir(app.path("data/keys")).unwrap().map(|file| file.unwrap().path()).collect::<Vec<_>>();
    assert_eq!(app.ok("POST", "/api/fn/save_agent", draft("", &address, json!({"set": "sk-first"}))).await, "my-model");
    app.ok("POST", "/api/fn/save_agent", draft("my-model", &address, json!({"set": " sk-second\n"}))).await;
    app.ok("POST", "/api/fn/save_agent", draft("my-model", &address, json!("keep"))).await;
    assert_eq!(agents(&app).await, [json!(["my-model", "openai-compatible"]), json!(["builtin", "builtin"])]);
    assert_eq!(
        key_files().iter().map(|file| file.metadata().unwrap().permissions().mode() & 0o777).collect::<Vec<_>>(),
        [0o600]
    );
    let config = std::fs::read_to_string(app.path("config.json")).unwrap();
    assert!(config.contains("later") && !config.contains("sk-"), "{config}");

    app.chat().await.turn(json!({"text": "hi"})).await;
    assert_eq!(app.model.requests()[0].headers["authorization"], "Bearer sk-second");
    app.ok("POST", "/api/fn/remove_agent", json!({"agent_id": "my-model"})).await;
    assert!(key_files().is_empty());
}
