use std::os::unix::fs::PermissionsExt;

use skilldock_config::{AgentConfig, ChatConfig, EditError, edit_agents, load};

const WRITTEN: &str = r#"{
  // Mine.
  "later": 1,
  "agents": [
    { "agent_id": "a", "colour": "red", "chat": { "provider": "ollama", "retries": 2, "models": ["x"] } },
    // The second.
    { "agentId": "b", "Display_Name": "Bee" }
  ]
}
"#;

fn edited(text: &str, change: impl FnOnce(&mut Vec<AgentConfig>)) -> (Result<(), EditError>, String) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("config.json");
    std::fs::write(&file, text).unwrap();
    (edit_agents(&file, change), std::fs::read_to_string(&file).unwrap())
}

#[test]
fn an_edit_touches_only_what_changed() {
    let (result, text) = edited(WRITTEN, |agents| {
        agents[0].chat.as_mut().unwrap().models = vec!["y".into()];
        agents[1].display_name = Some("Wasp".into());
    });
    result.unwrap();
    assert_eq!(text, WRITTEN.replace("\"x\"", "\"y\"").replace("Bee", "Wasp"));
}

#[test]
fn moving_and_removing_agents_keeps_the_rest() {
    let (result, text) = edited(WRITTEN, |agents| agents.swap(0, 1));
    result.unwrap();
    assert!(text.find("Bee") < text.find("red") && text.contains("// The second.") && text.contains("\"retries\": 2"));
    let (result, text) = edited(WRITTEN, |agents| drop(agents.remove(0)));
    result.unwrap();
    assert!(!text.contains("red") && text.contains("Bee") && text.contains("\"later\": 1"));
}

#[test]
fn any_text_comes_back_as_it_went_in() {
    let prompt = "Say \"hi\" \\ C:\\new\n\tthen \u{1} stop, 谢谢";
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("new/config.json");
    let chat = ChatConfig { base_url: Some("http://127.0.0.1:1".into()), ..Default::default() };
    let agent = AgentConfig {
        agent_id: "a".into(),
        system_prompt: Some(prompt.into()),
        chat: Some(chat),
        ..Default::default()
    };
    edit_agents(&file, |agents| agents.push(agent.clone())).unwrap();
    assert_eq!(load(&file).unwrap().config.agents, [agent]);
    let strict: serde_json::Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    assert_eq!(strict["agents"][0]["systemPrompt"], prompt);
}

#[test]
fn a_broken_file_or_a_breaking_change_writes_nothing() {
    let (result, text) = edited("{\"agents\": 7}", Vec::clear);
    assert!(matches!(result, Err(EditError::File(_))) && text == "{\"agents\": 7}");
    let (result, text) = edited(WRITTEN, |agents| agents[0].chat.as_mut().unwrap().base_url = Some("nowhere".into()));
    assert!(result.unwrap_err().to_string().starts_with("baseUrl: expected an address") && text == WRITTEN);
}

#[test]
fn a_linked_config_stays_a_link_and_keeps_its_mode() {
    let folder = tempfile::tempdir().unwrap();
    let (real, link) = (folder.path().join("real.json"), folder.path().join("config.json"));
    std::fs::write(&real, WRITTEN).unwrap();
    std::fs::set_permissions(&real, std::fs::Permissions::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink(&real, &link).unwrap();
    edit_agents(&link, Vec::clear).unwrap();
    assert!(link.is_symlink() && load(&real).unwrap().config.agents.is_empty());
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn headers_and_prices_stay_through_an_edit_and_can_be_removed() {
    let written = WRITTEN.replace(r#""retries": 2"#, r#""headers": {"X": "1"}, "prices": {"input": 1, "output": 2}"#);
    let (result, text) = edited(&written, |agents| agents[0].chat.as_mut().unwrap().models = vec!["y".into()]);
    assert_eq!((result.is_ok(), text), (true, written.replace("\"x\"", "\"y\"")));

    let (result, text) = edited(&written, |agents| {
        let chat = agents[0].chat.as_mut().unwrap();
        (chat.headers, chat.prices) = Default::default();
    });
    assert_eq!((result.is_ok(), text), (true, WRITTEN.replace(r#""retries": 2, "#, "")));
}
