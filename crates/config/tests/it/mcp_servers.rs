use std::path::Path;

use skilldock_config::{
    AgentConfig, LoadedConfig, McpServerConfig, Paths, UnsetVariable, add_mcp_servers, edit_agents, expand_environment,
    expand_variables, load, parse, read_snippet, remove_mcp_server,
};

const WRITTEN: &str = r#"{
  "mcpServers": {
    "My_Notes": { "command": "notes", "args": ["--port", 80], "env": { "api_key": "${KEY}", "API_KEY": true } },
    "my-notes": { "type": "streamable-http", "URL": "${BASE}/mcp", "headers": { "X-Api-Key": "${HOME} ${OTHER}" } },
    "old": { "type": "sse", "url": "http://127.0.0.1:1/sse", "disabled": true }
  }
}"#;

fn read(text: &str) -> LoadedConfig {
    parse(Path::new("config.json"), text).unwrap()
}

#[test]
fn names_and_values_are_kept_as_written() {
    let LoadedConfig { config, warnings, .. } = read(WRITTEN);
    assert_eq!(warnings, []);
    assert_eq!(config.mcp_servers.keys().collect::<Vec<_>>(), ["My_Notes", "my-notes", "old"]);
    let (program, address) = (&config.mcp_servers["My_Notes"], &config.mcp_servers["my-notes"]);
    assert_eq!(program.args, ["--port", "80"]);
    assert_eq!([&program.env["api_key"], &program.env["API_KEY"]], ["${KEY}", "true"]);
    assert_eq!(address.headers.keys().collect::<Vec<_>>(), ["X-Api-Key"]);
    assert_eq!(address.secret_variables().collect::<Vec<_>>(), ["OTHER", "BASE"]);
    assert_eq!(read(&WRITTEN.replace("mcpServers", "mcp_servers")).config, config);
}

