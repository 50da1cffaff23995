//! What each released version wrote, in `tests/fixtures/VERSION`, still works today. `docs/reference/backup.md` has the promises.
#![cfg(unix)]

mod record;

use std::fs;
use std::mem::discriminant;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use skilldock_test_support::Reply;

use crate::support::{App, Client, TOKEN, system_prompt};

/// Where the sets are recorded, so that they hold no path of anyone's machine.
const RECORDED_IN: &str = "/tmp/skilldock-fixture";
/// In frames. These vary from run to run or are for people to read, so only their types are promised.
const VARYING: [&str; 18] = [
    "at",
    "catalogVersion",
    "contextTokens",
    "covers",
    "createdAt",
    "delta",
    "digest",
    "durationMs",
    "key",
    "message",
    "result",
    "running",
    "source",
    "tokens",
    "unread",
    "updatedAt",
    "url",
    "waiting",
];

/// One version's files, copied into a scratch home.
struct Set {
    app: App,
    folder: PathBuf,
    recorded: Value,
}

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures")
}

fn model_origin(app: &App) -> String {
    app.model.base_url().trim_end_matches("/v1").to_owned()
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

async fn sets() -> Vec<Set> {
    let mut sets = Vec::new();
    for folder in fs::read_dir(fixtures()).unwrap().map(|entry| entry.unwrap().path()) {
        let recorded = serde_json::from_slice(&fs::read(folder.join("answers.json")).unwrap()).unwrap();
        let mut set = Set { app: App::new().await, folder, recorded };
        copy_folder(&set.folder.join("home"), &set.app.path(""));
        for file in ["config.json", "data/presets.json", "skills/pdf/.skilldock-install.json"] {
            set.app.write(file, &set.moved_here(&fs::read_to_string(set.app.path(file)).unwrap()));
        }
        set.app.config = serde_json::from_slice(&fs::read(set.app.path("config.json")).unwrap()).unwrap();
        sets.push(set);
    }
    assert!(!sets.is_empty());
    sets
}

impl Set {
    /// The folder and the model's address, as recorded and as they are now.
    fn places(&self) -> [(String, String); 2] {
        let here = self.app.path("").to_str().unwrap().trim_end_matches('/').to_owned();
        [(RECORDED_IN.to_owned(), here), (self.text("modelOrigin").to_owned(), model_origin(&self.app))]
    }

    fn moved_here(&self, text: &str) -> String {
        self.places().iter().fold(text.to_owned(), |text, (then, now)| text.replace(then, now))
    }

    fn moved_back(&self, value: &Value) -> Value {
        let text = self.places().iter().fold(value.to_string(), |text, (then, now)| text.replace(now, then));
        serde_json::from_str(&text).unwrap()
    }

    fn text(&self, name: &str) -> &str {
        self.recorded[name].as_str().unwrap()
    }

    async fn assert_answers(&self, group: &str) {
        for exchange in self.recorded[group].as_array().unwrap() {
            let route = exchange["route"].as_str().unwrap();
            let answer = self.moved_back(&ask(&self.app, route, &exchange["body"]).await);
            assert_eq!(loss(&exchange["answer"], &answer, &[], ""), None, "{:?}: {route}", self.folder);
        }
    }
}

/// Posts `body` if there is one. What is built in is left out of the answer, since a version may add to it.
async fn ask(app: &App, route: &str, body: &Value) -> Value {
    let request = if body.is_null() { app.bare("GET", route) } else { app.bare("POST", route).json(body) };
    let text = request.bearer_auth(TOKEN).send().await.unwrap().error_for_status().unwrap().text().await.unwrap();
    let mut answer = serde_json::from_str(&text).unwrap_or(Value::String(text));
    for list in ["panels", "applets"] {
        if let Some(Value::Array(items)) = answer.get_mut(list) {
            items.retain(|item| item["builtin"] != true && item["source"] != "builtin");
        }
    }
    answer
}

/// The first thing in `then` that `now` lacks. New fields are no loss, and those in `varying` need only keep their type.
fn loss(then: &Value, now: &Value, varying: &[&str], at: &str) -> Option<String> {
    match (then, now) {
        (Value::Object(then), Value::Object(now)) => then.iter().find_map(|(name, then)| match now.get(name) {
            None => Some(format!("{at}.{name} is gone")),
            Some(now) if varying.contains(&name.as_str()) && discriminant(then) == discriminant(now) => None,
            Some(now) => loss(then, now, varying, &format!("{at}.{name}")),
        }),
        (Value::Array(then), Value::Array(now)) if then.len() == now.len() => {
            (0..then.len()).find_map(|index| loss(&then[index], &now[index], varying, &format!("{at}[{index}]")))
        }
        _ => (then != now).then(|| format!("{at} was {then}, and is {now}")),
    }
}

/// A transcript's `model` line is a text, or a tool and its arguments.
fn script(app: &App, reply: &Value) {
    app.model.push(match reply.as_str() {
        Some(text) => Reply::text(text),
        None => Reply::tool_call(reply["tool"].as_str().unwrap(), reply["arguments"].clone()),
    });
}

#[tokio::test]
async fn a_released_database_gives_what_it_held_and_its_chat_goes_on() {
    for mut set in sets().await {
        set.app.start().await;
        set.assert_answers("database").await;

        let (app, session) = (&set.app, set.text("sessionId"));
        app.patch(session, json!({"workingDir": app.path("work")})).await;
        let last_seq = app.events(session).await.len();
        let mut client = Client::join(app, session, json!({"afterSeq": last_seq})).await;
        client.send("text_input", json!({"text": "again", "clientMessageId": "first"})).await;
        assert_eq!(client.until("already_accepted").await["messageSeq"], 1);
        client.send("control", json!({"action": "resume"})).await;
        assert_eq!(client.until("turn_settled").await["status"], "completed");
        assert_eq!(client.turn(json!({"text": "And today?"})).await["status"], "completed");

        let request = app.model.requests().pop().unwrap();
        assert!(system_prompt(&request).contains("Number every item."));
        let history = request.body["messages"].to_string();
        for said in ["Plan my week.", "Call the plumber.", "plan.md", "One: water the plants.", "This one waits."] {
            assert!(history.contains(said), "{said:?} is not in {history}");
        }
    }
}

#[tokio::test]
async fn a_deleted_chat_leaves_the_copy_from_before_the_upgrade_too() {
    let mut set = sets().await.into_iter().find(|set| set.folder.ends_with("0.1.0")).unwrap();
    set.app.start().await;
    let (app, copy) = (&set.app, set.app.path("data/skilldock.db.before-upgrade"));
    let newer = app.new_session().await;
    Client::join(app, &newer, json!({})).await.turn(json!({"text": "hi"})).await;
    assert_eq!(app.call("DELETE", &format!("/api/sessions/{newer}"), Value::Null).await.0, 204);
    assert!(fs::read(&copy).unwrap().windows(12).any(|bytes| bytes == b"Plan my week"));

    let older = set.text("sessionId");
    assert_eq!(app.call("DELETE", &format!("/api/sessions/{older}"), Value::Null).await.0, 204);
    assert!(!copy.exists());
}

#[tokio::test]
async fn a_released_config_preset_and_install_record_mean_the_same() {
    for mut set in sets().await {
        set.app.start().await;
        set.assert_answers("config").await;
        let app = &set.app;
        assert_eq!(app.stderr(), "");

        let made = app.ok("POST", "/api/sessions", json!({"agentId": "typed", "preset": "Weekly"})).await;
        let mut client = Client::join(app, made["sessionId"].as_str().unwrap(), json!({})).await;
        let skills = client.turn(json!({"text": "hi"})).await["receipt"]["skills"].take();
        assert_eq!((&skills[0]["id"], &skills[1]["id"]), (&json!("lists"), &json!("pdf")));
        assert_eq!(app.model.requests()[0].headers["authorization"], "Bearer not-a-real-key");

        let checked = app.run(&["update", "--out-dir", "skills", "--dry-run", "--json"]).await.stdout;
        assert_eq!(serde_json::from_slice::<Value>(&checked).unwrap()["results"][0]["status"], "up_to_date");
    }
}

#[tokio::test]
async fn a_released_client_gets_every_field_that_it_got() {
    for mut set in sets().await {
        set.app.start().await;
        let app = &set.app;
        let mut client = Client::connect(app, &[("authorization", &format!("Bearer {TOKEN}"))]).await.unwrap();
        let transcript = set.moved_here(&fs::read_to_string(set.folder.join("socket.jsonl")).unwrap());
        let transcript = transcript.replace(set.text("socketSessionId"), &app.new_session().await);
        for line in transcript.lines() {
            let line: Value = serde_json::from_str(line).unwrap();
            if let Some(reply) = line.get("model") {
                script(app, reply);
            } else if let Some(frame) = line.get("client") {
                client.send_raw(frame.to_string()).await;
            } else {
                expect(&mut client, &line["server"]).await;
            }
        }
    }
}

/// Frames with no `seq` may come in another order, or be merged, so any frame so far will do for one of those.
async fn expect(client: &mut Client, recorded: &Value) {
    // Shown only if the wait fails.
    println!("waiting for {recorded}");
    let is_it = |frame: &&Value| match recorded.get("seq") {
        Some(seq) => frame["seq"] == *seq,
        None => loss(recorded, frame, &VARYING, "").is_none(),
    };
    loop {
        if let Some(frame) = client.seen.iter().rfind(is_it) {
            // In 0.1.0 an invoked skill did not last, so later receipts did not have it.
            let mut frame = frame.clone();
            if let Some(skills) = frame.pointer_mut("/receipt/skills").and_then(Value::as_array_mut) {
                let had_lasting = recorded.to_string().contains(r#""lasts":true"#);
                skills.retain(|skill| had_lasting || skill["earlier"] != true || skill["lasts"] != true);
            }
            return assert_eq!(loss(recorded, &frame, &VARYING, ""), None, "{frame}");
        }
        client.next().await;
    }
}
