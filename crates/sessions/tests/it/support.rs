//! The sessions of a scratch home, in this process, with real SQLite and the scripted model.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};
use skilldock_agent_registry::AgentRegistry;
use skilldock_config::Paths;
use skilldock_protocol::{
    ApiError, ApprovalMode, AttributesPatch, Block, ControlAction, Decision, NewSession, SessionId, TextInput,
    ToolResult, Transcript, Turn, TurnStatus,
};
use skilldock_sessions::{Feed, Resources, Run, RunSpec, SessionHandle, Sessions};
use skilldock_test_support::{Hold, Reply, ScriptedModel, system_prompt};

/// Only so that a broken test ends.
const TIMEOUT: Duration = Duration::from_secs(60);

/// One session, and a client that has joined it.
pub struct Chat {
    pub registry: std::sync::Arc<AgentRegistry>,
    pub model: ScriptedModel,
    pub sessions: Sessions,
    pub id: SessionId,
    feed: Feed,
    folder: tempfile::TempDir,
}

impl Chat {
    pub async fn new() -> Self {
        let model = ScriptedModel::start().await;
        let chat = json!({"baseUrl": model.base_url(), "models": ["test-model"]});
        Self::with(model, chat).await
    }

    /// `chat` is that part of the agent's config.
    pub async fn with(model: ScriptedModel, chat: Value) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().canonicalize().unwrap().join(name);
        for name in ["data", "work", "skills/notes"] {
            std::fs::create_dir_all(path(name)).unwrap();
        }
        let skill = "---\nname: notes\ndescription: Takes notes.\n---\nDate every note.\n";
        std::fs::write(path("skills/notes/SKILL.md"), skill).unwrap();
        let agent = json!({"agentId": "a", "skillsRoots": [path("skills")], "workingDir": path("work"), "chat": chat});
        let paths = Paths { config_file: path("config.json"), data_dir: path("data") };
        std::fs::write(&paths.config_file, json!({"agents": [agent]}).to_string()).unwrap();
        let config = skilldock_config::load(&paths.config_file).unwrap();
        let registry = AgentRegistry::open(paths, config, None).await;
        let resources = Resources::open(registry.clone(), &path("data/test.db")).await.unwrap();
        let sessions = Sessions::start(resources).await.unwrap();
        let id = sessions.create_session(NewSession::default()).await.unwrap().summary.session_id;
        let feed = sessions.open(&id).join(None).await.unwrap().feed;
        Self { registry, model, sessions, id, feed, folder }
    }

    pub fn session(&self) -> SessionHandle<'_> {
        self.sessions.open(&self.id)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub async fn set_mode(&self, mode: ApprovalMode) {
        let patch = AttributesPatch { approval_mode: Some(mode), ..AttributesPatch::default() };
        self.session().update_attributes(patch).await.unwrap();
    }

    /// Goes on in a new session.
    pub async fn start_another(&mut self) {
        self.id = self.sessions.create_session(NewSession::default()).await.unwrap().summary.session_id;
        self.feed = self.session().join(None).await.unwrap().feed;
    }

    /// Stops the sessions, and starts them again on the same data.
    pub async fn restart(&mut self) {
        self.sessions.shut_down().await;
        let resources = Resources::open(self.registry.clone(), &self.path("data/test.db")).await.unwrap();
        self.sessions = Sessions::start(resources).await.unwrap();
        self.feed = self.session().join(None).await.unwrap().feed;
    }

    /// Scripts an answer that stays open.
    pub fn hold(&self) -> Hold {
        let (reply, hold) = Reply::held();
        self.model.push(reply);
        hold
    }

    /// Scripts a call that needs approval.
    pub fn script_write(&self, name: &str) {
        self.model.push(Reply::tool_call("write", json!({"path": name, "content": "new"})));
    }

    /// Gives the message's `seq`.
    pub async fn send(&self, input: TextInput) -> Result<u64, ApiError> {
        self.session().send(input).await.map(|accepted| accepted.seq)
    }

    pub async fn say(&self, text: &str) -> u64 {
        self.send(input(text)).await.unwrap()
    }

    pub async fn control(&self, action: ControlAction, message_seq: Option<u64>) -> Result<(), ApiError> {
        self.session().control(action, message_seq).await
    }

    pub async fn answer(&self, request: &Value, decision: Decision) -> Result<(), ApiError> {
        self.session().answer_approval(request["callId"].as_str().unwrap().to_owned(), decision, None).await
    }

    pub async fn run_once(&self, spec: RunSpec) -> Result<Turn, ApiError> {
        within(self.session().run_once(spec)).await
    }

    pub async fn start_run(&self, spec: RunSpec) -> Run {
        self.session().start_run(spec).await.unwrap()
    }

    pub async fn transcript(&self) -> Transcript {
        self.session().transcript().await.unwrap()
    }

    /// The next frame of this type.
    pub async fn until(&mut self, kind: &str) -> Value {
        self.until_any(&[kind]).await
    }

    pub async fn until_any(&mut self, kinds: &[&str]) -> Value {
        loop {
            let frame: Value = serde_json::from_str(&within(self.feed.next()).await.unwrap()).unwrap();
            if kinds.iter().any(|kind| frame["type"] == *kind) {
                return frame;
            }
        }
    }

    /// Waits for the running turn to end.
    pub async fn ended_turn(&mut self) -> Turn {
        let seq = self.until("turn_settled").await["seq"].take();
        self.transcript().await.turns.into_iter().find(|turn| turn.settled_seq == seq).unwrap()
    }
}

