use std::collections::HashMap;
use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use skilldock_agent::{
    BACKGROUND, CallContext, FIND_SKILLS, READ_SKILL, SHELL, ToolOutput, ToolPolicy, ToolSpec, Toolbox,
};
use skilldock_base::blocking;
use skilldock_mcp::McpTools;
use skilldock_protocol::{Preview, ToolCall};

use crate::files::{Change, edit, list, read, search, write};
#[cfg(unix)]
use crate::shell;
use crate::skills::read::Reading;
use crate::{
    Background, Permissions, Question, ReachableSkills, SeenFiles, TurnCheckpoint, Workspace, background, guidance,
    skills, web,
};

/// The tools of one turn.
pub struct SessionTools {
    policy: ToolPolicy,
    skills: Arc<ReachableSkills>,
    workspace: Workspace,
    mcp: McpTools,
    checkpoint: Arc<TurnCheckpoint>,
    seen: Arc<Mutex<SeenFiles>>,
    /// Why commands had no sandbox when the turn began.
    no_sandbox: Option<&'static str>,
    offers_search: bool,
    says_surroundings: bool,
    background: Arc<Background>,
}

impl SessionTools {
    /// Makes the tools. It touches the disk.
    pub fn new(
        policy: ToolPolicy,
        skills: Arc<ReachableSkills>,
        workspace: Workspace,
        mcp: McpTools,
        checkpoint: Arc<TurnCheckpoint>,
        seen: SeenFiles,
        background: Arc<Background>,
    ) -> Self {
        let (no_sandbox, seen) = (crate::why_no_sandbox(&Permissions::new(&workspace)), Arc::new(Mutex::new(seen)));
        Self {
            offers_search: skills.can_search(),
            says_surroundings: false,
            background,
            policy,
            skills,
            workspace,
            mcp,
            checkpoint,
            seen,
            no_sandbox,
        }
    }

    /// Adds the date, the project folder and how to work to the prompt.
    pub fn saying_surroundings(self) -> Self {
        Self { says_surroundings: true, ..self }
    }

    /// For a program that takes its tools once, while Auto may be switched on later.
    pub fn always_offering_search(self) -> Self {
        Self { offers_search: true, ..self }
    }

    async fn run(&self, call: &ToolCall, context: &CallContext) -> Result<ToolOutput, String> {
        let unknown = || format!("There is no tool named `{}`.", call.name);
        let skills = self.skills.clone();
        match call.name.as_str() {
            name if !self.policy.allows(name) => Err(unknown()),
            READ_SKILL => self.read_skill(call, context).await,
            FIND_SKILLS => self.on_disk(call, move |_, given| skills::find::call(&skills, given)).await,
            read::NAME => {
                let planned = self.on_disk(call, read::plan).await?;
                if planned.checked.is_secret && !self.seen.lock().is_mentioned(&planned.checked.real) {
                    Question::for_secret(&planned.checked).ask(call, context).await?;
                }
                run_blocking(move || planned.run(&skills)).await?
            }
            write::NAME => self.change(call, context, write::plan).await,
            edit::NAME => self.change(call, context, edit::plan).await,
            list::NAME => self.on_disk(call, list::call).await,
            search::NAME => self.on_disk(call, search::call).await,
            web::NAME => web::call(&self.workspace.working_dir.to_string_lossy(), call, context).await,
            BACKGROUND => {
                let background::Arguments { id, stop } = arguments_of(call)?;
                Ok(ToolOutput::success(self.background.log(id, stop).await?))
            }
            SHELL => {
                let output = self.shell(call, context).await?;
                let (command, folder) = (call.arguments["command"].clone(), self.workspace.working_dir.clone());
                let with_read = move || {
                    let skill_read = skills.printed_by(command.as_str().unwrap_or_default(), &folder, &output.text);
                    ToolOutput { skill_read, ..output }
                };
                run_blocking(with_read).await
            }
            name => {
                let offered = self.mcp.get(name).ok_or_else(unknown)?;
                Question::for_mcp_tool(offered.server.clone(), offered.tool.name.to_string())
                    .ask(call, context)
                    .await?;
                let checkpoint = self.checkpoint.clone();
                run_blocking(move || checkpoint.before_command()).await?;
                Ok(offered.call(&call.arguments).await)
            }
        }
    }

    /// The commands that a skill's text asks for are put to the person like any other.
    async fn read_skill(&self, call: &ToolCall, context: &CallContext) -> Result<ToolOutput, String> {
        let skills = self.skills.clone();
        let (skill, arguments) =
            match self.on_disk(call, move |it, given| skills::read::call(it, &skills, given)).await? {
                Reading::File(output) => return Ok(output),
                Reading::Skill(skill, arguments) => (skill, arguments),
            };
        self.skills.note_use(&skill);
        let mut outputs = HashMap::new();
        for command in skill.commands(arguments.as_deref()).into_iter().filter(|_| self.policy.allows(SHELL)) {
            let run = ToolCall { name: SHELL.to_owned(), arguments: json!({ "command": command }), ..call.clone() };
            let text = self.shell(&run, context).await.map_or_else(|refusal| format!("[{refusal}]"), |it| it.text);
            outputs.insert(command, text.trim_end().to_owned());
        }
        let text = skill.filled(arguments.as_deref(), &|command| outputs.get(command).cloned());
        Ok(ToolOutput { skill_read: Some(skill), ..ToolOutput::success(text) })
    }

