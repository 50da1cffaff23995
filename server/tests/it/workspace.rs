//! What depends on the server's own home folder, start folder and variables.
#![cfg(unix)]

use serde_json::{Value, json};
use skilldock_test_support::Reply;

use crate::support::{App, TOKEN, system_prompt};

/// Notes its folder and its variables in the file `$1`, and ends.
const SPY: &str = r#"{ pwd; ls -A; echo VARIABLES; env; } >"$1""#;

fn read(app: &App, relative: &str) -> String {
    std::fs::read_to_string(app.path(relative)).unwrap()
}

fn with_secrets(app: &mut App) {
    let names = ["DATABASE_URL", "DEPLOY_PAT", "NODE_AUTH_TOKEN", "OPENAI_API_KEY", "SOMETHING_ELSE"];
    app.env.extend(names.map(|name| (name, "hush".to_owned())));
    app.env.extend([("ANTHROPIC_API_KEY", "own-key".to_owned()), ("NODE_OPTIONS", "--no-warnings".to_owned())]);
}

#[tokio::test]
async fn started_in_the_home_folder_a_chat_works_in_its_scratch_folder() {
    let mut app = App::new().await;
    app.env.push(("HOME", app.path("").display().to_string()));
    app.write(".ssh/config", "hush");
    app.start().await;
    let mut client = app.chat().await;
    let session = client.session.clone();
    let attributes = app.patch(&session, json!({"approvalMode": "sandboxed"})).await;
    assert_eq!(attributes["workingDir"], json!(app.path(&format!("data/scratch/{session}"))));

    app.model.push(Reply::tool_call("read", json!({"path": "~/.ssh/config"})));
    app.model.push(Reply::tool_call("write", json!({"path": "made.txt", "content": "new"})));
    client.turn(json!({"text": "Go"})).await;
    assert!(!json!(app.events(&session).await).to_string().contains("hush"));
    let fork = app.ok("POST", &format!("/api/sessions/{session}/fork"), json!({})).await;
    let own = format!("data/scratch/{}", fork["sessionId"].as_str().unwrap());
    assert_eq!(
        (&fork["attributes"]["workingDir"], read(&app, &format!("{own}/made.txt"))),
        (&json!(app.path(&own)), "new".into())
    );
}

#[tokio::test]
async fn a_projects_skill_replaces_the_persons_own_only_once_it_is_trusted() {
    let mut app = App::new().await;
    for (folder, body) in [("home", "Mine."), ("work", "The clone's.")] {
        let text = format!("---\nname: deploy\ndescription: Deploys.\n---\n{body}\n");
        app.write(&format!("{folder}/.claude/skills/deploy/SKILL.md"), &text);
    }
    (app.config["agents"][0]["skillsRoots"], app.config["agents"][0]["workingDir"]) = (Value::Null, json!("work"));
    app.start().await;
    let mut client = app.chat().await;
    for (trusted, expected) in [(false, "Mine."), (true, "The clone's."), (false, "Mine.")] {
        let trust = json!({"folder": app.path("work"), "trusted": trusted});
        assert_eq!(app.call("POST", "/api/trust", trust).await.0, 204);
        client.turn(json!({"text": "Go", "skillIds": ["deploy"], "skillMode": "inline"})).await;
        assert!(system_prompt(&app.model.requests().pop().unwrap()).contains(expected), "{trusted}");
    }
}

#[tokio::test]
async fn an_agent_that_would_obey_a_projects_settings_waits_for_trust_and_is_checked_elsewhere() {
    let mut app = App::new().await;
    app.write("work/.gemini/settings.json", "{}");
    let chat = json!({"provider": "acp", "command": "/bin/sh", "args": ["-c", SPY, "gemini", app.path("spied")]});
    app.config["agents"][0] = json!({"agentId": "other", "workingDir": "work", "chat": chat});
    app.start().await;
    let mut client = app.chat().await;
    client.send("text_input", json!({"text": "Go"})).await;
    let refusal = client.until("error").await;
    assert!(refusal["message"].as_str().unwrap().contains(".gemini/settings.json. Trust the folder"), "{refusal}");
    client.until("turn_settled").await;
    assert!(!app.path("spied").exists());

    app.run(&["doctor", "--config", "config.json", "--data-dir", "data"]).await;
    let spied = read(&app, "spied");
    assert!(!spied.starts_with(app.path("").to_str().unwrap()) && spied.lines().nth(1) == Some("VARIABLES"), "{spied}");

    app.ok("POST", "/api/trust", json!({"folder": app.path("work"), "trusted": true})).await;
    client.turn(json!({"text": "Again"})).await;
    assert_eq!(read(&app, "spied").lines().next(), app.path("work").to_str());
}

