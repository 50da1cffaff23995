//! `skilldock backup`, and restoring by the commands of the manual.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::support::{App, Client};

const MANUAL: &str = include_str!("../../../docs/reference/backup.md");
const PATHS: [&str; 4] = ["--config", "config.json", "--data-dir", "data"];

async fn backup(app: &App, arguments: &[&str]) -> Result<String, String> {
    let output = app.run(&[&["backup"], arguments].concat()).await;
    match output.status.code() {
        Some(0) => Ok(String::from_utf8(output.stdout).unwrap()),
        Some(1) => Err(String::from_utf8(output.stderr).unwrap()),
        _ => panic!("{output:?}"),
    }
}

async fn backup_to(app: &App, destination: &str) -> Result<String, String> {
    backup(app, &[&[destination, "--json"][..], &PATHS].concat()).await
}

/// Runs the commands under "Restoring", with our own paths for those that its first block sets.
fn restore(app: &App, backup: &str) {
    let section = MANUAL.split("\n## ").find(|section| section.starts_with("Restoring")).unwrap();
    let blocks: Vec<&str> = section.split("```sh\n").skip(2).map(|rest| rest.split("```").next().unwrap()).collect();
    assert_eq!(blocks.len(), 2);
    let mut shell = std::process::Command::new("sh");
    shell.args(["-euc", &blocks.concat()]).current_dir(app.path(""));
    for (name, path) in [("BACKUP", backup), ("DATA", "data"), ("CONFIG", "config.json"), ("HOME", "home")] {
        shell.env(name, app.path(path));
    }
    assert!(shell.status().unwrap().success());
}

