//! `skilldock exec`, by itself and through a server.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::{Value, json};
use skilldock_test_support::{Hold, Reply};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};
use tokio::time::timeout;

use crate::support::{App, PATIENCE, TOKEN};

const SERVE: [&str; 7] = ["--config", "config.json", "--data-dir", "data", "--port", "0", "--no-open"];

#[derive(Debug)]
struct Ran {
    code: i32,
    out: String,
    err: String,
}

async fn alone() -> App {
    let app = App::new().await;
    app.write("config.json", &app.config.to_string());
    app.write("work/hello.txt", "hello");
    app
}

async fn served() -> App {
    let mut app = alone().await;
    app.start().await;
    app
}

fn spawn(mut command: Command) -> Child {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn begin(app: &App, arguments: &[&str]) -> Child {
    spawn(app.command(&[&["exec", "--config", "config.json", "--data-dir", "data"], arguments].concat()))
}

async fn finish(child: Child) -> Ran {
    let output = timeout(PATIENCE, child.wait_with_output()).await.unwrap().unwrap();
    let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
    Ran { code: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

async fn exec(app: &App, arguments: &[&str]) -> Ran {
    finish(begin(app, arguments)).await
}

async fn first_line(stream: &mut Option<impl AsyncRead + Unpin>) -> String {
    let mut lines = BufReader::new(stream.as_mut().unwrap()).lines();
    timeout(PATIENCE, lines.next_line()).await.unwrap().unwrap().unwrap()
}

/// A run whose answer has begun to reach its standard output.
async fn in_mid_answer(app: &App) -> (Child, Hold) {
    let (reply, hold) = Reply::held();
    app.model.push(reply);
    hold.text("Half");
    let mut child = begin(app, &["go"]);
    let mut start = [0; 4];
    timeout(PATIENCE, child.stdout.as_mut().unwrap().read_exact(&mut start)).await.unwrap().unwrap();
    assert_eq!(&start, b"Half");
    (child, hold)
}

async fn chats(app: &App) -> Vec<Value> {
    app.get("/api/sessions").await["sessions"].as_array().unwrap().clone()
}

#[tokio::test]
async fn the_answer_alone_is_printed_and_skills_and_images_reach_the_model() {
    for app in [alone().await, served().await] {
        // Together they are more than a frame holds.
        for (name, filler) in [("one.png", 1), ("two.png", 2)] {
            std::fs::write(app.path(name), [b"\x89PNG".as_slice(), &vec![filler; 2 << 20]].concat()).unwrap();
        }
        app.model.push(Reply::text("One\u{1b}]0;\u{9b}\r\n\ttwo"));
        let items = ["--skill", "notes", "--skill", "lists", "--image", "one.png", "--image", "two.png", "go"];
        let ran = exec(&app, &items).await;
        assert_eq!((ran.code, ran.out.as_str()), (0, "One]0;\n\ttwo\n"), "{ran:?}");
        assert!(ran.err.starts_with("receipt: ") && ran.err.contains("notes inlined"), "{ran:?}");
        let request = app.model.requests()[0].body.to_string();
        assert!(request.contains("Date every note.") && request.contains("Number every item."));
        assert_eq!(request.matches("data:image/png").count(), 2);
    }
}

#[tokio::test]
async fn standard_input_gives_the_same_prompt_however_it_was_saved() {
    let app = served().await;
    let utf16: Vec<u8> = "\u{feff}caf\u{e9}\r\nnow\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let inputs: [(&[&str], &[u8]); 3] =
        [(&[], "café\nnow\n".as_bytes()), (&["-"], "\u{feff}café\r\nnow".as_bytes()), (&[], &utf16)];
    for (arguments, bytes) in inputs {
        let mut child = begin(&app, arguments);
        child.stdin.take().unwrap().write_all(bytes).await.unwrap();
        assert_eq!(finish(child).await.code, 0);
        let request = app.model.requests().pop().unwrap();
        assert_eq!(request.body["messages"].as_array().unwrap().last().unwrap()["content"], "café\nnow");
    }
}

#[tokio::test]
async fn json_gives_the_events_and_a_failed_turn_gives_status_1() {
    let app = alone().await;
    app.model.push(Reply::text("Hi\u{9b}"));
    let ran = exec(&app, &["--json", "go"]).await;
    let events: Vec<Value> = ran.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((ran.code, ran.err.as_str(), ran.out.contains('\u{9b}')), (0, "", false));
    assert_eq!((&events[0]["type"], &events.last().unwrap()["status"]), (&json!("session_ready"), &json!("completed")));
    assert!(events.iter().any(|event| event["type"] == "text_done" && event["text"] == "Hi\u{9b}"));

    app.model.push(Reply::status(400, json!({"error": {"message": "No such luck."}})));
    let ran = exec(&app, &["go"]).await;
    assert!(ran.code == 1 && ran.out.is_empty() && ran.err.contains("No such luck."), "{ran:?}");
}

#[tokio::test]
async fn the_log_names_a_turn_and_its_calls_but_holds_nobodys_words() {
    let mut app = alone().await;
    app.env.push(("SKILLDOCK_LOG", "skilldock=debug".into()));
    app.model.push(Reply::tool_call("write", json!({"path": "private.txt", "content": "private"})));
    app.model.push(Reply::text("A private answer."));
    let log = exec(&app, &["--json", "--allow", "A private question."]).await.err;
    let call = r#"seq=2 kind=Model agent="coding"}:tool_call{tool="write" step=0}"#;
    assert!(log.contains(call) && log.contains("the turn ended status=Completed"), "{log}");
    assert!(!log.contains("private"), "{log}");
}

#[tokio::test]
async fn refused_input_names_its_cause_and_leaves_no_chat() {
    let app = served().await;
    let cases: [(&[&str], i32, &str); 5] = [
        (&["--skill", "nope", "go"], 1, "`nope`"),
        (&["--agent", "nobody", "go"], 1, "Choose one of: coding"),
        (&["--image", "config.json", "go"], 1, "config.json is not a PNG"),
        (&["--image", "gone.png", "go"], 1, "gone.png"),
        (&[], 2, "no prompt"),
    ];
    for (arguments, code, cause) in cases {
        let ran = exec(&app, arguments).await;
        assert!(ran.code == code && ran.out.is_empty() && ran.err.contains(cause), "{ran:?}");
    }
    assert_eq!((chats(&app).await.len(), app.model.requests().len()), (0, 0));
}

#[tokio::test]
async fn a_write_in_the_current_folder_needs_allow() {
    for app in [alone().await, served().await] {
        for (flags, allowed) in [(&[][..], false), (&["--allow"][..], true)] {
            app.model.push(Reply::tool_call("write", json!({"path": "new.txt", "content": "made"})));
            app.model.push(Reply::text("Done."));
            let arguments = ["exec", "--config", "../config.json", "--data-dir", "../data", "go"];
            let mut command = app.command(&[&arguments, flags].concat());
            command.current_dir(app.path("work"));
            let ran = finish(spawn(command)).await;
            assert!(ran.code == 0 && ran.out == "Done.\n" && ran.err.starts_with("tool: write new.txt\n"), "{ran:?}");
            assert_eq!((app.path("work/new.txt").exists(), ran.err.contains("--allow")), (allowed, !allowed));
        }
    }
}

#[tokio::test]
async fn an_interrupt_stops_the_turn_and_keeps_its_text() {
    for mut app in [alone().await, served().await] {
        let (child, _hold) = in_mid_answer(&app).await;
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id().unwrap())]).status().await.unwrap();
        let ran = finish(child).await;
        assert!(ran.code == 1 && ran.err.contains("interrupted"), "{ran:?}");
        if app.port == 0 {
            app.start().await;
        }
        let events = app.events(chats(&app).await[0]["sessionId"].as_str().unwrap()).await;
        assert!(events.iter().any(|event| event["text"] == "Half"));
        assert_eq!(events.last().unwrap()["status"], "interrupted");
    }
}

