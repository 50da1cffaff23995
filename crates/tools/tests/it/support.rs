use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};
use skilldock_agent::{CallContext, ToolOutput, Toolbox, TurnEvent, TurnSkill};
use skilldock_protocol::{ApprovalRequest, ToolCall};
use skilldock_tools::{McpServers, SessionTools, ToolPolicy, Workspace};
use tempfile::TempDir;
use tokio::sync::mpsc;

pub const TIMEOUT: Duration = Duration::from_secs(30);

/// A working folder, `work`, beside the config, the data and a selected skill.
pub struct Project {
    folder: TempDir,
    pub workspace: Workspace,
    pub policy: ToolPolicy,
    /// The config's `mcpServers`.
    pub mcp_config: Value,
    mcp_servers: McpServers,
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
            secret_variables: Vec::new(),
        };
        let (policy, mcp_servers) = Default::default();
        let project = Self { folder, workspace, policy, mcp_config: json!({}), mcp_servers };
        project.write("work/hello.txt", "one\ntwo\nthree\n");
        project.write("skills/notes/SKILL.md", "Date every note.");
        project.write("config.json", "hidden");
        project.write("data/lock", "hidden");
        project
    }

    /// A project whose working folder holds the config and the data.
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

    /// The tools of a new turn, and its notices.
    pub async fn tools(&self) -> (SessionTools, Vec<String>) {
        let configs = serde_json::from_value(self.mcp_config.clone()).unwrap();
        let (mcp, notices) = self.mcp_servers.tools(&configs, &self.policy, &[]).await;
        let skill = TurnSkill {
            id: "notes".into(),
            description: "Keeps notes.".into(),
            path: self.path("skills/notes/SKILL.md"),
            text: "Date every note.".into(),
            digest: String::new(),
            inline: false,
        };
        (SessionTools::new(self.policy.clone(), vec![skill], self.workspace.clone(), mcp), notices)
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
                        answer.send(decide()).unwrap();
                    }
                    TurnEvent::ToolOutput { delta, .. } => streamed.push_str(&delta),
                    _ => {}
                }
            }
        });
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
