use serde_json::json;
use skilldock_test_support::Reply;

use crate::support::{App, Client, system_prompt};

#[tokio::test]
async fn a_selection_reaches_other_clients_and_edits_at_once_keep_both() {
    let app = App::started().await;
    let mut client = app.chat().await;
    let session = client.session.clone();
    tokio::join!(
        app.patch(&session, json!({"addSkillIds": ["lists"]})),
        app.patch(&session, json!({"addSkillIds": ["notes"]}))
    );
    client.until("session_updated").await;
    let mut selected =
        client.until("session_updated").await["attributes"]["selectedSkillIds"].as_array().unwrap().clone();
    selected.sort_by_key(ToString::to_string);
    assert_eq!(selected, ["lists", "notes"]);
    assert_eq!(app.chat().await.ready["selectedSkillIds"], json!([]));
}

#[tokio::test]
async fn skills_sent_with_a_message_apply_to_it_and_stay() {
    let app = App::started().await;
    let mut client = app.chat().await;
    client.turn(json!({"text": "none"})).await;
    client.turn(json!({"text": "one", "skillIds": ["lists"]})).await;
    let settled = client.turn(json!({"text": "inline", "skillMode": "inline"})).await;
    let prompts: Vec<String> = app.model.requests().iter().map(system_prompt).collect();
    let path = app.path("skills/personal/lists/SKILL.md");
    assert!(!prompts[0].contains("Available skills"));
    assert!(prompts[1].contains(&format!(
        "Available skills:\n\nRead the SKILL.md file for instructions on how to use each skill.\n- lists: Keeps lists. (SKILL: {})",
        path.display()
    )));
    assert!(
        prompts[2].contains(&format!("<skill name=\"lists\">\n{}</skill>", std::fs::read_to_string(path).unwrap()))
    );
    assert!(prompts.iter().all(|prompt| !prompt.contains("notes")));
    assert_eq!(settled["receipt"]["skills"][0]["use"], "inlined");
    let requests = app.model.requests();
    assert!(requests.iter().all(|request| request.body["tools"] == requests[0].body["tools"]));
}

#[tokio::test]
async fn an_unknown_skill_is_named_and_nothing_changes() {
    let app = App::started().await;
    let mut client = app.chat().await;
    client.send("text_input", json!({"text": "hi", "skillIds": ["lists", "nope"], "skillMode": "inline"})).await;
    let error = client.until("error").await;
    assert_eq!((&error["code"], &error["message"]), (&json!("unknown_skill"), &json!("Unknown skill: `nope`.")));
    let session = app.get(&format!("/api/sessions/{}", client.session)).await;
    assert_eq!((&session["lastSeq"], &session["revision"]), (&json!(0), &json!(0)));
}

#[tokio::test]
async fn a_queued_messages_skills_leave_those_ahead_of_it_alone() {
    let app = App::started().await;
    let (reply, hold) = Reply::held();
    app.model.push(reply);
    let mut client = app.chat().await;
    for input in [json!({"text": "a"}), json!({"text": "b"}), json!({"text": "c", "skillIds": ["notes"]})] {
        client.send("text_input", input).await;
        client.until("user_message").await;
    }
    hold.finish();
    let requests = app.model.wait_for_requests(3).await;
    assert_eq!(
        requests.iter().map(|r| system_prompt(r).contains("- notes:")).collect::<Vec<_>>(),
        [false, false, true]
    );
}

#[tokio::test]
async fn read_skill_gives_selected_skills_and_their_own_files_alone() {
    let app = App::started().await;
    app.write("skills/notes/references/style.md", "Short lines.");
    app.write_skill("spare", "Is not selected.", "Hidden.");
    for arguments in [
        json!({"id": "notes"}),
        json!({"id": "notes", "file": "references/style.md"}),
        json!({"id": "notes", "file": "../spare/SKILL.md"}),
        json!({"id": "spare"}),
    ] {
        app.model.push(Reply::tool_call("read_skill", arguments));
    }
    let mut client = app.chat().await;
    let settled = client.turn(json!({"text": "go", "skillIds": ["notes", "lists"]})).await;
    assert_eq!(client.all("tool_result", "ok"), [true, true, false, false]);
    let results = client.all("tool_result", "result");
    assert!(results[0].as_str().unwrap().contains("Date every note.") && results[1] == "Short lines.");
    let skills = settled["receipt"]["skills"].as_array().unwrap();
    assert_eq!(
        skills.iter().map(|s| json!([s["id"], s["use"]])).collect::<Vec<_>>(),
        [json!(["lists", "unread"]), json!(["notes", "read"])]
    );
}