#[tokio::test]
async fn a_closed_pipe_is_no_error_but_a_lost_server_is() {
    let mut app = served().await;
    let (mut child, hold) = in_mid_answer(&app).await;
    drop(child.stdout.take());
    hold.text(" and the rest");
    hold.finish();
    assert_eq!(finish(child).await.code, 0);

    let (child, _hold) = in_mid_answer(&app).await;
    app.kill().await;
    let ran = finish(child).await;
    assert!(ran.code == 1 && ran.err.contains("connection to the server was lost"), "{ran:?}");
}

#[tokio::test]
async fn a_server_on_every_interface_is_reached_without_its_token_or_config() {
    let mut app = alone().await;
    let mut server = spawn(app.command(&[&SERVE[..], &["--host", "0.0.0.0"]].concat()));
    first_line(&mut server.stdout).await;
    let record = app.path("data/holder.json");
    assert!(!std::fs::read_to_string(&record).unwrap().contains(TOKEN));
    assert_eq!(record.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    app.env.clear();
    app.write("other.json", "{}");
    let ran = finish(spawn(app.command(&["exec", "--config", "other.json", "--data-dir", "data", "go"]))).await;
    assert!(ran.code == 0 && ran.err.contains("--config does not apply"), "{ran:?}");
    assert_eq!(app.model.requests().len(), 1);
}

#[tokio::test]
async fn the_record_of_a_dead_server_is_not_followed_while_the_next_one_starts() {
    let mut app = served().await;
    app.kill().await;
    let stranger = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    stranger.set_nonblocking(true).unwrap();
    let mut record: Value = serde_json::from_slice(&std::fs::read(app.path("data/holder.json")).unwrap()).unwrap();
    record["address"] = json!(stranger.local_addr().unwrap());
    app.write("data/holder.json", &record.to_string());
    let starting = std::fs::File::open(app.path("data/lock")).unwrap();
    starting.lock().unwrap();
    let mut child = begin(&app, &["go"]);
    assert!(first_line(&mut child.stderr).await.starts_with("waiting: "));
    starting.unlock().unwrap();
    assert_eq!(finish(child).await.code, 0);
    assert!(stranger.accept().is_err());
}

#[tokio::test]
async fn a_server_starts_although_a_killed_ones_child_still_holds_its_locks() {
    let mut app = served().await;
    app.kill().await;
    let locks = ["data/lock", "data/holder.lock"].map(|name| std::fs::File::open(app.path(name)).unwrap());
    locks.iter().for_each(|lock| lock.lock().unwrap());
    // As a pipe, the record tells when the new server has found the folder taken.
    let path = app.path("data/holder.json");
    let record = std::fs::read(&path).unwrap();
    std::fs::remove_file(&path).unwrap();
    assert!(Command::new("mkfifo").arg(&path).status().await.unwrap().success());
    let mut server = spawn(app.command(&SERVE));
    let mut pipe = timeout(PATIENCE, tokio::fs::File::create(&path)).await.unwrap().unwrap().into_std().await;
    std::fs::remove_file(&path).unwrap();
    locks.iter().for_each(|lock| lock.unlock().unwrap());
    std::io::Write::write_all(&mut pipe, &record).unwrap();
    drop(pipe);
    assert!(first_line(&mut server.stdout).await.starts_with("Skilldock is ready"));
}

#[tokio::test]
async fn other_runs_and_a_server_wait_for_a_run_that_has_the_folder() {
    let app = alone().await;
    let (first, hold) = in_mid_answer(&app).await;
    let mut others = [begin(&app, &["a"]), begin(&app, &["b"]), begin(&app, &["c"])];
    let mut server = spawn(app.command(&SERVE));
    for child in others.iter_mut().chain([&mut server]) {
        assert!(first_line(&mut child.stderr).await.contains("`skilldock exec` is using the data folder"));
    }
    hold.finish();
    for child in [first].into_iter().chain(others) {
        let ran = finish(child).await;
        assert_eq!(ran.code, 0, "{ran:?}");
    }
    assert!(first_line(&mut server.stdout).await.starts_with("Skilldock is ready"));
    assert_eq!(app.model.requests().len(), 4);
}
