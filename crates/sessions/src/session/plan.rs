//! From a session's attributes and a message to the plain values that a turn runs on.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use skilldock_agent::{Model, READ_SKILL, Toolbox, Toolboxes, TurnPlan, planned_receipt};
use skilldock_delegates::{DelegatedTurn, ThreadKeeper};
use skilldock_protocol::{Attributes, InputItem, LIST_APPLETS, PANEL_INTENT, Provider, Receipt, Turn};
use skilldock_roster::{Agent, AgentProgram, ChosenModel};
use skilldock_tools::{McpTools, Permissions, SessionTools, ToolPolicy, Workspace, project_instructions};

use super::SessionTask;
use super::skills::{Skills, read_skills};
use super::thread::SessionThread;
use crate::applets::AppletTool;
use crate::compare::ReadOnlyNote;
use crate::intents::{IntentTool, Source};
use crate::{Hub, Result, blocking, storage_error};

/// What is settled when a turn's start is stored. The rest may be slow, and is left to the turn's own task.
pub(super) struct Outline {
    pub model_name: String,
    context_tokens: Option<u32>,
    /// What the person should know about the choice of model.
    model_notice: Option<String>,
    skills: Skills,
    answerer: Answerer,
    agent: Arc<Agent>,
    attributes: Attributes,
    workspace: Workspace,
    is_replay: bool,
}

/// Who answers a message that is neither a command nor for an external agent.
#[derive(Clone)]
enum Answerer {
    Model(Arc<dyn Model>),
    Program(AgentProgram),
}

pub(super) enum Plan {
    Own(Box<TurnPlan>),
    Delegated(Provider, Box<DelegatedTurn>, Arc<dyn ThreadKeeper>),
}

impl SessionTask {
    pub(super) async fn outline(&self, attributes: &Attributes, items: Vec<InputItem>) -> Result<Outline> {
        let agent = self.hub.agent(&attributes.agent_id)?;
        let wanted = attributes.model.as_deref();
        let (model_name, context_tokens, model_notice, answerer) = match agent.program(wanted)? {
            Some(program) => {
                let name = &program.launch.name;
                let notice = wanted.filter(|_| program.model.is_none());
                let notice = notice.map(|wanted| format!("{name} now chooses its own model, in place of {wanted}."));
                // An empty name would say that no model took part.
                (program.model.as_ref().unwrap_or(name).clone(), None, notice, Answerer::Program(program))
            }
            None => {
                let ChosenModel { name, model, context_tokens, notice } = agent.choose_model(wanted).await?;
                (name, context_tokens, notice, Answerer::Model(model))
            }
        };
        let skills = match agent.skills_unavailable() {
            Some(_) => Skills::default(),
            None => {
                let library = self.library.expecting(&attributes.selected_skill_ids).await?;
                let attributes = attributes.clone();
                blocking(move || read_skills(&library, &attributes, &items)).await?
            }
        };
        let texts: Vec<(&str, &[u8])> =
            skills.all().map(|skill| (skill.digest.as_str(), skill.text.as_bytes())).collect();
        self.hub.store.keep_contents(&self.record.id, &texts).await.map_err(storage_error)?;
        let skill_files = skills.all().map(|skill| skill.path.clone()).collect();
        self.hub.note_skill_files(&self.record.id, self.record.last_seq + 1, skill_files).await?;
        let skill_folders = skills.all().filter_map(|skill| skill.path.parent()).map(Path::to_path_buf).collect();
        let workspace = Workspace { skill_folders, ..self.workspace() };
        let is_replay = self.is_replay();
        Ok(Outline {
            model_name,
            context_tokens,
            model_notice,
            skills,
            answerer,
            agent,
            attributes: attributes.clone(),
            workspace,
            is_replay,
        })
    }

    pub fn workspace(&self) -> Workspace {
        let roster = self.hub.roster();
        Workspace {
            working_dir: PathBuf::from(&self.record.attributes.working_dir),
            scratch_dir: self.hub.scratch_folders().join(&self.record.id),
            skill_folders: Vec::new(),
            private_paths: roster.private_paths(),
            secret_variables: roster.secret_variables(),
        }
    }
}

impl Outline {
    /// What a crash would leave as the turn's receipt.
    pub fn receipt(&self) -> Receipt {
        let planned = planned_receipt(&self.skills.selected, &self.skills.invoked, &self.skills.missing_ids);
        match self.answerer {
            Answerer::Model(_) => planned,
            Answerer::Program(_) => skilldock_delegates::as_observed(planned),
        }
    }

    /// The plan, and what the person should be told about it.
    pub async fn complete(self, hub: &Hub, session_id: &str, turns: Vec<Turn>) -> Result<(Plan, Vec<String>)> {
        let mut notices = Vec::from_iter(self.model_notice.clone());
        if !self.skills.withheld_ids.is_empty() {
            let ids = self.skills.withheld_ids.join(", ");
            notices.push(format!(
                "Not offered to the model, because of disable-model-invocation: {ids}. Pin it, or type $ and its name."
            ));
        }
        let plan = match self.answerer.clone() {
            Answerer::Model(model) => {
                Plan::Own(Box::new(self.own_plan(model, hub, session_id, turns, &mut notices).await?))
            }
            Answerer::Program(program) => self.delegated_plan(program, hub, session_id, turns).await?,
        };
        Ok((plan, notices))
    }

