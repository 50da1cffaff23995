use std::os::unix::fs::PermissionsExt;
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
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement).handle_access(AccessFs::Truncate).is_ok()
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
async fn a_command_gives_its_output_and_how_it_ended() {
    let mut bench = Bench::new().await;
    let failed = bench.shell("cat; head -1 hello.txt; echo é >/dev/stderr; printf end; exit 3").await;
    assert_eq!((failed.ok, failed.text.as_str()), (false, "one\né\nend\n[Exit code 3.]"));
    let deltas = bench.client.all("tool_output", "delta");
    assert_eq!(deltas.iter().map(|delta| delta.as_str().unwrap()).collect::<String>(), "one\né\nend");
    assert_eq!(bench.shell("true & wait").await.text, "[The command succeeded, with no output.]");
    bench.refused("shell", json!({"command": " "}), "A command must be").await;

    bench.app.write("skills/notes/date.sh", "#!/bin/sh\necho \"dated $1\"\n");
    std::fs::set_permissions(bench.app.path("skills/notes/date.sh"), PermissionsExt::from_mode(0o755)).unwrap();
    bench.select("notes").await;
    assert_eq!(bench.shell("../skills/notes/date.sh today").await.text, "dated today\n");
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
            "ls ../data",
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
async fn a_working_folder_that_holds_the_config_is_said_to_be_unconfined() {
    let mut bench = Bench::with(|app| app.config["agents"][0]["workingDir"] = json!(".")).await;
    let called = bench.shell("cat work/hello.txt").await;
    let caution = called.asked["caution"].as_str().unwrap();
    assert!(called.ok && caution.contains("not confined"), "{called:?}");
    assert_eq!(caution.contains("working folder contains"), has_landlock());
    assert_eq!(called.asked["grant"]["covers"], "all unconfined commands");
}

#[tokio::test]
async fn a_command_gets_no_secret() {
    let mut bench = Bench::with(|app| {
        app.config["agents"][0]["chat"]["apiKeyEnv"] = json!("FOR_THE_MODEL");
        let secrets = ["FOR_THE_MODEL", "OTHER_API_KEY", "GITHUB_TOKEN"].map(|name| (name, "hush-hush".to_owned()));
        app.env.extend(secrets.into_iter().chain([("GIT_CONFIG_KEY_0", "harmless".to_owned())]));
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
async fn long_output_is_cut_and_the_whole_can_be_read() {
    let mut bench = Bench::new().await;
    let text = bench.shell("seq 100000").await.text;
    assert!(text.starts_with("1\n2\n") && text.contains("99999\n100000\n[The whole output") && text.len() < 32_000);
    let saved = text.split('`').nth(1).unwrap();
    assert_eq!(bench.file(saved), (1..=100_000).map(|n| format!("{n}\n")).collect::<String>());
    assert!(bench.text("read", json!({"path": saved, "offset": 50_000, "limit": 1})).await.starts_with("50000\n"));
    assert_eq!(bench.shell(&format!("grep -x 777 {saved}")).await.text, "777\n");

    let flood = bench.shell("yes 123456789 | head -c 12000000; echo end").await.text;
    assert!(flood.contains("end\n[The first 10 MB"));
    assert_eq!(bench.file(flood.split('`').nth(1).unwrap()).len(), 10 << 20);
}

#[tokio::test]
async fn a_background_child_neither_holds_the_call_nor_outlives_it() {
    let mut bench = Bench::new().await;
    let witness = bench.witness();
    assert_eq!(bench.shell(GRANDCHILD).await.text, "started\n");
    all_ended(witness).await;
    // With job control, the child has a group of its own. It ends once the pipe has no reader.
    assert!(bench.shell("set -m; while echo tick; do sleep 0.1; done &").await.ok);
}

#[tokio::test]
async fn the_time_limit_ends_the_whole_group() {
    let mut bench = Bench::new().await;
    let witness = bench.witness();
    let called = bench.call("shell", json!({"command": format!("{GRANDCHILD}; wait"), "timeoutSeconds": 2})).await;
    assert_eq!(
        (called.ok, called.text.as_str()),
        (false, "started\n[The command was stopped at its time limit of 2 s.]")
    );
    all_ended(witness).await;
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