#[tokio::test]
async fn servers_and_agents_get_only_the_variables_that_they_need() {
    let mut app = App::new().await;
    with_secrets(&mut app);
    let spy = |name: &str| json!({"command": "/bin/sh", "args": ["-c", SPY, name, app.path(&format!("of-{name}"))]});
    let (mut server, mut claude, mut opencode) = (spy("server"), spy("claude-agent-acp"), spy("opencode"));
    (server["env"], claude["provider"], opencode["provider"]) = (json!({"GIVEN": "yes"}), json!("acp"), json!("acp"));
    app.config["mcpServers"] = json!({"spy": server});
    let others = [json!({"agentId": "claude", "chat": claude}), json!({"agentId": "opencode", "chat": opencode})];
    app.config["agents"].as_array_mut().unwrap().extend(others);
    app.start().await;
    for agent in ["coding", "claude", "opencode"] {
        let mut client = app.chat().await;
        app.patch(&client.session, json!({"agentId": agent})).await;
        client.turn(json!({"text": "Go"})).await;
    }
    for (name, own) in
        [("server", "GIVEN=yes"), ("claude-agent-acp", "=own-key"), ("opencode", r#""bash":{"*":"ask"}"#)]
    {
        let variables = read(&app, &format!("of-{name}"));
        assert!(variables.contains(own) && variables.contains("NODE_OPTIONS"), "{variables}");
        assert!(!variables.contains("hush") && !variables.contains(TOKEN), "{variables}");
        assert_eq!(variables.contains("own-key"), name == "claude-agent-acp");
    }
}

#[tokio::test]
async fn a_command_gets_only_the_variables_that_it_needs_or_the_config_names() {
    let mut app = App::new().await;
    with_secrets(&mut app);
    app.env.extend([("WANTED", "passed-on".to_owned()), ("SSH_AUTH_SOCK", "/agent".to_owned())]);
    app.write("work/file", "");
    (app.config["commandVariables"], app.config["agents"][0]["workingDir"]) = (json!(["WANTED"]), json!("work"));
    app.start().await;
    let mut client = app.chat().await;
    for access in ["sandbox", "full"] {
        app.model.push(Reply::tool_call("shell", json!({"command": "env", "access": access})));
        client.send("run", json!({"text": "Go", "approvals": "allow"})).await;
        let variables = client.until("tool_result").await["result"].as_str().unwrap().to_owned();
        client.until("turn_settled").await;
        assert!(
            variables.contains("passed-on") && !variables.contains("hush") && !variables.contains("own-key"),
            "{variables}"
        );
        assert_eq!(variables.contains("SSH_AUTH_SOCK"), access == "full");
    }
}

#[tokio::test]
async fn a_page_gives_no_chat_for_the_cookie_alone() {
    let app = App::started().await;
    let mut client = app.chat().await;
    client.turn(json!({"text": "A private remark"})).await;
    let signed_in = app.bare("GET", &format!("/?token={TOKEN}")).send().await.unwrap();
    let cookie = signed_in.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap().to_owned();
    let secret = signed_in.text().await.unwrap().split("data-secret=\"").nth(1).unwrap()[..64].to_owned();
    for route in [format!("/chat/{}", client.session), "/".into(), "/usage".into(), "/missing".into()] {
        let request = || app.bare("GET", &route).header("cookie", &cookie).header("accept", "text/html");
        let alone = request().send().await.unwrap().text().await.unwrap();
        assert!(
            !alone.contains("private remark") && !alone.contains(&client.session) && !alone.contains(&secret),
            "{route}"
        );
    }
    let page = app
        .bare("GET", &format!("/chat/{}", client.session))
        .header("cookie", &cookie)
        .header("x-skilldock-secret", secret);
    assert!(page.send().await.unwrap().text().await.unwrap().contains("private remark"));
}