#[test]
fn a_bad_entry_is_skipped_with_a_warning_that_is_located_and_repeats_no_secret() {
    let cases = [
        (r#""s3cret""#, "2: mcpServers.a: expected an object"),
        ("{}", "2: mcpServers.a: every server needs a `command` or a `url`"),
        (r#"{"command": "s3cret", "url": "http://s3cret"}"#, "2: mcpServers.a: give a `command` or a `url`, not both"),
        ("{\n\"url\": \"s3cret\"}", "3: mcpServers.a.url: expected an address"),
        ("{\"url\": \"http://a\",\n\"headers\": \"s3cret\"}", "3: mcpServers.a.headers: expected an object"),
        (r#"{"url": "http://a", "headers": {"Key: s3cret": ""}}"#, "2: mcpServers.a.headers: expected names"),
        (r#"{"url": "http://a", "type": "sse"}"#, "2: mcpServers.a.type: the older `sse`"),
        (r#"{"url": "http://a", "type": "s3cret"}"#, "2: mcpServers.a.type: expected `stdio` or `http`"),
        (r#"{"command": "a", "args": "--key s3cret"}"#, "2: mcpServers.a.args: expected a list"),
        (r#"{"command": "a", "env": {"KEY=s3cret": ""}}"#, "2: mcpServers.a.env: expected names"),
        ("{\"command\": \"a\", \"env\": {\n\"KEY\": [\"s3cret\"]}}", "3: mcpServers.a.env.KEY: expected a string"),
    ];
    for (entry, start) in cases {
        let text = format!("{{\"mcpServers\": {{\n\"a\": {entry}, \"b\": {{\"command\": \"b\"}}}}}}");
        let LoadedConfig { config, warnings, skipped_servers } = read(&text);
        assert_eq!((config.mcp_servers.len(), skipped_servers.len()), (1, 1));
        let message = warnings[0].to_string();
        assert!(message.starts_with(&format!("config.json:{start}")) && !message.contains("s3cret"), "{message}");
    }
}

#[test]
fn editing_agents_keeps_the_servers() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("config.json");
    std::fs::write(&file, WRITTEN).unwrap();
    edit_agents(&file, |agents| agents.push(AgentConfig { agent_id: "a".into(), ..Default::default() })).unwrap();
    let config = load(&file).unwrap().config;
    assert_eq!((config.agents.len(), config.mcp_servers), (1, read(WRITTEN).config.mcp_servers));
}

#[test]
fn variables_are_expanded_once() {
    let expand = |text| expand_variables(text, &|name| (name == "KEY").then(|| "${KEY}é".to_owned()));
    assert_eq!(expand("é ${KEY}/${env:KEY} ${NONE:-x}${NONE:-}").unwrap(), "é ${KEY}é/${KEY}é x");
    assert_eq!(expand("$KEY ${1} ${} {a} ${KEY").unwrap(), "$KEY ${1} ${} {a} ${KEY");
    assert_eq!(expand("${NONE}"), Err(UnsetVariable("NONE".into())));
}

#[test]
fn other_tools_spellings_mean_the_same() {
    let local =
        r#"{"command": "notes", "args": ["-v"], "env": {"KEY": "${env:KEY}"}, "disabled": true, "timeoutSeconds": 30}"#;
    let remote = r#"{"url": "http://a/mcp", "headers": {"Authorization": "Bearer ${KEY}"}, "excludeTools": ["x"]}"#;
    let cases = [
        (
            local,
            r#"{"command": ["notes", "-v"], "environment": {"KEY": "{env:KEY}"}, "enabled": false, "timeout": 30000}"#,
        ),
        (
            local,
            "[mcp_servers.a]\r\ncommand = 'notes'\r\nargs = ['-v']\r\nenv.KEY = '${env:KEY}'\r\nenabled = false\r\ntool_timeout_sec = 30.0",
        ),
        (
            remote,
            "```toml\n[mcp_servers.a]\nurl = 'http://a/mcp'\nbearer_token_env_var = 'KEY'\ndisabled_tools = ['x']\n```",
        ),
        (
            remote,
            r#""a": {"serverUrl": "http://a/mcp", "headers": {"Authorization": "Bearer ${KEY}"}, "disabledTools": ["x"]},"#,
        ),
        (
            remote,
            r#"{"mcp": {"servers": {"a": {"httpUrl": "http://a/mcp", "bearerTokenEnvVar": "KEY", "excludeTools": ["x"]}}}}"#,
        ),
    ];
    for (ours, theirs) in cases {
        assert_eq!(read_snippet(theirs, "a").unwrap(), read_snippet(ours, "a").unwrap(), "{theirs}");
    }
    assert_eq!(read_snippet("http://a/mcp", "").unwrap_err(), "This entry has no name. Give it one.");
}

#[test]
fn a_secret_is_neither_shown_nor_written_into_the_config() {
    let folder = tempfile::tempdir().unwrap();
    let paths = Paths { config_file: folder.path().join("config.json"), data_dir: folder.path().join("data") };
    let snippet = r#"{
        "a": {"command": "db", "args": ["postgres://me:s3cret@db/x", "--api-key", "s3cret", "--token=s3cret", "-v"], "env": {"MY_KEY": "s3cret", "LEVEL": "2"}},
        "b": {"url": "https://b.example/mcp?k=s3cret", "headers": {"Authorization": "Bearer s3cret"}}
    }"#;
    let given = read_snippet(snippet, "").unwrap();
    add_mcp_servers(&paths, given.clone()).unwrap();
    assert!(!std::fs::read_to_string(&paths.config_file).unwrap().contains("s3cret"));
    let stored = load(&paths.config_file).unwrap().config.mcp_servers;
    for (name, shown) in [("a", "db [hidden] --api-key [hidden] [hidden] -v"), ("b", "https://b.example/[hidden]")] {
        let (before, after) = (&given.iter().find(|it| it.0 == name).unwrap().1, &stored[name]);
        assert_eq!([before.shown(), after.shown()], [shown; 2]);
        let texts = |it: &McpServerConfig| -> Vec<String> {
            let texts = it.args.iter().chain(&it.url).chain(it.env.values()).chain(it.headers.values());
            texts.map(|text| expand_environment(text).unwrap()).collect()
        };
        assert_eq!(texts(before), texts(after));
    }
    assert!(add_mcp_servers(&paths, given).unwrap_err().to_string().contains("taken"));
    remove_mcp_server(&paths, "a").unwrap();
    assert_eq!(paths.data_dir.join("secrets").read_dir().unwrap().count(), 2);
}

/// The entry as `add_mcp_servers` writes it, and as it was given.
fn stored(folder: &Path, entry: &str) -> (McpServerConfig, McpServerConfig) {
    let paths = Paths { config_file: folder.join("config.json"), data_dir: folder.join("data") };
    let mut given = read_snippet(entry, "a").unwrap();
    add_mcp_servers(&paths, given.clone()).unwrap();
    assert!(!std::fs::read_to_string(&paths.config_file).unwrap().contains("s3cret"), "{entry}");
    let stored = load(&paths.config_file).unwrap().config.mcp_servers.remove("a").unwrap();
    (stored, given.remove(0).1)
}

#[test]
fn a_secret_beside_a_reference_or_as_its_default_is_moved_and_means_the_same() {
    for entry in [
        r#"{"command": "db", "env": {"MY_KEY": "${UNSET:-s3cret}", "A": "${API_KEY:-s3cret}", "PASS": "s3cret${"}}"#,
        r#"{"command": "db", "args": ["postgres://u:s3cret@${HOST}/db", "x://u:${UNSET:-s3cret}@h:${HOST}"]}"#,
        r#"{"command": "db", "args": ["--token=${HOST:-s3cret}", "--key", "s3cret ${HOST}"]}"#,
        r#"{"command": "db --host ${HOST} --token s3cret"}"#,
        r#"{"url": "${HOST}/mcp?k=s3cret", "headers": {"Authorization": "Bearer ${UNSET:-s3cret}"}}"#,
        r#"{"url": "https://b.example/${HOST}?k=s3cret"}"#,
        r#"{"url": "https://u:s3cret@${HOST}/mcp"}"#,
    ] {
        let folder = tempfile::tempdir().unwrap();
        let (after, before) = stored(folder.path(), entry);
        assert!(!before.shown().contains("s3cret") && before.shown() == after.shown(), "{entry}");
        let look_up = |name: &str| match name.strip_prefix("file:") {
            Some(file) => Some(std::fs::read_to_string(file).unwrap().trim().to_owned()),
            None => (name == "HOST").then(|| "host".to_owned()),
        };
        let texts = |it: &McpServerConfig| -> Vec<String> {
            let texts = it.command.iter().chain(&it.args).chain(&it.url).chain(it.env.values());
            texts.chain(it.headers.values()).map(|text| expand_variables(text, &look_up).unwrap()).collect()
        };
        assert_eq!(texts(&before), texts(&after));
        let files = folder.path().join("data/secrets").read_dir().unwrap().count();
        assert_eq!(after.secret_files().count(), files, "{entry}");
    }
}

#[test]
fn a_text_whose_secrets_are_all_references_stays_readable() {
    for entry in [
        r#"{"url": "https://${HOST:-b.example}/mcp?k=${KEY}", "headers": {"Authorization": "Bearer ${TOKEN}"}}"#,
        r#"{"command": "db", "args": ["postgres://u:${PASS}@db/x", "--token=${T}", "--header", "Authorization: Bearer ${T}"]}"#,
        r#"{"command": "db", "env": {"KEY": "${KEY:-}", "PORT": "${PORT:-80}", "DATA": "${HOME}/notes-of-the-year-2024"}}"#,
        r#"{"command": "db --token ${TOKEN}"}"#,
    ] {
        let (after, before) = stored(tempfile::tempdir().unwrap().path(), entry);
        assert_eq!(after, before);
    }
}
