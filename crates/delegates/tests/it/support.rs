use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::{Value, json};
use skilldock_agent::{Toolboxes, TurnEvent};
use skilldock_delegates::{DelegatedTurn, Delegates, Launch, Thread, ThreadKeeper};
use skilldock_protocol::{Outcome, Provider, ThinkingLevel, Transcript};
use skilldock_skills::{Library, Sources};
use skilldock_tools::{CheckpointStore, Permissions, ReachableSkills, TurnCheckpoint, Workspace};
use tempfile::TempDir;
use tokio::process::{Child, Command};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

const TIMEOUT: Duration = Duration::from_secs(60);

/// Logs what it hears. What it does with a prompt is in the file `act`, which changes between turns.
const AGENT: &str = r#"
echo "A banner"
echo started >> heard
[ -p lifeline ] && { exec 9> lifeline; sleep 600 & }
reply() { printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$1"; }
update() { printf '{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"t","update":%s}}\n' "$1"; }
say() { update '{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"'"$1"'"}}'; }
finish() { reply '{"stopReason":"end_turn"}'; }
while read -r line; do
  printf '%s\n' "$line" >> heard
  id=${line#'{"id":'}; id=${id%%,*}
  case $line in
    *'"method":"initialize"'*) reply '{"protocolVersion":1,"agentCapabilities":{"loadSession":true}}' ;;
    *'"method":"session/new"'*) reply "$(cat opened 2>/dev/null || echo '{"sessionId":"t"}')" ;;
    *'"method":"thread/start"'*) reply '{"thread":{"id":"t"}}' ;;
    *'"method":"config/read"'*) reply '[]' ;;
    *'"method":"session/prompt"'* | *'"method":"turn/start"'*) . ./act ;;
    '{"id":'*) reply '{}' ;;
  esac
done
"#;
pub const ANSWER: &str = "say Hello; finish";

/// One session with the script.
pub struct Chat {
    folder: TempDir,
    data: TempDir,
    pub provider: Provider,
    pub launch: Launch,
    /// Whether the turn is stopped at its first words.
    pub stops: bool,
    pub approves: bool,
    delegates: Delegates,
    thread: Arc<KeptThread>,
}

#[derive(Default)]
struct KeptThread(Mutex<Option<Thread>>);

#[async_trait]
impl ThreadKeeper for KeptThread {
    async fn keep(&self, thread: Thread) {
        *self.0.lock() = Some(thread);
    }
}

/// How a turn went. The events and approvals are as the socket would carry them.
#[derive(Debug)]
pub struct Ran {
    pub outcome: Outcome,
    pub events: Vec<Value>,
    pub approvals: Vec<Value>,
}

impl Ran {
    pub fn all(&self, kind: &str, field: &str) -> Vec<Value> {
        self.events.iter().filter(|event| event["type"] == kind).map(|event| event[field].clone()).collect()
    }

    pub fn error(&self) -> String {
        self.all("error", "message").pop().expect("an error").as_str().unwrap().to_owned()
    }
}

impl Chat {
    pub fn new() -> Self {
        let launch = Launch {
            name: "Other".into(),
            command: "/bin/sh".into(),
            args: vec!["-c".into(), AGENT.into()],
            inherited: std::env::vars_os().filter(|(name, _)| name == "PATH").collect(),
            stall_timeout: TIMEOUT,
            ..Launch::default()
        };
        let (delegates, thread) = Default::default();
        Self {
            folder: TempDir::new().unwrap(),
            data: TempDir::new().unwrap(),
            provider: Provider::Acp,
            launch,
            stops: false,
            approves: true,
            delegates,
            thread,
        }
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    /// How many lines that the script logged contain `part`.
    pub fn heard(&self, part: &str) -> usize {
        fs::read_to_string(self.path("heard")).unwrap().lines().filter(|line| line.contains(part)).count()
    }

    /// Runs a turn, in which the script does `act`.
    pub async fn turn(&self, act: &str) -> Ran {
        fs::write(self.path("act"), act).unwrap();
        let (sender, mut received) = mpsc::channel(8);
        let (cancel, mut events, mut approvals) = (CancellationToken::new(), Vec::new(), Vec::new());
        let run = self.delegates.run(self.provider, self.plan(), self.thread.clone(), sender, cancel.clone());
        let (outcome, ()) = tokio::join!(run, async {
            while let Some(event) = received.recv().await {
                match event {
                    TurnEvent::Stored(event) => events.push(json!(event)),
                    TurnEvent::TextDelta(_) if self.stops => cancel.cancel(),
                    TurnEvent::Approval(request, answer) => {
                        approvals.push(json!(request));
                        answer.send(self.approves.into()).unwrap();
                    }
                    _ => {}
                }
            }
        });
        Ran { outcome, events, approvals }
    }

    fn plan(&self) -> DelegatedTurn {
        let mut transcript = Transcript::default();
        for event in [
            json!({"sessionId": "s", "seq": 1, "at": 0, "type": "user_message", "text": "hi"}),
            json!({"sessionId": "s", "seq": 2, "messageSeq": 1, "at": 0, "type": "turn_started", "agentId": "other", "model": "Other"}),
        ] {
            transcript.apply(serde_json::from_value(event).unwrap());
        }
        let workspace = Workspace {
            working_dir: self.folder.path().to_owned(),
            scratch_dir: self.path("scratch"),
            skill_folders: Vec::new(),
            private_paths: Vec::new(),
            secret_variables: Vec::new(),
            ..Workspace::default()
        };
        DelegatedTurn {
            session_id: "session".into(),
            launch: self.launch.clone(),
            working_dir: workspace.working_dir.clone(),
            model: None,
            thinking: ThinkingLevel::Auto,
            instructions: String::new(),
            skills: Default::default(),
            reachable_skills: Arc::new(ReachableSkills::new(
                Arc::new(Library::scan(&Sources::folders(Vec::new()))),
                false,
                Vec::new(),
            )),
            attachments: Default::default(),
            attachment_folder: None,
            turns: transcript.turns,
            thread: self.thread.0.lock().clone(),
            toolbox: Arc::new(Toolboxes(Vec::new())),
            permissions: Permissions::new(&workspace),
            checkpoint: Arc::new(TurnCheckpoint::new(CheckpointStore::new(self.data.path(), "session", workspace))),
        }
    }

    /// Gives a process that ends once the next program and its own child have both ended.
    pub async fn watch_lifeline(&self) -> Child {
        assert!(Command::new("mkfifo").arg(self.path("lifeline")).status().await.unwrap().success());
        Command::new("cat").arg(self.path("lifeline")).kill_on_drop(true).spawn().unwrap()
    }

    pub async fn all_ended(&self, mut watcher: Child) {
        assert!(tokio::time::timeout(TIMEOUT, watcher.wait()).await.unwrap().unwrap().success());
        fs::remove_file(self.path("lifeline")).unwrap();
    }
}