fn names_in(folder: &Path) -> Vec<String> {
    let mut names: Vec<String> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn assert_private(path: &Path) {
    let metadata = path.symlink_metadata().unwrap();
    assert!(metadata.is_symlink() || metadata.permissions().mode() & 0o077 == 0, "{path:?}");
    if metadata.is_dir() {
        names_in(path).iter().for_each(|name| assert_private(&path.join(name)));
    }
}

/// A running server with one of each thing that a person could lose.
async fn lived_in() -> App {
    let mut app = App::new().await;
    app.write("source/pdf/SKILL.md", "---\nname: pdf\ndescription: Reads PDFs.\n---\nRun the script.\n");
    app.write("source/pdf/run.sh", "echo");
    fs::set_permissions(app.path("source/pdf/run.sh"), fs::Permissions::from_mode(0o755)).unwrap();
    symlink("run.sh", app.path("source/pdf/go")).unwrap();
    for place in [["--out-scope", "claude:@user"], ["--out-dir", "skills"]] {
        assert!(app.run(&[&["install", "./source"][..], &place].concat()).await.status.success());
    }
    app.start().await;
    for file in ["models/weights", "scratch/chat/output", "applets/clock/content.html"] {
        app.write(&format!("data/{file}"), "content");
    }
    app.write("data/applets/clock/meta.json", "{}");
    let panel = json!({"panelId": "sky", "panelType": "sky", "title": "Sky", "version": "1.0", "intents": []});
    app.write("data/panels/sky.json", &panel.to_string());
    app.ok("POST", "/api/presets", json!({"name": "Daily", "skillIds": ["lists"]})).await;
    let agent = app.ok("POST", "/api/fn/settings", json!({})).await["agents"][0].take();
    let draft = json!({"agent": agent, "key": {"set": "typed-key"}, "makeDefault": false});
    app.ok("POST", "/api/fn/save_agent", json!({"draft": draft})).await;
    app
}

async fn possessions(app: &App) -> Vec<Value> {
    let mut found = Vec::new();
    for route in ["/api/agents", "/api/presets", "/api/panels", "/api/applets"] {
        found.push(app.get(route).await);
    }
    found
}

#[tokio::test]
async fn a_backup_made_under_traffic_restores_everything() {
    let mut app = lived_in().await;
    let had = possessions(&app).await;
    let mut clients = [app.chat().await, app.chat().await, app.chat().await];
    let mut acknowledged = Vec::new();
    for client in &mut clients {
        acknowledged.push(client.turn(json!({"text": "before"})).await["seq"].as_u64().unwrap() as usize);
    }
    let done = &AtomicBool::new(false);
    let traffic = clients.iter_mut().map(|client| async move {
        while !done.load(Ordering::Relaxed) {
            assert_eq!(client.turn(json!({"text": "meanwhile"})).await["status"], "completed");
        }
    });
    let (made, _) = tokio::join!(
        async {
            app.model.wait_for_requests(9).await;
            let made = backup_to(&app, "saved").await;
            done.store(true, Ordering::Relaxed);
            made
        },
        futures::future::join_all(traffic)
    );
    let made: Value = serde_json::from_str(&made.unwrap()).unwrap();
    assert_eq!(made["installedSkills"], json!([app.path("home/.claude/skills/pdf"), app.path("skills/pdf")]));
    assert_eq!(names_in(&app.path("saved/data")), ["applets", "keys", "panels", "presets.json", "skilldock.db"]);
    assert_private(&app.path("saved"));
    let mut histories = Vec::new();
    for client in &clients {
        histories.push(app.events(&client.session).await);
    }

    // A crash leaves a log that belongs to the later database, and the restored one must not meet it.
    let later = app.new_session().await;
    app.kill().await;
    app.write("config.json", "{}");
    fs::remove_dir_all(app.path("home/.claude")).unwrap();
    restore(&app, "saved");
    app.config = serde_json::from_slice(&fs::read(app.path("config.json")).unwrap()).unwrap();
    app.start().await;

    assert_eq!(possessions(&app).await, had);
    assert_eq!(app.call("GET", &format!("/api/sessions/{later}"), Value::Null).await.0, 404);
    for ((client, history), acknowledged) in clients.iter().zip(histories).zip(acknowledged) {
        let events = app.events(&client.session).await;
        // Only the turn that the backup caught running may end otherwise.
        let last_message = events.iter().rposition(|event| event["type"] == "user_message").unwrap();
        let same = acknowledged.max(last_message + 1).min(history.len());
        assert_eq!(events[..same], history[..same]);
        let last_seq = app.get(&format!("/api/sessions/{}", client.session)).await["lastSeq"].take();
        let mut client = Client::join(&app, &client.session, json!({"afterSeq": last_seq})).await;
        assert_eq!(client.turn(json!({"text": "after"})).await["status"], "completed");
    }
    assert_eq!(app.model.requests().pop().unwrap().headers["authorization"], "Bearer typed-key");
    assert_eq!(app.get("/api/search?q=before").await["hits"].as_array().unwrap().len(), 3);
    let checked = app.run(&["update", "--out-scope", "claude:@user", "--dry-run", "--json"]).await.stdout;
    assert_eq!(serde_json::from_slice::<Value>(&checked).unwrap()["results"][0]["status"], "up_to_date");
    assert_ne!(app.path("home/.claude/skills/pdf/go").metadata().unwrap().permissions().mode() & 0o100, 0);
}

#[tokio::test]
async fn a_crashed_servers_log_is_in_the_backup_and_the_source_is_not_changed() {
    let mut app = App::started().await;
    let session = app.new_session().await;
    app.kill().await;
    let source = |app: &App| ["", "-wal"].map(|end| fs::read(app.path(&format!("data/skilldock.db{end}"))).unwrap());
    let before = source(&app);
    app.write("config.json", "{ broken");
    assert!(backup(&app, &[&["saved"][..], &PATHS].concat()).await.unwrap().contains("saved"));
    assert!(source(&app) == before);
    assert_eq!(fs::read_to_string(app.path("saved/config.json")).unwrap(), "{ broken");

    fs::remove_dir_all(app.path("data")).unwrap();
    restore(&app, "saved");
    app.start().await;
    app.get(&format!("/api/sessions/{session}")).await;
}

#[tokio::test]
async fn a_refusal_names_its_cause_and_leaves_nothing_behind() {
    let mut app = App::started().await;
    app.terminate().await;
    app.write("taken/mine.txt", "mine");
    app.write("broken/skilldock.db", &"This is no database. ".repeat(50));
    let before = names_in(&app.path(""));
    let cases: [(&[&str], &str); 7] = [
        (&["taken", "--data-dir", "data"], "exists already"),
        (&["config.json", "--data-dir", "data"], "exists already"),
        (&["nowhere/saved", "--data-dir", "data"], "cannot make a backup in"),
        (&["data/saved", "--data-dir", "data"], "cannot be inside"),
        (&["saved", "--data-dir", "elsewhere"], "there is no database"),
        (&["saved", "--data-dir", "data", "--config", "typo.json"], "typo.json does not exist"),
        (&["saved", "--data-dir", "broken"], "not a database"),
    ];
    for (arguments, cause) in cases {
        let message = backup(&app, arguments).await.unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(names_in(&app.path("")), before);
    assert_eq!(names_in(&app.path("taken")), ["mine.txt"]);
}