    #[cfg(unix)]
    async fn shell(&self, call: &ToolCall, context: &CallContext) -> Result<ToolOutput, String> {
        shell::call(
            self.workspace.clone(),
            self.skills.variables(),
            self.checkpoint.clone(),
            &self.background,
            call,
            context,
        )
        .await
    }

    #[cfg(not(unix))]
    async fn shell(&self, _: &ToolCall, _: &CallContext) -> Result<ToolOutput, String> {
        Err("Commands do not run on this system.".to_owned())
    }

    async fn on_disk<A: DeserializeOwned + Send + 'static, T: Send + 'static>(
        &self,
        call: &ToolCall,
        work: impl FnOnce(&Permissions, A) -> Result<T, String> + Send + 'static,
    ) -> Result<T, String> {
        let (workspace, skills, arguments) = (self.workspace.clone(), self.skills.clone(), arguments_of(call)?);
        let path = call.arguments["path"].as_str().map(|path| match (path.strip_prefix("~/"), &workspace.home) {
            (Some(rest), Some(home)) => home.join(rest),
            _ => workspace.working_dir.join(path),
        });
        let checked_work = move || {
            // A path into a skill that is within reach opens that skill's folder.
            path.and_then(|path| skills.holding(&path));
            work(&Permissions::new(&Workspace { skill_folders: skills.folders(), ..workspace }), arguments)
        };
        run_blocking(checked_work).await?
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
            return Ok(ToolOutput::success(text));
        };
        question.ask(call, context).await?;
        let checkpoint = self.checkpoint.clone();
        run_blocking(move || checkpoint.around_change(&change.checked.real.clone(), || change.apply())).await?
    }
}

#[async_trait]
impl Toolbox for SessionTools {
    fn specs(&self) -> Vec<ToolSpec> {
        // Quoted, so that a folder's name stays a name.
        let folder = json!(self.workspace.working_dir.to_string_lossy()).to_string();
        let own = [
            skills::read::spec(),
            read::spec(&folder),
            write::spec(&folder),
            edit::spec(&folder),
            list::spec(&folder),
            search::spec(&folder),
            #[cfg(unix)]
            shell::spec(&folder, self.no_sandbox),
            #[cfg(unix)]
            background::spec(),
            web::spec(),
        ];
        let find = self.offers_search.then(skills::find::spec);
        own.into_iter().chain(find).chain(self.mcp.specs()).filter(|spec| self.policy.allows(&spec.name)).collect()
    }

    async fn call(&self, call: &ToolCall, context: &CallContext) -> ToolOutput {
        let output = self.run(call, context).await.unwrap_or_else(ToolOutput::refusal);
        output.seen.iter().for_each(|file| self.seen.lock().add(file));
        output.skill_read.iter().for_each(|skill| self.skills.note_use(skill));
        output
    }

    fn prompt_sections(&self, with_tools: bool) -> Vec<String> {
        let is_useful = with_tools && !self.skills.is_empty() && self.policy.allows(read::NAME);
        let surroundings = self.says_surroundings.then(|| guidance::surroundings(&self.workspace, with_tools));
        let servers = self.mcp.instructions.iter().filter(|_| with_tools).cloned();
        surroundings.into_iter().chain(is_useful.then(|| guidance::TOOL_NAMES.to_owned())).chain(servers).collect()
    }
}

/// A call's arguments, or what the model should fix in them.
pub fn arguments_of<A: DeserializeOwned>(call: &ToolCall) -> Result<A, String> {
    serde_path_to_error::deserialize(&call.arguments).map_err(|error| match error.path().iter().next() {
        Some(_) => format!("The argument `{}` is not valid: {}.", error.path(), error.inner()),
        None => format!("The arguments are not valid: {}.", error.inner()),
    })
}

/// A tool whose arguments are an object with these `properties`.
pub(crate) fn tool_spec(name: &str, description: &str, properties: Value, required: &[&str]) -> ToolSpec {
    let mut parameters = json!({ "type": "object", "properties": properties });
    if !required.is_empty() {
        parameters["required"] = required.into();
    }
    ToolSpec { name: name.to_owned(), description: description.to_owned(), parameters }
}

/// Runs work off the async threads. The error tells the model of a panic in it.
pub(crate) async fn run_blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, String> {
    blocking(work).await.map_err(|error| format!("The tool failed: {}.", error.message))
}
