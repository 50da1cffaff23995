//! Limits on the files that people write.

use serde_json::{Value, json};

use super::{KIB, MIB, assert_names, lists, manifest, nested, text};
use crate::support::App;

/// `json`, with spaces after it to make it this long.
fn padded(json: &str, bytes: usize) -> String {
    json.to_owned() + &" ".repeat(bytes - json.len())
}

fn deep(levels: usize) -> String {
    format!(r#"{{"deep": {}}}"#, lists(levels - 1))
}

fn skill(frontmatter: &str, body: &str) -> String {
    format!("---\nname: big\ndescription: Big.\n{frontmatter}\n---\n{body}")
}

#[tokio::test]
async fn a_file_past_a_limit_is_reported_and_left_as_it_is() {
    let app = App::started().await;
    app.write("data/applets/big/content.html", "<p>Hello</p>");
    let (presets, panel, meta) = ("data/presets.json", "data/panels/big.json", "data/applets/big/meta.json");
    let (skill_file, skills) = ("home/.claude/skills/big/SKILL.md", "/api/skills/list");
    let deep_schema = manifest("big", json!({"paramsSchema": {"default": nested(61)}})).to_string();
    let aliases = format!("a: &a x\nb: [{}]", ["*a"; 101].join(", "));
    let cases = [
        (presets, padded(r#"{"presets": []}"#, MIB + 1), "/api/presets", "1 MB"),
        (presets, deep(513), "/api/presets", "nesting depth"),
        (panel, padded("{}", 64 * KIB + 1), "/api/panels", "64 KiB"),
        (panel, deep_schema, "/api/panels", "64 levels"),
        (panel, deep(250), "/api/panels", "64 levels"),
        (panel, deep(30_000), "/api/panels", "nesting depth"),
        (meta, padded("{}", 16 * KIB + 1), "/api/applets", "16 KiB"),
        (meta, deep(513), "/api/applets", "nesting depth"),
        (meta, json!({"name": text(81)}).to_string(), "/api/applets", "80 characters"),
        (skill_file, padded(&skill("", ""), 2 * MIB + 1), skills, "2 MB"),
        (skill_file, skill(&format!("deep: {}", lists(32)), ""), skills, "32 levels"),
        (skill_file, skill(&aliases, ""), skills, "100 aliases"),
        (skill_file, skill(&format!("wide: [{}]", ["1"; 10_000].join(",")), ""), skills, "10000 values"),
    ];
    for (file, content, route, limit) in cases {
        app.write(file, &content);
        let (_, answer) = app.call(if route == skills { "POST" } else { "GET" }, route, Value::Null).await;
        let problems = json!([answer["error"], answer["ignored"], answer["data"][0]["errors"]]).to_string();
        assert!(problems.contains(limit), "{file}: {limit:?} is not in {problems:.500}");
        assert!(std::fs::read_to_string(app.path(file)).unwrap() == content);
    }

    // The deepest that the reader takes must fit on the stack.
    app.write(presets, &deep(511).replace(r#"{"deep""#, r#"{"presets": [], "deep""#));
    app.get("/api/presets").await;
    app.write(meta, &deep(511));
    assert_eq!(app.get("/api/applets").await["ignored"], json!([]));
}

#[tokio::test]
async fn a_config_past_a_limit_stops_the_start() {
    let app = App::new().await;
    for (content, limit) in [(padded("{}", MIB + 1), "1 MB"), (deep(513), "nesting depth")] {
        app.write("config.json", &content);
        let output = app.run(&["--config", "config.json", "--data-dir", "data", "--port", "0", "--no-open"]).await;
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(1) && stderr.contains(limit), "{stderr}");
        assert!(!app.path("data").exists());
    }
}

#[tokio::test]
async fn a_key_file_past_the_limit_is_not_sent() {
    let mut app = App::new().await;
    app.write("key", &text(64 * KIB + 1));
    app.config["agents"][0]["chat"]["apiKeyFile"] = json!("key");
    app.start().await;
    let mut client = app.chat().await;
    client.say("hi").await;
    assert_names(&client.until("error").await["message"], "65536 bytes");
    assert!(app.model.requests().is_empty());
}

#[tokio::test]
async fn an_install_record_past_the_limit_leaves_its_skill_alone() {
    let app = App::new().await;
    let record = app.path("skills/notes/.skilldock-install.json");
    std::fs::File::create(&record).unwrap().set_len(16 * MIB as u64 + 1).unwrap();
    let output = app.run(&["remove", "notes", "--out-dir", "skills", "--force"]).await;
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(1) && stderr.contains("16 MB"), "{stderr}");
    assert!(record.exists());
}
