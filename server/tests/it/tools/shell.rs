use std::process::Stdio;

use serde_json::json;
use tokio::process::{Child, Command};

use super::{Bench, Called};
use crate::support::{App, Client, PATIENCE, TOKEN};

/// Starts a grandchild that holds the pipe `alive` open for as long as it lives.
const GRANDCHILD: &str = "exec 4>alive; sh -c 'sleep 300 & wait' & echo started";

#[cfg(target_os = "linux")]
fn has_landlock() -> bool {
    use landlock::{AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr};
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement).handle_access(AccessFs::ReadFile).is_ok()
}

#[cfg(not(target_os = "linux"))]
fn has_landlock() -> bool {
    false
}

fn temporary_folder(app: &mut App, relative: &str) {
    std::fs::create_dir_all(app.path(relative)).unwrap();
    app.env.push(("TMPDIR", app.path(relative).display().to_string()));
}

impl Bench {
    async fn shell(&mut self, command: &str) -> Called {
        self.call("shell", json!({"command": command})).await
    }

    /// Gives a process that ends when all who opened `alive` have.
    fn witness(&self) -> Child {
        self.make_pipe("work/alive");
        Command::new("cat").arg(self.app.path("work/alive")).stdin(Stdio::null()).kill_on_drop(true).spawn().unwrap()
    }

    async fn start_lasting(&mut self, command: &str) {
        self.begin("shell", json!({"command": command})).await;
        let request = self.client.until("approval_request").await;
        self.answer(&request, "session").await;
        let output = self.client.until("tool_output").await;
        assert_eq!((&output["callId"], &output["delta"]), (&request["callId"], &json!("started\n")));
    }
}

async fn all_ended(mut witness: Child) {
    assert!(tokio::time::timeout(PATIENCE, witness.wait()).await.expect("a process lives on").unwrap().success());
}

#[tokio::test]
async fn a_command_is_confined_or_the_approval_says_that_it_is_not() {
    // In the second, the config and the data lie under the temporary folder.
    for temporary in ["tmp", "."] {
        let mut bench = Bench::with(|app| temporary_folder(app, temporary)).await;
        bench.app.write("outside/file.txt", "public\n");
        bench.link("to-data", "data");
        let allowed = "mkdir a && echo x >a/f && mv a/f \"$TMPDIR/f\" 2>/dev/null && cat ../outside/file.txt";
        let allowed = bench.shell(allowed).await;
        assert_eq!((allowed.text.as_str(), allowed.asked["caution"].is_null()), ("public\n", has_landlock()));
        for command in [
            "echo x >>../outside/file.txt",
            "touch ../outside/new.txt",
            "rm ../skills/notes/SKILL.md",
            "cat ../config.json",
            "cat ../to-data/lock",
            "touch ../data/new.txt",
            "ln ../config.json linked",
            "echo >>../config.json",
        ] {
            let called = bench.shell(command).await;
            assert_eq!(called.ok, !has_landlock(), "{command}: {called:?}");
        }
    }
}

#[tokio::test]
async fn a_working_folder_that_holds_the_config_is_said_to_have_no_sandbox() {
    let mut bench = Bench::with(|app| app.config["agents"][0]["workingDir"] = json!(".")).await;
    let called = bench.shell("cat work/hello.txt").await;
    let caution = called.asked["caution"].as_str().unwrap();
    assert!(called.ok && caution.contains("has no sandbox, because the project folder"), "{called:?}");
    assert!(called.asked["grant"].is_null());
}

#[tokio::test]
async fn a_command_gets_no_secret() {
    let mut bench = Bench::with(|app| {
        app.config["agents"][0]["chat"]["apiKeyEnv"] = json!("FOR_THE_MODEL");
        let secrets = ["FOR_THE_MODEL", "OTHER_API_KEY", "GITHUB_TOKEN"].map(|name| (name, "hush-hush".to_owned()));
        app.env.extend(secrets.into_iter().chain([("GIT_AUTHOR_NAME", "harmless".to_owned())]));
    })
    .await;
    let variables = bench.shell("env").await.text;
    assert!(variables.contains("harmless") && !variables.contains("hush") && !variables.contains(TOKEN), "{variables}");
    if cfg!(target_os = "linux") {
        let of_the_server = bench.shell("cat /proc/$PPID/environ /proc/$PPID/task/*/environ").await.text;
        assert_eq!(of_the_server.contains("hush"), !has_landlock(), "{of_the_server}");
    }
}

#[tokio::test]
async fn output_too_long_for_the_context_still_names_its_file_and_its_ending() {
    let mut bench = Bench::with(|app| app.config["agents"][0]["chat"]["contextTokens"] = json!(8000)).await;
    let text = bench.shell("seq 100000; exit 3").await.text;
    let request = bench.app.model.requests().pop().unwrap();
    let read = request.body["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap();
    let ending = format!("[The whole output is in `{}`.]\n[Exit code 3.]", text.split('`').nth(1).unwrap());
    assert!(read.contains("left out to fit the context") && read.ends_with(&ending), "{read}");
}

#[tokio::test]
async fn stop_ends_the_whole_group() {
    let mut bench = Bench::new().await;
    let witness = bench.witness();
    bench.start_lasting(&format!("{GRANDCHILD}; wait")).await;
    bench.client.send("control", json!({"action": "cancel"})).await;
    assert_eq!(bench.client.until("turn_settled").await["status"], "interrupted");
    all_ended(witness).await;
}

#[tokio::test]
async fn sigterm_ends_the_whole_group_and_the_turn() {
    let mut bench = Bench::new().await;
    let witness = bench.witness();
    bench.start_lasting(&format!("trap '' TERM; {GRANDCHILD}; wait")).await;
    assert_eq!(bench.app.terminate().await.code(), Some(0));
    all_ended(witness).await;

    bench.app.start().await;
    let events = bench.app.events(&bench.client.session).await;
    let [.., result, settled] = &events[..] else { panic!("{events:?}") };
    assert_eq!((&result["type"], &result["ok"]), (&json!("tool_result"), &json!(false)));
    assert_eq!(settled["status"], "interrupted");
}

#[tokio::test]
async fn after_a_crash_the_command_is_ended_marked_and_not_run_again() {
    let mut bench = Bench::new().await;
    let witness = bench.witness();
    bench.start_lasting(&format!("echo ran >>runs; {GRANDCHILD}; wait")).await;
    bench.app.kill().await;
    all_ended(witness).await;

    bench.app.start().await;
    let events = bench.app.events(&bench.client.session).await;
    let result = events.iter().find(|event| event["type"] == "tool_result").unwrap();
    assert!(result["ok"] == false && result["result"].as_str().unwrap().contains("interrupted"), "{result}");
    bench.client = Client::join(&bench.app, &bench.client.session, json!({"afterSeq": events.len()})).await;
    assert_eq!(bench.client.turn(json!({"text": "and now?"})).await["status"], "completed");
    assert_eq!(bench.file("work/runs"), "ran\n");
}
