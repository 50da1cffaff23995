use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::json;
use skilldock_agent::{CallContext, READ_SKILL, ToolOutput, ToolSpec, Toolbox, TurnSkill};
use skilldock_base::blocking;
use skilldock_protocol::{ApiError, Preview, ToolCall};

use crate::files::{Change, edit, list, read, search, write};
#[cfg(unix)]
use crate::shell;
use crate::{McpTools, Permissions, Question, SeenFiles, ToolPolicy, TurnCheckpoint, Workspace, read_skill};

/// The tools of one turn.
pub struct SessionTools {
    policy: ToolPolicy,
    skills: Arc<[TurnSkill]>,
    workspace: Workspace,
    mcp: McpTools,
    checkpoint: Arc<TurnCheckpoint>,
    seen: Arc<Mutex<SeenFiles>>,
    /// Why commands had no sandbox when the turn began.
    no_sandbox: Option<&'static str>,
}

impl SessionTools {
    /// Makes the tools. It touches the disk.
    pub fn new(
        policy: ToolPolicy,
        skills: Vec<TurnSkill>,
        workspace: Workspace,
        mcp: McpTools,
        checkpoint: Arc<TurnCheckpoint>,
        seen: SeenFiles,
    ) -> Self {
        let (no_sandbox, seen) = (crate::why_no_sandbox(&Permissions::new(&workspace)), Arc::new(Mutex::new(seen)));
        Self { policy, skills: skills.into(), workspace, mcp, checkpoint, seen, no_sandbox }
    }

    async fn run(&self, call: &ToolCall, context: &CallContext) -> Result<ToolOutput, String> {
        let unknown = || format!("There is no tool named `{}`.", call.name);
        let skills = self.skills.clone();
        match call.name.as_str() {
            name if !self.policy.allows(name) => Err(unknown()),
            READ_SKILL => self.on_disk(call, move |check, given| read_skill::call(check, &skills, given)).await,
            read::NAME => {
                let planned = self.on_disk(call, read::plan).await?;
                if planned.checked.is_secret && !self.seen.lock().is_mentioned(&planned.checked.real) {
                    Question::for_secret(&planned.checked).ask(call, context).await?;
                }
                blocking(move || planned.run(&skills)).await.map_err(crashed)?
            }
            write::NAME => self.change(call, context, write::plan).await,
            edit::NAME => self.change(call, context, edit::plan).await,
            list::NAME => self.on_disk(call, list::call).await,
            search::NAME => self.on_disk(call, search::call).await,
            #[cfg(unix)]
            shell::NAME => shell::call(self.workspace.clone(), self.checkpoint.clone(), call, context).await,
            name => {
                let (server, tool) = self.mcp.origin(name).ok_or_else(unknown)?;
                Question::for_mcp_tool(server, tool).ask(call, context).await?;
                let checkpoint = self.checkpoint.clone();
                blocking(move || checkpoint.before_command()).await.map_err(crashed)?;
                Ok(self.mcp.call(name, &call.arguments).await)
            }
        }
    }

    async fn on_disk<A: DeserializeOwned + Send + 'static, T: Send + 'static>(
        &self,
        call: &ToolCall,
        work: impl FnOnce(&Permissions, A) -> Result<T, String> + Send + 'static,
    ) -> Result<T, String> {
        let (workspace, arguments) = (self.workspace.clone(), arguments_of(call)?);
        blocking(move || work(&Permissions::new(&workspace), arguments)).await.map_err(crashed)?
    }

    async fn change<A: DeserializeOwned + Send + 'static>(
        &self,
        call: &ToolCall,
        context: &CallContext,
        plan: fn(&Permissions, &SeenFiles, A) -> Result<Change, String>,
    ) -> Result<ToolOutput, String> {
        let (checkpoint, seen) = (self.checkpoint.clone(), self.seen.clone());
        let planned = self.on_disk(call, move |permissions, arguments| {
            let change = plan(permissions, &seen.lock(), arguments)?;
            let preview = Preview::Diff { path: change.checked.shown.clone(), diff: change.diff.clone() };
            let question = || Question::for_change(permissions, &checkpoint, &[&change.checked.real], preview);
            Ok(((!change.changes_nothing()).then(question), change))
        });
        let (question, change) = planned.await?;
        let Some(question) = question else {
            let text = format!("`{}` is already like that.", change.checked.shown);
            return Ok(ToolOutput { ok: true, text, ..ToolOutput::default() });
        };
        question.ask(call, context).await?;
        let checkpoint = self.checkpoint.clone();
        blocking(move || checkpoint.around_change(&change.checked.real.clone(), || change.apply()))
            .await
            .map_err(crashed)?
    }
}

#[async_trait]
impl Toolbox for SessionTools {
    fn specs(&self) -> Vec<ToolSpec> {
        // Quoted, so that a folder's name stays a name.
        let folder = json!(self.workspace.working_dir.to_string_lossy()).to_string();
        let own = [
            read_skill::spec(),
            read::spec(&folder),
            write::spec(&folder),
            edit::spec(&folder),
            list::spec(&folder),
            search::spec(&folder),
            #[cfg(unix)]
            shell::spec(&folder, self.no_sandbox),
        ];
        own.into_iter().chain(self.mcp.specs()).filter(|spec| self.policy.allows(&spec.name)).collect()
    }

    async fn call(&self, call: &ToolCall, context: &CallContext) -> ToolOutput {
        let output = self.run(call, context).await.unwrap_or_else(ToolOutput::refusal);
        output.seen.iter().for_each(|file| self.seen.lock().add(file));
        output
    }
}

pub(crate) fn arguments_of<A: DeserializeOwned>(call: &ToolCall) -> Result<A, String> {
    serde_path_to_error::deserialize(&call.arguments).map_err(|error| match error.path().iter().next() {
        Some(_) => format!("The argument `{}` is not valid: {}.", error.path(), error.inner()),
        None => format!("The arguments are not valid: {}.", error.inner()),
    })
}

/// What the model is told of a panic in a tool.
pub(crate) fn crashed(error: ApiError) -> String {
    format!("The tool failed: {}.", error.message)
}
