use serde_json::{Value, json};

use crate::support::{App, TOKEN, system_prompt};

const PIXEL: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

async fn app_with_project() -> App {
    let mut app = App::new().await;
    app.write("project/plan.md", "\u{feff}Paint the fence.");
    app.write("outside.txt", "Not for the model.");
    app.config["agents"][0]["workingDir"] = json!("project");
    app.start().await;
    app
}

#[tokio::test]
async fn a_skill_item_lasts_and_leaves_the_selection() {
    let app = App::started().await;
    let mut client = app.chat().await;
    let item = json!({"type": "skill", "name": "notes", "path": app.path("skills/notes/SKILL.md")});
    let settled = client.turn(json!({"text": "with $notes", "items": [item]})).await;
    assert_eq!(
        (&settled["receipt"]["skills"][0]["id"], &settled["receipt"]["skills"][0]["use"]),
        (&json!("notes"), &json!("inlined"))
    );
    assert_eq!(client.turn(json!({"text": "costs $5 in $HOME"})).await["receipt"]["skills"][0]["earlier"], true);
    let requests = app.model.requests();
    assert_eq!(
        requests.iter().map(|request| request.body.to_string().contains("Date every note.")).collect::<Vec<_>>(),
        [true, true]
    );
    assert_eq!(system_prompt(&requests[0]), system_prompt(&requests[1]));
    assert_eq!(
        app.get(&format!("/api/sessions/{}", client.session)).await["attributes"]["selectedSkillIds"],
        json!([])
    );
}

#[tokio::test]
async fn a_bad_item_is_refused_with_its_cause_and_nothing_is_stored() {
    let app = app_with_project().await;
    app.write(
        "skills/quiet/SKILL.md",
        "---\nname: quiet\ndescription: Is for the model.\nuser-invocable: false\n---\n",
    );
    app.write("loose/notes/SKILL.md", "---\nname: notes\ndescription: Is in no root.\n---\n");
    let session = app.new_session().await;
    for (item, cause) in [
        (json!({"type": "skill", "name": "nope"}), "`nope`"),
        (json!({"type": "skill", "name": "notes", "path": app.path("loose/notes/SKILL.md")}), "loose/notes"),
        (json!({"type": "skill", "name": "quiet"}), "user-invocable"),
        (json!({"type": "file", "path": "../outside.txt"}), "outside.txt"),
        (json!({"type": "file", "name": "big.txt", "text": "a".repeat(300_000)}), "256 KB"),
        (json!({"type": "image", "data": "!"}), "base64"),
        (json!({"type": "image", "data": "AAEC/w=="}), "PNG"),
        (json!({"type": "image", "digest": "none"}), "`none`"),
        (json!({"type": "file"}), "needs"),
    ] {
        let (status, answer) = app
            .call("POST", &format!("/api/sessions/{session}/messages"), json!({"text": "hi", "items": [item]}))
            .await;
        assert!(
            (400..500).contains(&status) && answer["error"]["message"].as_str().unwrap().contains(cause),
            "{status} {answer}"
        );
    }
    assert_eq!(app.events(&session).await, Vec::<Value>::new());
}

#[tokio::test]
async fn files_and_images_reach_the_model_and_are_stored_by_digest() {
    let app = app_with_project().await;
    let mut client = app.chat().await;
    let route = format!("/api/sessions/{}", client.session);
    let upload = app
        .bare("POST", &format!("{route}/attachments"))
        .bearer_auth(TOKEN)
        .body("<script>uploaded</script>")
        .send()
        .await;
    let digest = upload.unwrap().json::<Value>().await.unwrap()["digest"].clone();
    let items = json!([{"type": "image", "data": PIXEL}, {"type": "file", "path": "plan.md"}, {"type": "file", "name": "a.html", "digest": digest}]);
    assert_eq!(client.turn(json!({"items": items})).await["status"], "completed");
    let sent = app.model.requests()[0].body.to_string();
    assert!(
        sent.contains(&format!("data:image/png;base64,{PIXEL}"))
            && sent.contains("Paint the fence.")
            && sent.contains("uploaded")
    );
    assert!(!json!(app.events(&client.session).await).to_string().contains(PIXEL));

    let kept = app
        .bare("GET", &format!("{route}/contents/{}", digest.as_str().unwrap()))
        .bearer_auth(TOKEN)
        .send()
        .await
        .unwrap();
    assert_eq!(kept.headers()["content-type"], "text/plain; charset=utf-8");
}

#[tokio::test]
async fn a_skill_kept_from_the_model_is_used_only_when_the_person_brings_it_in() {
    let app = App::started().await;
    app.write(
        "skills/deploy/SKILL.md",
        "---\nname: deploy\ndescription: Ships.\ndisable-model-invocation: true\n---\nPush the button.\n",
    );
    let mut client = app.chat().await;
    client.turn(json!({"text": "a", "skillIds": ["deploy"]})).await;
    assert!(client.all("notice", "message")[0].as_str().unwrap().contains("disable-model-invocation: deploy"));
    client.turn(json!({"text": "b", "items": [{"type": "skill", "name": "deploy"}]})).await;
    let requests = app.model.requests();
    assert!(
        !system_prompt(&requests[0]).contains("deploy") && requests[1].body.to_string().contains("Push the button.")
    );
}

#[tokio::test]
async fn an_export_tells_a_file_that_was_not_stored_from_a_skill() {
    let app = app_with_project().await;
    app.write("project/scan.pdf", "%PDF-1.7\n\0\0\0\u{1}");
    let mut client = app.chat().await;
    let items = json!([{"type": "file", "path": "scan.pdf"}, {"type": "skill", "name": "notes"}]);
    client.turn(json!({"text": "Read it", "items": items})).await;
    let export = app.bare("GET", &format!("/api/sessions/{}/export", client.session)).bearer_auth(TOKEN);
    let text = export.send().await.unwrap().text().await.unwrap();
    assert!(text.contains("With the file: scan") && text.contains("With the skill: notes"), "{text}");
}