#[tokio::test]
async fn changes_on_disk_are_announced_and_used_by_the_next_turn() {
    let app = App::started().await;
    let mut client = app.chat().await;
    let version = client.ready["catalogVersion"].clone();
    assert_eq!(client.ready["availableSkills"].as_array().unwrap().len(), 2);
    let current = Client::join(&app, &client.session, json!({"catalogVersion": version})).await;
    assert!(current.ready.get("availableSkills").is_none());

    app.write("skills/broken/SKILL.md", "---\nname: broken\n");
    assert_ne!(client.until("skills_changed").await["catalogVersion"], version);
    let listed = app.get("/api/skills?agentId=coding").await;
    assert_eq!(listed["skills"].as_array().unwrap().len(), 2);
    assert_eq!(listed["problems"][0]["path"], json!(app.path("skills/broken/SKILL.md")));

    app.write_skill("fresh", "Is new.", "Just written.");
    app.write_skill("notes", "Takes notes.", "Sign every note.");
    client.turn(json!({"text": "go", "skillIds": ["fresh", "notes"], "skillMode": "inline"})).await;
    let prompt = system_prompt(&app.model.requests()[0]);
    assert!(prompt.contains("Just written.") && prompt.contains("Sign every note."));

    std::fs::remove_dir_all(app.path("skills/fresh")).unwrap();
    let settled = client.turn(json!({"text": "again"})).await;
    assert_eq!((&settled["status"], &settled["receipt"]["missingSkillIds"]), (&json!("completed"), &json!(["fresh"])));
    assert!(client.all("notice", "message")[0].as_str().unwrap().contains("fresh"));
}

#[tokio::test]
async fn an_agent_that_offers_no_skills_refuses_them() {
    let mut app = App::new().await;
    app.config["agents"][0]["toolExposure"] = json!("tools");
    app.start().await;
    let mut client = app.chat().await;
    assert_eq!(client.ready["availableSkills"], json!([]));
    client.send("text_input", json!({"text": "hi", "skillIds": ["lists"]})).await;
    assert_eq!(client.until("error").await["code"], "skills_unavailable");
}

#[tokio::test]
async fn a_denied_read_skill_is_not_offered_and_the_selection_is_inlined() {
    let mut app = App::new().await;
    app.config["agents"][0]["toolDenylist"] = json!(["*"]);
    app.config["agents"][0]["defaultSkillIds"] = json!(["notes"]);
    app.start().await;
    app.chat().await.turn(json!({"text": "hi"})).await;
    let request = &app.model.requests()[0];
    assert!(request.body.get("tools").is_none() && system_prompt(request).contains("Date every note."));
}

#[tokio::test]
async fn an_agents_filter_offers_a_second_copy_by_key_and_an_excluded_one_not_at_all() {
    let mut app = App::new().await;
    app.write_skill("old/notes", "Takes notes the old way.", "Use ink.");
    let mut filtered = app.config["agents"][0].clone();
    filtered["skillsInclude"] = json!(["all"]);
    filtered["skillsExclude"] = json!(["li*"]);
    app.config["agents"][0]["agentId"] = json!("whole");
    app.config["agents"] = json!([filtered, app.config["agents"][0]]);
    app.start().await;
    let excluded = app.get("/api/skills?agentId=whole").await["skills"][1].clone();
    assert_eq!(excluded["id"], "lists");
    let catalog = app.get("/api/skills?agentId=coding").await;
    let paths = |list: &str| catalog[list].as_array().unwrap().iter().map(|s| &s["relativePath"]).collect::<Vec<_>>();
    assert_eq!([paths("skills"), paths("shadowed")], [["notes"], ["old/notes"]]);

    let mut client = app.chat().await;
    client.turn(json!({"text": "go", "skillIds": [catalog["shadowed"][0]["key"]], "skillMode": "inline"})).await;
    assert!(system_prompt(&app.model.requests()[0]).contains("Use ink."));
    client.send("text_input", json!({"text": "again", "skillIds": [excluded["key"]]})).await;
    assert_eq!(client.until("error").await["code"], "unknown_skill");
}

#[tokio::test]
async fn search_gives_the_best_skills_first() {
    let fixture = App::started().await;
    fixture.write_skill("refunds", "Refunds invoices.", "Be kind.");
    fixture.write_skill("ledger", "Keeps the books.", "File each invoice.");
    let session = fixture.new_session().await;
    fixture.patch(&session, json!({"addSkillIds": ["refunds", "ledger"]})).await;
    for (limit, expected) in [(json!(null), vec!["refunds", "ledger"]), (json!(1), vec!["refunds"])] {
        let found =
            fixture.ok("POST", "/api/skills/search", json!({"query": "refund an invoice", "limit": limit})).await;
        assert_eq!(found["skills"].as_array().unwrap().iter().map(|skill| &skill["id"]).collect::<Vec<_>>(), expected);
    }
    assert_eq!(
        fixture.call("POST", "/api/skills/search", json!({"query": "x", "agentId": "nobody"})).await.1["error"]["code"],
        "unknown_agent"
    );
}
