use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};
use skilldock_agent::{CallContext, ToolOutput, ToolPolicy, Toolbox, TurnEvent, TurnSkill};
use skilldock_mcp::McpServers;
use skilldock_protocol::{ApprovalRequest, FilesChanged, ToolCall, Transcript};
use skilldock_skills::{Library, Sources};
use skilldock_tools::{
    Background, CheckpointStore, ReachableSkills, SeenFiles, SessionTools, TurnCheckpoint, Workspace,
};
use tempfile::TempDir;
use tokio::sync::mpsc;

pub const TIMEOUT: Duration = Duration::from_secs(30);

/// A project folder, `work`, beside the config, the data and a selected skill.
pub struct Project {
    folder: TempDir,
    pub workspace: Workspace,
    pub policy: ToolPolicy,
    /// The config's `mcpServers`.
    pub mcp_config: Value,
    mcp_servers: McpServers,
    pub background: Arc<Background>,
    /// The checkpoint of the turn that is under way.
    checkpoint: Mutex<Option<Arc<TurnCheckpoint>>>,
    /// One turn, with every call so far.
    transcript: Mutex<Transcript>,
}

/// How a call went.
#[derive(Debug)]
pub struct Called {
    pub output: ToolOutput,
    pub asked: Option<ApprovalRequest>,
    pub streamed: String,
}

impl Project {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let workspace = Workspace {
            working_dir: root.join("work"),
            scratch_dir: root.join("data/scratch/own"),
            skill_folders: vec![root.join("skills/notes")],
            private_paths: vec![root.join("config.json"), root.join("data")],
            caches_dir: root.join("data/caches"),
            home: Some(root.join("home")),
            ..Workspace::default()
        };
        let (policy, mcp_servers, background, checkpoint, transcript) = Default::default();
        let project =
            Self { folder, workspace, policy, mcp_config: json!({}), mcp_servers, background, checkpoint, transcript };
        project.record(json!({"type": "user_message", "text": "hi"}));
        project.record(json!({"type": "turn_started", "messageSeq": 1, "agentId": "a", "model": "m"}));
        project.write("work/hello.txt", "one\ntwo\nthree\n");
        project.write("skills/notes/SKILL.md", "Date every note.");
        project.write("config.json", "hidden");
        project.write("data/lock", "hidden");
        project
    }

    /// A project whose project folder holds the config and the data.
    pub fn at_root() -> Self {
        let mut project = Self::new();
        project.workspace.working_dir = project.path("");
        project
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), content).unwrap();
    }

    pub fn file(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    pub fn link(&self, relative: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.path(relative)).unwrap();
    }

    pub fn make_pipe(&self, relative: &str) {
        assert!(std::process::Command::new("mkfifo").arg(self.path(relative)).status().unwrap().success());
    }

    /// Adds an event to the history that the tools are made with.
    pub fn record(&self, mut event: Value) -> u64 {
        let mut transcript = self.transcript.lock();
        (event["sessionId"], event["seq"], event["at"]) = ("own".into(), (transcript.last_seq + 1).into(), 0.into());
        transcript.apply(serde_json::from_value(event).unwrap());
        transcript.last_seq
    }

    pub fn checkpoints(&self) -> CheckpointStore {
        CheckpointStore::new(&self.path("data/checkpoints"), "own", self.workspace.clone())
    }

    /// Ends the turn, and says what it changed.
    pub fn end_turn(&self) -> Option<FilesChanged> {
        self.checkpoint.lock().take()?.finish().unwrap()
    }

    /// Runs a script as the person would, in the project's top folder, and gives its output.
    pub fn run(&self, script: &str) -> String {
        let mut shell = std::process::Command::new("bash");
        shell.args(["-ec", script]).current_dir(self.path("")).env("GIT_CONFIG_GLOBAL", "/dev/null");
        let output = shell.output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Makes `work` a repository with one commit.
    pub fn init_repository(&self) {
        self.run("cd work; git init -q; git config user.name T; git config user.email t@example.com; git add -A; git commit -qm First");
    }

    pub async fn shell(&self, command: &str) -> ToolOutput {
        self.call("shell", json!({"command": command})).await.output
    }

    /// The tools of a new turn, and its notices.
    pub async fn tools(&self) -> (SessionTools, Vec<String>) {
        let configs = serde_json::from_value(self.mcp_config.clone()).unwrap();
        let (mcp, notices) = self.mcp_servers.tools(&configs, &[], &self.policy, &[]).await;
        let skill = TurnSkill {
            id: "notes".into(),
            description: "Keeps notes.".into(),
            path: self.path("skills/notes/SKILL.md"),
            text: "Date every note.".into(),
            ..TurnSkill::default()
        };
        let library = Arc::new(Library::scan(&Sources::folders(Vec::new())));
        let skills = Arc::new(ReachableSkills::new(library, false, vec![skill]));
        let checkpoint =
            self.checkpoint.lock().get_or_insert_with(|| Arc::new(TurnCheckpoint::new(self.checkpoints()))).clone();
        let seen = SeenFiles::of(&self.transcript.lock().turns, &self.workspace.working_dir);
        let (policy, workspace, background) = (self.policy.clone(), self.workspace.clone(), self.background.clone());
        (SessionTools::new(policy, skills, workspace, mcp, checkpoint, seen, background), notices)
    }

    /// Makes a call. `decide` runs while it waits for approval, and gives the answer.
    pub async fn decide(&self, name: &str, arguments: Value, decide: impl Fn() -> bool) -> Called {
        let call: ToolCall =
            serde_json::from_value(json!({"callId": "1", "name": name, "arguments": arguments})).unwrap();
        let (sender, mut events) = mpsc::channel(1);
        let (context, tools) = (CallContext::new(call.call_id.clone(), sender), self.tools().await.0);
        let (mut asked, mut streamed) = (None, String::new());
        let (output, ()) = tokio::join!(async move { tools.call(&call, &context).await }, async {
            while let Some(event) = events.recv().await {
                match event {
                    TurnEvent::Approval(request, answer) => {
                        asked = Some(request);
                        answer.send(decide().into()).unwrap();
                    }
                    TurnEvent::ToolOutput { delta, .. } => streamed.push_str(&delta),
                    _ => {}
                }
            }
        });
        self.record(json!({"type": "tool_call", "callId": "1", "name": name, "arguments": {}}));
        self.record(json!(skilldock_protocol::Event::ToolResult(output.clone().into_result("1".into()))));
        Called { output, asked, streamed }
    }

    pub async fn call(&self, name: &str, arguments: Value) -> Called {
        self.decide(name, arguments, || true).await
    }

    /// The result of a call that has to succeed.
    pub async fn text(&self, name: &str, arguments: Value) -> String {
        let called = self.call(name, arguments).await;
        assert!(called.output.ok, "{called:?}");
        called.output.text
    }

    /// Asserts that a call fails for `reason` before anyone is asked.
    pub async fn refused(&self, name: &str, arguments: Value, reason: &str) {
        let Called { output, asked, .. } = self.call(name, arguments.clone()).await;
        assert!(!output.ok && asked.is_none() && output.text.contains(reason), "{name} {arguments}: {output:?}");
    }
}