pub async fn within<T>(work: impl Future<Output = T>) -> T {
    tokio::time::timeout(TIMEOUT, work).await.expect("the wait ends")
}

pub fn input(text: &str) -> TextInput {
    TextInput { text: text.to_owned(), ..TextInput::default() }
}

pub fn status(turn: &Turn) -> TurnStatus {
    turn.outcome.as_ref().unwrap().status
}

pub fn answer(turn: &Turn) -> String {
    let texts = turn.blocks.iter().filter_map(|block| match block {
        Block::Text { text, .. } => Some(text.as_str()),
        _ => None,
    });
    texts.collect()
}

/// Each call's result, with the answer to its approval.
pub fn calls(turn: &Turn) -> Vec<(Option<Decision>, &ToolResult)> {
    let calls = turn.blocks.iter().filter_map(|block| match block {
        Block::Tool { approval, result, .. } => Some((approval.as_ref().and_then(|it| it.decision), result.as_ref()?)),
        _ => None,
    });
    calls.collect()
}

pub fn results(turn: &Turn) -> Vec<&str> {
    calls(turn).into_iter().map(|(_, result)| result.result.trim_end()).collect()
}

impl Chat {
    /// Each is a folder beneath `skills`, a description and a body.
    pub async fn add_skills(&self, skills: &[(&str, &str, &str)]) {
        for (folder, description, body) in skills {
            let name = folder.rsplit('/').next().unwrap();
            self.write(
                &format!("skills/{folder}/SKILL.md"),
                &format!("---\nname: {name}\ndescription: {description}\n---\n{body}\n"),
            );
        }
        self.session().refresh().await.unwrap();
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    pub async fn patch(&self, patch: Value) -> bool {
        let patch: AttributesPatch = serde_json::from_value(patch).unwrap();
        self.session().update_attributes(patch).await.unwrap().attributes.auto_skills
    }

    /// Runs a turn in which the model makes these calls.
    pub async fn turn(&mut self, text: &str, calls: &[(&str, Value)]) -> Turn {
        calls.iter().for_each(|(name, arguments)| self.model.push(Reply::tool_call(name, arguments.clone())));
        self.say(text).await;
        self.ended_turn().await
    }

    /// The system prompt and the messages of the last request.
    pub fn sent(&self) -> (String, String) {
        let request = self.model.requests().pop().unwrap();
        let messages = request.body["messages"].as_array().unwrap().iter().filter(|it| it["role"] != "system");
        (system_prompt(&request), messages.filter_map(|it| it["content"].as_str()).collect::<Vec<_>>().join("\n"))
    }
}
