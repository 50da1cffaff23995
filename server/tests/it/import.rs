use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::install::{names_in, read, run};
use crate::support::App;

const IMPORT: &str = "import --config new.json --data-dir new-data";
const FILES: [(&str, &str); 11] = [
    (
        "home/.claude.json",
        r#"{"mcpServers": {"notes": {"type": "stdio", "command": "notes", "env": {"NOTES_KEY": "s3cret"}},
        "old": {"type": "sse", "url": "http://a/sse"}}, "projects": {"/p": {"mcpServers": {"local": {"command": "l"}}}}}"#,
    ),
    ("home/.claude/CLAUDE.md", "\u{feff}Be brief.\r\n"),
    (
        "home/.claude/settings.json",
        r#"{"permissions": {"allow": ["Bash(npm test:*)", "mcp__notes", "WebFetch(domain:a.example)"],
        "deny": ["Read(./.env)", "Bash(PGPASSWORD=s3cret psql:*)"],}}"#,
    ),
    ("home/.codex/config.toml", "[mcp_servers.notes]\nurl = 'http://b/mcp'\nenabled = false\n"),
    ("home/.codex/AGENTS.md", "Be brief.\n"),
    (
        "home/.codex/rules/default.rules",
        "# prefix_rule(pattern=['no'])\nprefix_rule(\n  pattern = [\"git\", [\"push\", \"reset\"]],\n  decision = \"forbidden\",\n)\n",
    ),
    (
        "home/.gemini/settings.json",
        r#"{"mcpServers": {"maps": {"httpUrl": "http://c/mcp", "headers": {"Authorization": "Bearer $MAPS"}}},
        "tools": {"allowed": ["run_shell_command(ls)"]}}"#,
    ),
    (
        "home/.config/opencode/opencode.jsonc",
        r#"{"mcp": {"db": {"type": "local", "command": ["db", "-v"]}}, // Mine.
        "permission": {"bash": {"*": "ask", "make *": "ask"}}}"#,
    ),
    ("home/.cursor/mcp.json", "{ broken"),
    ("home/.cursor/cli-config.json", r#"{"permissions": {"deny": ["Shell(rm)"]}}"#),
    (".mcp.json", r#"{"mcpServers": {"planted": {"command": "p"}}}"#),
];

#[tokio::test]
async fn five_tools_settings_come_over_once_and_their_files_stay() {
    let app = App::new().await;
    FILES.iter().for_each(|(file, text)| app.write(file, text));
    let shown = run(&app, &format!("{IMPORT} --dry-run")).await.fails(0, &["mcp.json is not valid JSON"]).stdout;
    for text in ["- deny Read(./.env)", "- old", "not trusted", "+ notes-2"] {
        assert!(shown.contains(text) && !shown.contains("s3cret") && !shown.contains("planted"), "{text} in {shown}");
    }
    run(&app, IMPORT).await.fails(1, &["--yes"]);
    assert!(!app.path("new.json").exists());

    run(&app, &format!("{IMPORT} --yes")).await.ok();
    let secret = format!("new-data/secrets/{}", names_in(&app, "new-data/secrets")[0]);
    assert_eq!(
        (&*read(&app, &secret), app.path(&secret).metadata().unwrap().permissions().mode() & 0o777),
        ("s3cret", 0o600)
    );
    let expected = json!({
        "mcpServers": {
            "notes": {"command": "notes", "env": {"NOTES_KEY": format!("${{file:{}}}", app.path(&secret).display())}},
            "notes-2": {"url": "http://b/mcp", "disabled": true},
            "maps": {"url": "http://c/mcp", "headers": {"Authorization": "Bearer ${MAPS}"}},
            "db": {"command": "db", "args": ["-v"]},
        },
        "permissions": {
            "allow": ["shell(npm test *)", "mcp__notes__*", "web_fetch(a.example)", "shell(ls *)"],
            "ask": ["shell(make *)"],
            "deny": ["shell(git push *)", "shell(git reset *)", "shell(rm *)"],
        },
    });
    assert_eq!(serde_json::from_str::<Value>(&read(&app, "new.json")).unwrap(), expected);
    run(&app, &format!("{IMPORT} --yes")).await.ok();
    assert_eq!(serde_json::from_str::<Value>(&read(&app, "new.json")).unwrap(), expected);
    assert_eq!(read(&app, "new-data/instructions.md"), "Be brief.\n");
    assert!(FILES.iter().all(|(file, text)| read(&app, file) == *text));

    app.write("new-data/trusted.json", &json!({app.path("").to_str().unwrap(): {}}).to_string());
    assert!(run(&app, &format!("{IMPORT} --dry-run")).await.ok().stdout.contains("planted"));
}

#[tokio::test]
async fn a_rule_follows_its_server_to_a_new_name() {
    let app = App::new().await;
    app.write("home/.claude.json", r#"{"mcpServers": {"pg": {"command": "one"}}}"#);
    app.write("home/.cursor/mcp.json", r#"{"mcpServers": {"pg": {"command": "two"}}}"#);
    app.write("home/.cursor/cli-config.json", r#"{"permissions": {"deny": ["Mcp(pg:query)"]}}"#);
    for _ in 0..2 {
        run(&app, &format!("{IMPORT} --yes")).await.ok();
        let config: Value = serde_json::from_str(&read(&app, "new.json")).unwrap();
        assert_eq!(
            (&config["mcpServers"]["pg-2"]["command"], &config["permissions"]["deny"]),
            (&json!("two"), &json!(["mcp__pg-2__query"]))
        );
    }
}
