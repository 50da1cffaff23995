use std::path::Path;

use skilldock_config::{MAX_CONFIG_BYTES, ToolExposure, load, parse};
use skilldock_protocol::{Prices, Provider};

const CLEAN: &str = r#"{
  "agents": [
    {
      "agentId": "café",
      "toolExposure": "skills",
      "chat": { "provider": "openai", "models": ["a"] }
    }
  ]
}"#;

fn error(text: &str) -> String {
    parse(Path::new("config.json"), text).unwrap_err().to_string()
}

fn load_bytes(bytes: &[u8]) -> Result<skilldock_config::LoadedConfig, skilldock_config::ConfigProblem> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("config.json");
    std::fs::write(&file, bytes).unwrap();
    load(&file)
}

#[test]
fn a_file_as_people_save_it_gives_the_clean_result() {
    let clean = load_bytes(CLEAN.as_bytes()).unwrap();
    let agent = &clean.config.agents[0];
    assert_eq!((agent.agent_id.as_str(), agent.tool_exposure), ("café", ToolExposure::Skills));
    assert_eq!(agent.chat.as_ref().unwrap().provider, Provider::Openai);

    let utf16: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(load_bytes(&utf16).unwrap(), clean);
    for variant in [
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace("\"a\"]", "\"a\",],"),
        format!("// mine\n{CLEAN}"),
        CLEAN.replace("agentId", "agent_id").replace("toolExposure", "ToolExposure"),
        CLEAN.replace("openai", "OpenAI").replace("skills", "SKILLS"),
        CLEAN.replace("\"toolExposure\"", "\"defaultSkillIds\": null, \"toolExposure\""),
    ] {
        assert_eq!(load_bytes(variant.as_bytes()).unwrap(), clean, "{variant}");
    }
}

#[test]
fn a_whole_number_may_have_quotes_or_a_point_but_no_separator() {
    let with = |number: &str| CLEAN.replace("\"models\"", &format!("\"contextTokens\": {number}, \"models\""));
    for number in ["16000", "\"16000\"", "16000.0"] {
        let config = load_bytes(with(number).as_bytes()).unwrap().config;
        assert_eq!(config.agents[0].chat.as_ref().unwrap().context_tokens, Some(16_000), "{number}");
    }
    for number in ["\"16,000\"", "\"16.000\"", "16.000", "16.5"] {
        assert!(error(&with(number)).starts_with("config.json:6: agents[0].chat.contextTokens"), "{number}");
    }
}

#[test]
fn a_missing_or_empty_file_has_no_agents() {
    assert!(load(Path::new("no/such/config.json")).unwrap().config.agents.is_empty());
    assert!(load_bytes(b" \n").unwrap().config.agents.is_empty());
}

