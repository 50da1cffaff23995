//! The registry on a real config file. Every agent here names its service, so nothing is detected.

use std::fs;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use skilldock_agent_registry::AgentRegistry;
use skilldock_config::Paths;
use skilldock_protocol::limits::{MAX_ID_BYTES, MAX_PATH_BYTES};
use skilldock_protocol::{AgentDraft, AgentSettings, ErrorCode, KeyChange};
use skilldock_test_support::ScriptedModel;
use tempfile::TempDir;

struct Setup {
    registry: Arc<AgentRegistry>,
    _model: ScriptedModel,
    _folder: TempDir,
}

impl Setup {
    /// Each agent with no command gets the scripted service, along with the `chat` fields that it has.
    async fn with(mut agents: Value) -> Self {
        let (folder, model) = (TempDir::new().unwrap(), ScriptedModel::start().await);
        model.serve("/v1/models", 200, json!({"data": [{"id": "listed"}]}));
        for agent in agents.as_array_mut().unwrap() {
            if agent["chat"]["command"].is_string() {
                continue;
            }
            agent["chat"]["provider"] = json!("openai-compatible");
            agent["chat"]["baseUrl"] = json!(model.base_url());
        }
        let paths = Paths { config_file: folder.path().join("config.json"), data_dir: folder.path().join("data") };
        fs::write(&paths.config_file, json!({"agents": agents}).to_string()).unwrap();
        let loaded = skilldock_config::load(&paths.config_file).unwrap();
        Self { registry: AgentRegistry::open(paths, loaded, None).await, _model: model, _folder: folder }
    }

    fn ids(&self) -> Vec<String> {
        self.registry.agents().iter().map(|agent| agent.id().to_owned()).collect()
    }

    fn edit_config(&self, from: &str, to: &str) {
        let file = &self.registry.paths().config_file;
        fs::write(file, fs::read_to_string(file).unwrap().replace(from, to)).unwrap();
    }
}

#[tokio::test]
async fn an_agent_is_found_by_its_id_or_is_the_first() {
    let Setup { registry, .. } = Setup::with(json!([{"agentId": "one"}, {"agentId": "two"}])).await;
    assert_eq!((registry.agent(None).unwrap().id(), registry.agent(Some("two")).unwrap().id()), ("one", "two"));
    let error = registry.agent(Some("three")).err().unwrap();
    assert_eq!(error.code, ErrorCode::UnknownAgent);
    assert_eq!(error.message, "There is no agent `three`. Choose one of: one, two.");
}

#[tokio::test]
async fn an_edit_of_the_config_is_followed_and_a_broken_one_is_not() {
    let setup = Setup::with(json!([{"agentId": "before"}])).await;
    let mut changes = setup.registry.changes();
    setup.registry.spawn_watcher();
    setup.edit_config("before", "after");
    while setup.ids() != ["after"] {
        tokio::time::timeout(Duration::from_secs(30), changes.recv()).await.unwrap().unwrap();
    }
    setup.edit_config("]", "");
    setup.registry.reload().await;
    assert_eq!(setup.ids(), ["after"]);
    assert!(setup.registry.config_problem().unwrap().contains("config.json"));
}

#[tokio::test]
async fn a_model_comes_from_the_config_or_the_service_and_is_never_swapped() {
    let setup = Setup::with(json!([{"agentId": "open"}, {"agentId": "fixed", "chat": {"models": ["a", "b"]}}])).await;
    let choose = async |agent, wanted| setup.registry.agent(Some(agent)).unwrap().choose_model(wanted).await;
    assert_eq!(choose("open", None).await.unwrap().name, "listed");
    let unlisted = choose("open", Some("gone")).await.unwrap();
    assert!(unlisted.name == "gone" && unlisted.notice.unwrap().contains("no longer lists gone"));
    assert_eq!(choose("fixed", None).await.unwrap().name, "a");
    assert_eq!(choose("fixed", Some("listed")).await.err().unwrap().code, ErrorCode::UnknownModel);
}

#[tokio::test]
async fn a_typed_key_is_kept_out_of_the_config_and_goes_with_its_agent() {
    let setup = Setup::with(json!([{"agentId": "one"}])).await;
    let mut agent = setup.registry.settings().await.agents.remove(0);
    (agent.agent_id, agent.display_name) = (String::new(), "My Writer".into());
    let draft = AgentDraft { agent, key: KeyChange::Set(" sk-typed\n".into()), make_default: true };
    assert_eq!(setup.registry.save_agent(draft).await.unwrap(), "my-writer");
    assert_eq!(setup.ids(), ["my-writer", "one"]);
    assert!(!fs::read_to_string(&setup.registry.paths().config_file).unwrap().contains("sk-typed"));

    let saved = setup.registry.agent(None).unwrap();
    let key_file = skilldock_config::resolve_path(saved.chat.as_ref().unwrap().api_key_file.as_ref().unwrap());
    assert_eq!(fs::read_to_string(&key_file).unwrap().trim(), "sk-typed");
    assert!(setup.registry.private_paths().contains(&key_file));
    setup.registry.remove_agent("my-writer").await.unwrap();
    assert!(!key_file.exists());
}

