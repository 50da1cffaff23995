use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::App;

async fn one_line_failure(app: &App, arguments: &[&str]) -> String {
    let output = app.run(&[arguments, &["--no-open"]].concat()).await;
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), stderr.lines().count()), (Some(1), 1), "{stderr}");
    stderr
}

#[tokio::test]
async fn each_reason_not_to_start_gets_one_clear_line() {
    let app = App::started().await;
    app.write("bad.json", "{\n  \"agents\": [\n    {\"agentId\": 7}\n  ]\n}");
    let port = app.port.to_string();
    let cases: [(&[&str], &str); 5] = [
        (&["--config", "bad.json"], "bad.json:3: agents[0].agentId"),
        (&["--config", "skills"], "skills is a folder"),
        (&["--data-dir", "other", "--port", &port], "is in use"),
        (&["--data-dir", "data", "--port", "0"], "another Skilldock is using the data folder"),
        (&["--data-dir", "bad.json/data", "--port", "0"], "cannot write to the data folder"),
    ];
    for (arguments, cause) in cases {
        let line = one_line_failure(&app, arguments).await;
        assert!(line.contains(cause), "{line}");
    }
    assert_eq!(app.run(&["--no-such-flag"]).await.status.code(), Some(2));
}

#[tokio::test]
async fn the_token_is_made_once_and_kept_private() {
    let mut app = App::new().await;
    app.env.clear();
    app.config["agents"][0]["skillRoots"] = json!([]);
    app.start().await;
    let token = std::fs::read_to_string(app.path("data/token")).unwrap();
    assert!(app.link.ends_with(&format!("/?token={}", token.trim())));
    for file in ["data/token", "data/skilldock.db"] {
        assert_eq!(std::fs::metadata(app.path(file)).unwrap().permissions().mode() & 0o777, 0o600);
    }
    assert!(app.stderr().contains("the nearest known one is `skillsRoots`"));
    app.kill().await;
    app.start().await;
    assert!(app.link.ends_with(token.trim()));
}