#[test]
fn an_error_names_the_file_line_and_key() {
    let cases = [
        (CLEAN.replace("\"skills\"", "\"some\""), "config.json:5: agents[0].toolExposure: unknown value `some`"),
        (CLEAN.replace("[\"a\"]", "7"), "config.json:6: agents[0].chat.models: invalid type: integer `7`"),
        (CLEAN.replace("\"agentId\": \"café\",", ""), "config.json:3: agents[0].agentId: every agent needs"),
        (CLEAN.replace("openai", "openai-compatible"), "config.json:6: agents[0].chat.baseUrl: an `openai-compat"),
        (CLEAN.replace("\"toolExposure\"", "\"agentId\""), "config.json:5: agents[0].agentId: this key is given twice"),
        (CLEAN.replace("\"skills\"", ":"), "config.json:5: not valid JSON"),
        (r#"{"agents": [{"agentId": "a"}, {"agentId": "a"}]}"#.into(), "config.json:1: agents[1].agentId: an earlier"),
        (r#"{"publicUrl": "example.test"}"#.into(), "config.json:1: publicUrl: expected an address"),
        ("[]".into(), "config.json:1: expected an object"),
    ];
    for (text, start) in cases {
        assert!(error(&text).starts_with(start), "{}", error(&text));
    }
}

#[test]
fn an_unknown_key_earns_a_warning_with_the_nearest() {
    let loaded = parse(Path::new("config.json"), &CLEAN.replace("toolExposure", "skillRoot")).unwrap();
    assert_eq!(
        loaded.warnings[0].to_string(),
        "config.json:5: agents[0].skillRoot: unknown key, ignored; the nearest known one is `skillsRoots`"
    );
}

#[test]
fn a_key_pasted_in_place_of_a_variable_is_not_repeated() {
    for key in ["sk-secret-123", "AIzaSyD0secret0secret0secret0secret0123"] {
        let message = error(&CLEAN.replace("\"models\"", &format!("\"apiKeyEnv\": \"{key}\", \"models\"")));
        assert!(message.contains("apiKeyEnv") && !message.contains(key), "{message}");
    }
}

#[test]
fn input_past_the_limits_is_refused() {
    let large = vec![b' '; MAX_CONFIG_BYTES as usize + 1];
    assert!(load_bytes(&large).unwrap_err().message.contains("larger than 1 MB"));
    assert!(error(&"[".repeat(100_000)).contains("not valid JSON"));
    assert!(load_bytes(b"{\0}\0").unwrap_err().message.contains("is not text"));
}

#[test]
fn skill_filters_have_short_names_too_and_a_bad_token_is_located() {
    let with = |keys: &str| CLEAN.replace("\"toolExposure\"", &format!("{keys}, \"toolExposure\""));
    let long = load_bytes(with(r#""skillsInclude": ["codex"], "skillsExclude": ["a*"]"#).as_bytes()).unwrap();
    assert_eq!(long.config.agents[0].skill_filter().to_string(), "state: enabled; include: codex; exclude: a*");
    assert_eq!(load_bytes(with(r#""include": ["codex"], "Exclude": ["a*"]"#).as_bytes()).unwrap(), long);
    let message = error(&with("\"skillsExclude\": [\"a\",\n\"codex:@plugins\"]"));
    assert!(message.starts_with("config.json:6: agents[0].skillsExclude[1]: `codex:@plugins` is not"), "{message}");
}

fn with_chat(chat: &str) -> String {
    format!(r#"{{"agents": [{{"agentId": "a", "chat": {{{chat}}}}}]}}"#)
}

#[test]
fn a_programs_command_may_be_a_line_a_list_or_have_args() {
    let words = |chat: &str| {
        let loaded = parse(Path::new("config.json"), &with_chat(chat)).unwrap();
        assert_eq!(loaded.warnings, []);
        loaded.config.agents[0].chat.as_ref().unwrap().command_words().unwrap()
    };
    for command in [r#""run 'a b' -c""#, r#"["run", "a b", "-c"]"#, r#""run", "args": ["a b", "-c"]"#] {
        assert_eq!(words(&format!(r#""provider": "ACP", "command": {command}"#)), ["run", "a b", "-c"]);
    }
    assert_eq!(words(r#""provider": "codex", "env": {"CODEX_HOME": "/x"}"#), ["codex"]);
}

#[test]
fn a_programs_mistakes_name_their_key() {
    for (chat, expected) in [
        (r#""provider": "acp""#, "chat.command: expected the program to run"),
        (r#""provider": "acp", "command": "run 'a""#, "chat.command: a quote is left open"),
        (r#""provider": "acp", "command": 7"#, "chat.command: expected a command such as"),
        (r#""command": "codex""#, "chat.provider: an agent with a `command` needs"),
        (r#""provider": "codex", "mode": "fast""#, "chat.mode: expected one of Codex's sandboxes"),
        (r#""provider": "codex", "baseUrl": "http://127.0.0.1:1""#, "chat.baseUrl: this program chooses"),
    ] {
        let message = error(&with_chat(chat));
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn prices_and_headers_are_read_as_people_write_them() {
    let with = |keys: &str| CLEAN.replace(r#""models": ["a"]"#, keys);
    let written = with(r#""Prices": {"input": 3, "Output": "15.5", "cached_input": 0}, "headers": {"X_Team": 7}"#);
    let loaded = load_bytes(written.as_bytes()).unwrap();
    let chat = loaded.config.agents[0].chat.clone().unwrap();
    assert_eq!(chat.prices, Some(Prices { input: 3.0, output: 15.5, cached_input: Some(0.0), cache_write: None }));
    assert_eq!((chat.headers, loaded.warnings.len()), ([("X_Team".into(), "7".into())].into(), 0));

    for (keys, words) in [
        (r#""prices": {"input": 3}"#, "missing field `output`"),
        (r#""prices": {"input": "0,5", "output": 1}"#, "chat.prices.input"),
        (r#""prices": {"input": -1, "output": 1}"#, "US dollars a million tokens"),
        (r#""headers": {"Authorization: sk-secret": ""}"#, "expected names with their values"),
    ] {
        let error = error(&with(keys));
        assert!(error.contains(words) && !error.contains("sk-secret"), "{error}");
    }
}

#[test]
fn a_config_in_windows_1252_keeps_its_accents() {
    let text = |name: &[u8]| [br#"{"agents": [{"agentId": "a", "displayName": ""#, name, br#""}]}"#].concat();
    let legacy = load_bytes(&text(b"R\xe9dacteur fran\xe7ais")).unwrap();
    assert_eq!(legacy, load_bytes(&text("Rédacteur français".as_bytes())).unwrap());
}
