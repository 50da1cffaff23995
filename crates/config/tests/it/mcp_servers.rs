use std::path::Path;

use skilldock_config::{AgentConfig, LoadedConfig, UnsetVariable, edit_agents, expand_variables, load, parse};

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
    let LoadedConfig { config, warnings } = read(WRITTEN);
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
fn an_error_is_located_and_repeats_no_secret() {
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
        let text = format!("{{\"mcpServers\": {{\n\"a\": {entry}}}}}");
        let message = parse(Path::new("config.json"), &text).unwrap_err().to_string();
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
    let expand = |text| expand_variables(text, |name| (name == "KEY").then(|| "${KEY}é".to_owned()));
    assert_eq!(expand("é ${KEY}/${env:KEY} ${NONE:-x}${NONE:-}").unwrap(), "é ${KEY}é/${KEY}é x");
    assert_eq!(expand("$KEY ${1} ${} {a} ${KEY").unwrap(), "$KEY ${1} ${} {a} ${KEY");
    assert_eq!(expand("${NONE}"), Err(UnsetVariable("NONE".into())));
}