#[tokio::test]
async fn the_variables_that_the_config_names_are_secret() {
    let chat = json!({"apiKeyEnv": "FOR_THE_MODEL", "headers": {"x-team": "${TEAM_PASS}"}});
    let secret = Setup::with(json!([{"agentId": "one", "chat": chat}])).await.registry.secret_variables();
    for name in ["FOR_THE_MODEL", "TEAM_PASS", "OPENAI_API_KEY", "SKILLDOCK_TOKEN"] {
        assert!(secret.iter().any(|it| it == name), "{name}: {secret:?}");
    }
}

#[tokio::test]
async fn tool_exposure_narrows_the_tools() {
    for (exposure, expected) in [("mixed", [true, true]), ("skills", [true, false]), ("tools", [false, true])] {
        let setup = Setup::with(json!([{"agentId": "one", "toolExposure": exposure}])).await;
        let policy = setup.registry.agent(None).unwrap().tool_policy();
        assert_eq!(["read_skill", "shell"].map(|tool| policy.allows(tool)), expected, "{exposure}");
    }
}

#[tokio::test]
async fn a_program_is_known_by_its_earliest_word_and_not_by_an_options_value() {
    let project = TempDir::new().unwrap();
    for (command, is_opencode) in [
        ("opencode acp --model google/gemini-2.5-pro", true),
        ("npx -y opencode-ai acp gemini", true),
        ("sh -c 'opencode acp --model google/gemini-2.5-pro'", true),
        ("other --like opencode --as=x/opencode", false),
    ] {
        let setup = Setup::with(json!([{"agentId": "one", "chat": {"provider": "acp", "command": command}}])).await;
        let program = setup.registry.agent(None).unwrap().program(None, project.path()).unwrap().unwrap();
        assert_eq!(program.launch.env.contains_key("OPENCODE_PERMISSION"), is_opencode, "{command}");
    }
}

#[tokio::test]
async fn the_files_that_an_agent_draws_on_are_private() {
    let program = json!({"provider": "acp", "command": "a ${file:/keys/a}", "env": {"B": "${B:-${file:/keys/b}}"}});
    let service = json!({"headers": {"x-team": "${file:/keys/c}"}});
    let setup = Setup::with(json!([{"agentId": "one", "chat": program}, {"agentId": "two", "chat": service}])).await;
    let private = setup.registry.private_paths();
    for file in ["/keys/a", "/keys/b", "/keys/c"] {
        assert!(private.contains(&skilldock_config::resolve_path(file)), "{file}: {private:?}");
    }
}

#[tokio::test]
async fn variables_do_not_follow_an_agent_to_another_program() {
    let chat = json!({"provider": "acp", "command": "npx -y first", "env": {"KEY": "own"}});
    let setup = Setup::with(json!([{"agentId": "one", "chat": chat}])).await;
    for (command, count) in [("npx -y first --model large", 1), ("npx -y second", 0)] {
        let mut agent = setup.registry.settings().await.agents.remove(0);
        agent.connection.as_mut().unwrap().command = command.into();
        setup.registry.save_agent(AgentDraft { agent, key: KeyChange::Keep, make_default: false }).await.unwrap();
        assert_eq!(setup.registry.agent(None).unwrap().chat.as_ref().unwrap().env.len(), count, "{command}");
    }
}

#[tokio::test]
async fn an_agent_with_too_long_an_id_or_folder_is_not_saved() {
    let setup = Setup::with(json!([{"agentId": "one"}])).await;
    let (saved, path) = (setup.registry.settings().await.agents.remove(0), "a".repeat(MAX_PATH_BYTES + 1));
    for agent in [
        AgentSettings { agent_id: "a".repeat(MAX_ID_BYTES + 1), ..saved.clone() },
        AgentSettings { working_dir: path.clone(), ..saved.clone() },
        AgentSettings { skills_roots: Some(vec![path]), ..saved },
    ] {
        let draft = AgentDraft { agent, key: KeyChange::Keep, make_default: false };
        assert_eq!(setup.registry.save_agent(draft).await.unwrap_err().code, ErrorCode::TooLarge);
    }
}
