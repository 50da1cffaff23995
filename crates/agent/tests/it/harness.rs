use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Value, json};
use skilldock_agent::{
    CallContext, Connection, EarlierSkill, READ_SKILL, ToolOutput, ToolSpec, Toolbox, TurnEvent, TurnPlan, TurnSkill,
    TurnSkills, connect, run_turn,
};
use skilldock_protocol::{
    ApiError, Block, Compaction, Event, Outcome, Provider, StoredEvent, TextInput, ThinkingLevel, ToolCall, ToolResult,
    Transcript, Turn, TurnStatus, UserMessage, VENDORS, Vendor,
};
use skilldock_test_support::{Reply, ScriptedModel};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

pub const KEY: &str = "sk-test-0123456789";

pub const PNG: &[u8] = b"\x89PNG\r\n\x1a\n";
pub const PNG_BASE64: &str = "iVBORw0KGgo=";

pub fn vendor(id: &str) -> &'static Vendor {
    VENDORS.iter().find(|vendor| vendor.id == id).unwrap()
}

/// Asks for no wait before a retry.
pub fn refusal(status: u16, message: &str) -> Reply {
    Reply::status(status, json!({ "error": { "message": message } })).header("retry-after", "0")
}

pub fn fixture_text(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn fixture(name: &str) -> Reply {
    let content_type = match name.rsplit('.').next() {
        Some("sse") => "text/event-stream",
        Some("ndjson") => "application/x-ndjson",
        _ => "application/json",
    };
    Reply::raw(content_type, fixture_text(name))
}

pub fn skill(id: &str, inline: bool) -> TurnSkill {
    TurnSkill {
        id: id.to_owned(),
        description: format!("About {id}."),
        path: format!("/skills/{id}/SKILL.md").into(),
        text: format!("# {id}\n"),
        digest: format!("digest-{id}"),
        plugin_folder: None,
        inline,
    }
}

pub fn selected(skills: Vec<TurnSkill>) -> TurnSkills {
    TurnSkills { selected: skills, ..TurnSkills::default() }
}

pub fn earlier(id: &str, turn_seq: u64, is_invoked: bool) -> EarlierSkill {
    EarlierSkill { skill: skill(id, false), turn_seq, is_invoked, lasts: is_invoked }
}

pub fn turn(seq: u64, text: &str) -> Turn {
    let input = TextInput { text: text.to_owned(), ..TextInput::default() };
    let message = UserMessage { seq: seq - 1, at: 0, input };
    Turn {
        seq,
        message,
        earlier: Vec::new(),
        agent_id: "agent".into(),
        kind: Default::default(),
        model: "model".into(),
        blocks: Vec::new(),
        requests: Vec::new(),
        changes: None,
        outcome: None,
        settled_seq: 0,
    }
}

pub fn answered(seq: u64, text: &str, answer: &str) -> Turn {
    Turn { blocks: vec![Block::Text { text: answer.to_owned(), replay: None }], ..turn(seq, text) }
}

pub fn read(id: &str) -> Reply {
    Reply::tool_call(READ_SKILL, json!({ "id": id }))
}

/// Reads any skill, but never finishes the one named "slow". Given `bytes`, it pads the text, and "file" is no skill.
/// "picture" comes with an image.
pub struct Reader(pub &'static str);

#[async_trait]
impl Toolbox for Reader {
    fn specs(&self) -> Vec<ToolSpec> {
        vec![ToolSpec { name: self.0.into(), description: "Reads.".into(), parameters: json!({ "type": "object" }) }]
    }

    async fn call(&self, call: &ToolCall, _context: &CallContext) -> ToolOutput {
        let id = call.arguments["id"].as_str().unwrap();
        if id == "slow" {
            std::future::pending::<()>().await;
        }
        let padding = "x".repeat(call.arguments["bytes"].as_u64().unwrap_or(0) as usize);
        let skill_read = (id != "file").then(|| Arc::new(skill(id, false)));
        let images = if id == "picture" { vec![PNG.to_vec()] } else { Vec::new() };
        ToolOutput { ok: true, text: format!("Text of {id}{padding}"), skill_read, images, ..ToolOutput::default() }
    }
}

pub struct Rig {
    pub server: ScriptedModel,
    pub connection: Connection,
    model_name: String,
}

impl Rig {
    pub async fn new(provider: Provider, replies: impl IntoIterator<Item = Reply>) -> Self {
        // Refusals are remembered by address and model, and a later test may get the same port.
        static RIGS: AtomicU32 = AtomicU32::new(0);
        let server = ScriptedModel::start().await;
        replies.into_iter().for_each(|reply| server.push(reply));
        let connection = Connection::new(provider, Some(server.base_url()), Duration::from_secs(60));
        let connection = Connection { api_key: Some(KEY.to_owned()), ..connection };
        Self { server, connection, model_name: format!("model-{}", RIGS.fetch_add(1, Ordering::Relaxed)) }
    }

    pub async fn compatible(replies: impl IntoIterator<Item = Reply>) -> Self {
        Self::new(Provider::OpenaiCompatible, replies).await
    }

    pub fn plan(&self) -> TurnPlan {
        TurnPlan {
            model: connect(self.connection.clone()),
            model_name: self.model_name.clone(),
            thinking: ThinkingLevel::Auto,
            supports_tools: true,
            system_prompt: String::new(),
            skills: TurnSkills::default(),
            attachments: HashMap::new(),
            attachment_folder: None,
            max_steps: 50,
            ends_at_skill: false,
            steering: Default::default(),
            context_tokens: None,
            turns: vec![turn(2, "Hi")],
            toolbox: Arc::new(Reader(READ_SKILL)),
        }
    }

    pub async fn run(&self) -> Ran {
        run(self.plan()).await
    }

    pub fn body(&self, index: usize) -> Value {
        self.server.requests()[index].body.clone()
    }

    /// What each request had at `place`.
    pub fn sent(&self, place: &str) -> Value {
        self.server.requests().iter().map(|request| request.body.pointer(place).cloned()).collect()
    }

    pub fn content(&self, request: usize, message: usize) -> String {
        self.body(request)["messages"][message]["content"].as_str().unwrap().to_owned()
    }

    pub fn request_count(&self) -> usize {
        self.server.requests().len()
    }
}

pub struct Ran {
    pub outcome: Outcome,
    pub turn: Turn,
    pub progress: Vec<String>,
    pub requests: Vec<(String, Value)>,
}

pub async fn run(plan: TurnPlan) -> Ran {
    run_watching(plan, |_, _| {}).await
}

/// Also checks what holds for every turn: all that was streamed is stored, and every call has a result.
pub async fn run_watching(plan: TurnPlan, mut watch: impl FnMut(&TurnEvent, &CancellationToken)) -> Ran {
    let mut transcript = Transcript { turns: plan.turns.clone(), ..Transcript::default() };
    let (model, mut requests) = (plan.model_name.clone(), Vec::new());
    let (sender, mut receiver) = mpsc::channel(4);
    let cancel = CancellationToken::new();
    let task = tokio::spawn(run_turn(plan, sender, cancel.clone()));
    let (mut text, mut thinking, mut progress) = (String::new(), String::new(), Vec::new());
    while let Some(event) = receiver.recv().await {
        watch(&event, &cancel);
        match event {
            TurnEvent::TextDelta(delta) => text.push_str(&delta),
            TurnEvent::ThinkingDelta(delta) => thinking.push_str(&delta),
            TurnEvent::Receipt(_) => {}
            TurnEvent::Progress(message) => progress.push(message),
            TurnEvent::Request { url, body } => requests.push((url, body)),
            TurnEvent::Approval(request, answer) => answer.send((request.arguments["allow"] == true).into()).unwrap(),
            TurnEvent::ToolOutput { .. } | TurnEvent::Content { .. } => {}
            TurnEvent::Stored(event) => {
                match &event {
                    Event::TextDone { text: done, .. } => assert_eq!(*done, std::mem::take(&mut text)),
                    Event::ThinkingDone { text: done, .. } => assert_eq!(*done, std::mem::take(&mut thinking)),
                    _ => {}
                }
                transcript.apply(StoredEvent { session_id: "s".into(), seq: transcript.last_seq + 1, at: 0, event });
            }
        }
    }
    assert_eq!(text + &thinking, "");
    let turn = transcript.turns.pop().unwrap();
    assert_eq!(turn.open_calls().count(), 0);
    let outcome = task.await.unwrap();
    Ran { turn: Turn { model, outcome: Some(outcome.clone()), ..turn }, outcome, progress, requests }
}

impl Ran {
    fn pick<'a, T>(&'a self, pick: impl FnMut(&'a Block) -> Option<T>) -> Vec<T> {
        self.turn.blocks.iter().filter_map(pick).collect()
    }

    pub fn text(&self) -> String {
        self.pick(|block| if let Block::Text { text, .. } = block { Some(text.as_str()) } else { None }).concat()
    }

    pub fn thinking(&self) -> String {
        self.pick(|block| if let Block::Thinking { text, .. } = block { Some(text.as_str()) } else { None }).concat()
    }

    pub fn notices(&self) -> Vec<&str> {
        self.pick(|block| if let Block::Notice { message } = block { Some(message.as_str()) } else { None })
    }

    pub fn compactions(&self) -> Vec<(u64, &str)> {
        self.pick(|block| match block {
            Block::Compaction(Compaction { through_turn_seq, summary }) => Some((*through_turn_seq, summary.as_str())),
            _ => None,
        })
    }

    pub fn calls(&self) -> Vec<(&ToolCall, &ToolResult)> {
        self.pick(
            |block| if let Block::Tool { call, result, .. } = block { Some((call, result.as_ref()?)) } else { None },
        )
    }

    #[track_caller]
    pub fn error(&self) -> &ApiError {
        assert_eq!(self.outcome.status, TurnStatus::Error);
        let Some(Block::Error(error)) = self.turn.blocks.last() else { panic!("no error in {:?}", self.turn.blocks) };
        error
    }

    #[track_caller]
    pub fn assert_answered(&self, text: &str) {
        assert_eq!(
            (self.outcome.status, self.text().as_str()),
            (TurnStatus::Completed, text),
            "{:?}",
            self.turn.blocks
        );
    }

    #[track_caller]
    pub fn assert_notice(&self, words: &str) {
        assert!(matches!(self.notices()[..], [only] if only.contains(words)), "{:?}", self.notices());
    }
}