    async fn own_plan(
        self,
        model: Arc<dyn Model>,
        hub: &Hub,
        session_id: &str,
        turns: Vec<Turn>,
        notices: &mut Vec<String>,
    ) -> Result<TurnPlan> {
        let Self { model_name, agent, workspace, .. } = &self;
        let supports_tools = agent.chat.as_ref().and_then(|chat| chat.supports_tools).unwrap_or(true);
        let mut policy = if self.is_replay { agent.tool_policy().reading_only() } else { agent.tool_policy() };
        let mut system_prompt = agent.config.system_prompt.clone().unwrap_or_default();
        if !agent.wants_short_prompt() {
            let working_dir = workspace.working_dir.clone();
            let instructions = blocking(move || project_instructions(&working_dir)).await?;
            let parts =
                [Some(system_prompt), instructions.text].into_iter().flatten().filter(|part| !part.trim().is_empty());
            system_prompt = parts.collect::<Vec<_>>().join("\n\n");
            notices.extend(instructions.notice);
        }
        if !supports_tools || !model.supports_tools(model_name) {
            // So that no MCP server is started for nothing.
            policy.allowlist = Some(Vec::new());
        }
        let (mcp_tools, failures) =
            hub.mcp_servers.tools(&hub.roster().mcp_servers(), &policy, &workspace.secret_variables).await;
        notices.extend(failures);
        Ok(TurnPlan {
            context_tokens: self.context_tokens,
            toolbox: self.toolbox(hub, session_id, &turns, policy, mcp_tools).await?,
            attachments: attachments(hub, session_id, &turns).await?,
            model,
            model_name: self.model_name,
            thinking: self.attributes.thinking_level,
            supports_tools,
            system_prompt,
            skills: self.skills.selected,
            invoked_skills: self.skills.invoked,
            missing_skill_ids: self.skills.missing_ids,
            turns,
        })
    }

    /// The program has its own tools for files and commands, its own MCP servers and its own project instructions.
    async fn delegated_plan(
        self,
        program: AgentProgram,
        hub: &Hub,
        session_id: &str,
        turns: Vec<Turn>,
    ) -> Result<Plan> {
        let allowed = self.agent.tool_policy().allows(READ_SKILL).then(|| READ_SKILL.to_owned());
        let policy = ToolPolicy { allowlist: Some(allowed.into_iter().collect()), denylist: Vec::new() };
        let thread = SessionThread {
            store: hub.store.clone(),
            session_id: session_id.to_owned(),
            agent_id: self.attributes.agent_id.clone(),
            working_dir: self.workspace.working_dir.to_string_lossy().into_owned(),
        };
        let workspace = self.workspace.clone();
        let turn = DelegatedTurn {
            toolbox: self.toolbox(hub, session_id, &turns, policy, McpTools::default()).await?,
            attachments: attachments(hub, session_id, &turns[turns.len().saturating_sub(1)..]).await?,
            thread: thread.to_go_on(&turns).await?,
            permissions: blocking(move || Permissions::new(&workspace)).await?,
            session_id: session_id.to_owned(),
            launch: program.launch,
            working_dir: self.workspace.working_dir,
            model: program.model,
            thinking: self.attributes.thinking_level,
            instructions: self.agent.config.system_prompt.clone().unwrap_or_default(),
            skills: self.skills.selected,
            invoked_skills: self.skills.invoked,
            missing_skill_ids: self.skills.missing_ids,
            turns,
        };
        Ok(Plan::Delegated(program.provider, Box::new(turn), Arc::new(thread)))
    }

    /// `policy` governs the session's own tools, and the agent's governs those for panels and applets.
    async fn toolbox(
        &self,
        hub: &Hub,
        session_id: &str,
        turns: &[Turn],
        policy: ToolPolicy,
        mcp_tools: McpTools,
    ) -> Result<Arc<dyn Toolbox>> {
        let offers = |tool| self.agent.tool_policy().allows(tool) && !self.agent.wants_short_prompt();
        let own = SessionTools::new(policy, self.skills.all().cloned().collect(), self.workspace.clone(), mcp_tools);
        let mut toolboxes: Vec<Arc<dyn Toolbox>> = vec![Arc::new(own)];
        if offers(PANEL_INTENT) {
            let message = turns.last().map(|turn| turn.message.input.text.clone()).unwrap_or_default();
            toolboxes.push(Arc::new(IntentTool::new(hub.intents(session_id, Source::Model(message))).await?));
        }
        if offers(LIST_APPLETS) {
            toolboxes.push(Arc::new(AppletTool::new(hub, session_id, self.workspace.clone()).await?));
        }
        if self.is_replay {
            toolboxes.push(Arc::new(ReadOnlyNote));
        }
        Ok(Arc::new(Toolboxes(toolboxes)))
    }
}

async fn attachments(hub: &Hub, session_id: &str, turns: &[Turn]) -> Result<HashMap<String, Vec<u8>>> {
    let digests: Vec<&str> =
        turns.iter().flat_map(|turn| &turn.message.input.items).filter_map(InputItem::digest).collect();
    let mut contents = HashMap::new();
    for digest in digests {
        contents.insert(digest.to_owned(), hub.open(session_id).content(digest).await?.1);
    }
    // One that could not be stored is told to the model as an image that cannot be shown.
    for digest in turns.iter().flat_map(Turn::result_images) {
        let bytes = hub.store.content(session_id, digest).await.map_err(storage_error)?;
        contents.extend(bytes.map(|bytes| (digest.to_owned(), bytes)));
    }
    Ok(contents)
}
