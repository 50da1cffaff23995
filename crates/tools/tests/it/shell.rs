use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::json;
use skilldock_protocol::Preview;
use skilldock_tools::run_check;
use tokio::process::{Child, Command};

use crate::support::{Called, Project, TIMEOUT};

/// Starts a grandchild that holds the pipe `alive` open for as long as it lives.
const GRANDCHILD: &str = "exec 4>alive; sh -c 'sleep 300 & wait' & echo started";

async fn shell(project: &Project, command: &str) -> Called {
    project.call("shell", json!({"command": command})).await
}

/// Gives a process that ends when all who opened `alive` have.
fn witness(project: &Project) -> Child {
    project.make_pipe("work/alive");
    Command::new("cat").arg(project.path("work/alive")).stdin(Stdio::null()).kill_on_drop(true).spawn().unwrap()
}

async fn all_ended(mut witness: Child) {
    assert!(tokio::time::timeout(TIMEOUT, witness.wait()).await.expect("a process lives on").unwrap().success());
}

#[tokio::test]
async fn a_command_gives_its_output_and_how_it_ended() {
    let project = Project::new();
    let failed = shell(&project, "cat; head -1 hello.txt; echo é >/dev/stderr; printf end; exit 3").await;
    assert_eq!((failed.output.ok, failed.output.text.as_str()), (false, "one\né\nend\n[Exit code 3.]"));
    assert_eq!(failed.streamed, "one\né\nend");
    assert_eq!(shell(&project, "true & wait").await.output.text, "[The command succeeded, with no output.]");
    project.refused("shell", json!({"command": " "}), "A command must be").await;

    project.write("skills/notes/date.sh", "#!/bin/sh\necho \"dated $1\"\n");
    std::fs::set_permissions(project.path("skills/notes/date.sh"), PermissionsExt::from_mode(0o755)).unwrap();
    assert_eq!(shell(&project, "../skills/notes/date.sh today").await.output.text, "dated today\n");
}

#[tokio::test]
async fn a_denied_command_does_not_run() {
    let project = Project::new();
    let denied = project.decide("shell", json!({"command": "touch ran"}), || false).await;
    let working_dir = project.path("work").display().to_string();
    assert_eq!(
        denied.asked.unwrap().preview,
        Preview::Command { command: "touch ran".into(), working_dir, access: Default::default() }
    );
    assert!(denied.output.text.contains("denied") && !project.path("work/ran").exists());
}

#[tokio::test]
async fn long_output_is_cut_and_the_whole_can_be_read() {
    let project = Project::new();
    let text = shell(&project, "seq 100000").await.output.text;
    assert!(text.starts_with("1\n2\n") && text.contains("99999\n100000\n[The whole output") && text.len() < 32_000);
    let saved = text.split('`').nth(1).unwrap();
    assert_eq!(project.file(saved), (1..=100_000).map(|n| format!("{n}\n")).collect::<String>());
    assert!(project.text("read", json!({"path": saved, "offset": 50_000, "limit": 1})).await.starts_with("50000\n"));
    assert_eq!(shell(&project, &format!("grep -x 777 {saved}")).await.output.text, "777\n");

    let flood = shell(&project, "yes 123456789 | head -c 12000000; echo end").await.output.text;
    assert!(flood.contains("end\n[The first 10 MB"));
    assert_eq!(project.file(flood.split('`').nth(1).unwrap()).len(), 10 << 20);
}

#[tokio::test]
async fn a_background_child_neither_holds_the_call_nor_outlives_it() {
    let project = Project::new();
    let witness = witness(&project);
    assert_eq!(shell(&project, GRANDCHILD).await.output.text, "started\n");
    all_ended(witness).await;
    // With job control, the child has a group of its own. It ends once the pipe has no reader.
    assert!(shell(&project, "set -m; while echo tick; do sleep 0.1; done &").await.output.ok);
}

#[tokio::test]
async fn the_time_limit_ends_the_whole_group() {
    let project = Project::new();
    let witness = witness(&project);
    let arguments = json!({"command": format!("{GRANDCHILD}; wait"), "timeoutSeconds": 2});
    let output = project.call("shell", arguments).await.output;
    assert_eq!((output.ok, &*output.text), (false, "started\n[The command was stopped at its time limit of 2 s.]"));
    all_ended(witness).await;
}

#[tokio::test]
async fn a_projects_secret_is_hidden_in_saved_output_a_background_log_and_an_evals_check() {
    let project = Project::new();
    project.write("work/.env", "API_KEY=hush-hush-hush\n");
    let text = shell(&project, "seq 20000; echo hush-hush-hush; seq 20000").await.output.text;
    let saved = project.file(text.split('`').nth(1).unwrap());
    assert!(saved.contains("20000\n[secret hidden]\n1\n") && !saved.contains("hush"));
    let log = project.text("shell", json!({"command": "echo hush-hush-hush", "background": true})).await;
    assert!(log.contains("[secret hidden]"), "{log}");
    let check = run_check(project.workspace.clone(), project.path("skills/notes"), "cat .env".to_owned()).await;
    assert_eq!(check, Ok((0, "API_KEY=[secret hidden]\n".to_owned())));
}

#[tokio::test]
async fn a_secret_is_hidden_however_its_line_is_written() {
    let project = Project::new();
    let written = [
        ("API_KEY=hush-plain # live", "hush-plain"),
        ("export API_KEY = hush-tabbed\t# live\r", "hush-tabbed"),
        ("API_KEY=hush-close#live", "hush-close"),
        ("API_KEY=hush#within # live", "hush#within"),
        ("TOKEN='hush-quoted' # see #12", "hush-quoted"),
        ("TOKEN=\"hush-double\"#live", "hush-double"),
        (r#"TOKEN="hush\"escaped" # live"#, r#"hush"escaped"#),
        ("A_TOKEN=hush-2024#one\nB_TOKEN=hush-2024#longer", "hush-2024#longer"),
        ("TOKEN=\"hush-unclosed\ngood morning", "hush-unclosed"),
        ("PASSWORD='hush #inner'", "hush #inner"),
        ("SECRET=\"first line\nhush-second==\nlast line\"", "hush-second=="),
        (r#"SECRET="first line\nhush-escaped\nlast line""#, "hush-escaped"),
    ];
    for (line, secret) in written {
        project.write("work/.env", format!("{line}\nGREETING=good morning\n"));
        let text = project.shell(&format!("echo '{secret}' good morning")).await.text;
        assert_eq!(text, "[secret hidden] good morning\n", "{line}");
    }
}
