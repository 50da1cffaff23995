use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::App;

async fn changed(app: &App, session: &str) -> Value {
    app.ok("POST", "/api/fn/changed_skills", json!({"session_id": session})).await
}

async fn changes(app: &App, session: &str) -> Value {
    let key = changed(app, session).await[0]["key"].take();
    app.ok("POST", "/api/fn/skill_changes", json!({"session_id": session, "key": key})).await
}

#[tokio::test]
async fn a_fork_remembers_the_files_of_its_own_last_turn() {
    let app = App::started().await;
    let mut client = app.chat().await;
    app.patch(&client.session, json!({"pinSkillIds": ["notes"]})).await;
    client.turn(json!({"text": "one"})).await;
    let file = PathBuf::from(client.all("turn_settled", "receipt")[0]["skills"][0]["path"].as_str().unwrap());
    fs::write(file.with_file_name(".env"), "hidden").unwrap();
    assert_eq!(changed(&app, &client.session).await, json!([]));

    for text in ["first", "other"] {
        fs::write(file.with_file_name("tips.txt"), text).unwrap();
        assert_eq!(changed(&app, &client.session).await[0]["id"], "notes");
        client.turn(json!({"text": text})).await;
        assert_eq!(changed(&app, &client.session).await, json!([]));
    }

    let asked = json!({"session_id": client.session, "through_turn_seq": client.all("turn_started", "seq")[1]});
    let fork = app.ok("POST", "/api/fn/fork", asked).await;
    let files = changes(&app, fork.as_str().unwrap()).await["files"].take();
    assert_eq!([&files[0]["path"], &files[0]["change"]], ["tips.txt", "changed"]);
    let lines = &files[0]["hunks"][0]["lines"];
    assert!(lines[0].to_string().contains("first") && lines[1].to_string().contains("other"), "{lines}");
}
