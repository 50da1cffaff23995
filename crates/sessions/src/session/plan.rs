//! From a session's attributes and a message to the plain values that a turn runs on.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use skilldock_agent::limits::MAX_STEPS;
use skilldock_agent::{Model, READ_SKILL, Steering, ToolPolicy, TurnEvent, TurnPlan, run_turn};
use skilldock_agent_registry::{Agent, AgentProgram, ChosenModel};
use skilldock_delegates::{DelegatedTurn, ThreadKeeper};
use skilldock_mcp::McpTools;
use skilldock_protocol::{
    Attributes, Block, Event, InputItem, Outcome, Provider, Receipt, SessionId, SkillMode, Turn, TurnKind,
};
use skilldock_store::SessionKind;
use skilldock_tools::{Permissions, TurnCheckpoint, Workspace, project_instructions};

use super::skills::{SkillRequest, Skills};
use super::subagent::Delegation;
use super::thread::SessionThread;
use super::turn::TurnContext;
use super::{Confinement, SessionTask};
use crate::libraries::SharedLibrary;
use crate::{Result, Sessions, blocking};

/// A turn that a model or another agent's program answers, as it is known when its start is stored.
pub(super) struct AgentTurn {
    pub kind: TurnKind,
    /// The model's name as far as it is known without asking the provider.
    pub announced_model: String,
    /// The agent, and its program if it has one.
    agent: Result<(Arc<Agent>, Option<AgentProgram>)>,
    attributes: Attributes,
    library: Arc<SharedLibrary>,
    workspace: Workspace,
    checkpoint: Arc<TurnCheckpoint>,
    is_replay: bool,
    confinement: Option<Confinement>,
    delegation: Option<Delegation>,
    /// The first event that is stored with the turn's start.
    first_seq: u64,
}

/// The same turn, once its model is chosen and its skills are read.
pub(super) struct Outline {
    pub sessions: Sessions,
    pub session_id: SessionId,
    pub model_name: String,
    context_tokens: Option<u32>,
    /// What the person should know about the choice of model.
    model_notice: Option<String>,
    pub skills: Skills,
    pub engine: Engine,
    pub agent: Arc<Agent>,
    pub attributes: Attributes,
    pub workspace: Workspace,
    pub checkpoint: Arc<TurnCheckpoint>,
    pub is_replay: bool,
    pub confinement: Option<Confinement>,
    pub delegation: Option<Delegation>,
}

#[derive(Clone)]
pub(super) enum Engine {
    Model(Arc<dyn Model>),
    Program(Box<AgentProgram>),
}

enum Plan {
    Own(Box<TurnPlan>),
    Delegated(Provider, Box<DelegatedTurn>, Arc<dyn ThreadKeeper>),
}

impl SessionTask {
    pub(super) fn agent_turn(&self, attributes: &Attributes) -> AgentTurn {
        let wanted = attributes.model.as_deref();
        let agent = self.sessions.agent(&attributes.agent_id);
        let is_program = agent.as_ref().is_ok_and(|agent| agent.runs_program());
        let agent =
            agent.and_then(|agent| Ok((agent.clone(), agent.program(wanted, Path::new(&attributes.working_dir))?)));
        let announced_model = match &agent {
            Ok((_, Some(program))) => Some(model_name_of(program)),
            Ok((agent, None)) => attributes.model.clone().or_else(|| Some(agent.models().first()?.id.clone())),
            Err(_) => None,
        };
        let (workspace, checkpoint) = match &self.delegation {
            Some(parents) => (parents.workspace.clone(), parents.checkpoint.clone()),
            None => {
                let workspace = self.confinement.iter().fold(self.workspace(), |own, it| it.applied_to(own));
                (workspace.clone(), Arc::new(TurnCheckpoint::new(self.checkpoint_store(workspace))))
            }
        };
        let confinement = self.confinement.clone().or_else(|| self.delegation.as_ref()?.confinement.clone());
        AgentTurn {
            kind: if is_program { TurnKind::Program } else { TurnKind::Model },
            announced_model: announced_model.unwrap_or_default(),
            agent,
            attributes: attributes.clone(),
            library: confinement.as_ref().and_then(|it| it.library.clone()).unwrap_or_else(|| self.library()),
            workspace,
            checkpoint,
            is_replay: matches!(self.record.kind, SessionKind::Replay { .. }),
            confinement,
            delegation: self.delegation.clone(),
            first_seq: self.next_seq(),
        }
    }

    pub fn workspace(&self) -> Workspace {
        let agent_registry = &self.sessions.agent_registry;
        Workspace {
            working_dir: PathBuf::from(&self.record.attributes.working_dir),
            scratch_dir: self.sessions.scratch_folder(&self.record.id),
            skill_folders: Vec::new(),
            private_paths: agent_registry.private_paths(),
            secret_variables: agent_registry.secret_variables(),
            command_variables: agent_registry.command_variables(),
            caches_dir: agent_registry.paths().data_dir.join("caches"),
            home: std::env::home_dir(),
            original_dir: None,
        }
    }
}

impl AgentTurn {
    /// A turn that fails keeps its message, with the error beneath it, ready for Retry.
    pub async fn run(self, mut context: TurnContext) -> Outcome {
        let (turns, announced_model) = (Arc::new(std::mem::take(&mut context.turns)), self.announced_model.clone());
        let (sessions, session_id, checkpoint) = (&context.sessions, &context.session_id, self.checkpoint.clone());
        let is_subagent = self.delegation.is_some();
        let outline = match context.stage(self.outline(sessions, session_id, turns.clone())).await {
            Ok(outline) => outline,
            Err(status) => return Outcome::new(status, Receipt::default()),
        };
        let mut turns = Arc::unwrap_or_clone(turns);
        let receipt = outline.receipt(turns.last().map_or(0, |turn| turn.seq));
        let _ = context.events.send(TurnEvent::Receipt(receipt.clone())).await;
        if let Some(turn) = turns.last_mut().filter(|_| outline.model_name != announced_model) {
            turn.model.clone_from(&outline.model_name);
            context.store(Event::ModelChosen { model: outline.model_name.clone() }).await;
        }
        let (plan, notices) = match context.stage(outline.complete(turns, context.steering.clone())).await {
            Ok(completed) => completed,
            Err(status) => return Outcome::new(status, receipt),
        };
        for message in notices {
            context.store(Event::Notice { message }).await;
        }
        let (events, cancel) = (context.events.clone(), context.cancel.clone());
        let mut outcome = match plan {
            Plan::Own(plan) => run_turn(*plan, events, cancel).await,
            Plan::Delegated(provider, turn, keeper) => {
                sessions.delegates.run(provider, *turn, keeper, events, cancel).await
            }
        };
        if is_subagent {
            return outcome;
        }
        // However the turn ended, since a stopped one is the likeliest to be undone.
        match blocking(move || checkpoint.finish()).await.unwrap_or_else(|error| Err(error.message)) {
            Ok(changed) => outcome.changes = changed.map(Box::new),
            Err(reason) => {
                context
                    .store(Event::Notice { message: format!("Undo does not cover this turn, because {reason}.") })
                    .await;
            }
        }
        outcome
    }

    /// It may list the provider's models, and scan and hash skill folders.
    async fn outline(self, sessions: &Sessions, session_id: &SessionId, turns: Arc<Vec<Turn>>) -> Result<Outline> {
        let ((agent, program), wanted) = (self.agent?, self.attributes.model.as_deref());
        let (model_name, context_tokens, model_notice, engine) = match program {
            Some(program) => {
                let name = &program.launch.name;
                let notice = wanted.filter(|_| program.model.is_none());
                let notice = notice.map(|wanted| format!("{name} now chooses its own model, in place of {wanted}."));
                (model_name_of(&program), None, notice, Engine::Program(Box::new(program)))
            }
            None => {
                let ChosenModel { name, model, context_tokens, notice } = agent.choose_model(wanted).await?;
                (name, context_tokens, notice, Engine::Model(model))
            }
        };
        let mut chosen = self.attributes.clone();
        if agent.skills_unavailable().is_some() {
            chosen.selected_skill_ids.clear();
        }
        // The dropdown shows Inline as on for this model, which cannot read a skill by itself.
        if agent.wants_short_prompt() {
            chosen.skill_mode = SkillMode::Inline;
        }
        let library = self.library.expecting(&chosen.selected_skill_ids).await?;
        let request = SkillRequest { library, attributes: chosen, turns, context_tokens, is_replay: self.is_replay };
        let skills = sessions.turn_skills(session_id, request).await?;
        let skill_files = skills.turn.selected.iter().chain(&skills.turn.invoked).map(|skill| skill.path.clone());
        sessions.note_skill_files(session_id, self.first_seq, skill_files.collect()).await?;
        Ok(Outline {
            sessions: sessions.clone(),
            session_id: session_id.clone(),
            workspace: Workspace { skill_folders: skills.reachable.folders(), ..self.workspace },
            model_name,
            context_tokens,
            model_notice,
            skills,
            engine,
            agent,
            attributes: self.attributes,
            checkpoint: self.checkpoint,
            is_replay: self.is_replay,
            confinement: self.confinement,
            delegation: self.delegation,
        })
    }
}

/// A program that chooses its own model goes by its own name.
fn model_name_of(program: &AgentProgram) -> String {
    program.model.as_ref().unwrap_or(&program.launch.name).clone()
}

impl Outline {
    /// What a crash would leave as the turn's receipt.
    fn receipt(&self, turn_seq: u64) -> Receipt {
        let planned = self.skills.turn.receipt(turn_seq);
        match self.engine {
            Engine::Model(_) => planned,
            Engine::Program(_) => skilldock_delegates::as_observed(planned),
        }
    }

    /// The plan, and what the person should be told about it. It may start MCP servers.
    async fn complete(self, turns: Vec<Turn>, steering: Steering) -> Result<(Plan, Vec<String>)> {
        let mut notices = Vec::from_iter(self.model_notice.clone());
        notices.extend(self.skills.notices.iter().cloned());
        notices.extend(self.confinement.iter().filter_map(|it| it.notice.clone()));
        let (folder, failures) = self.sessions.place_attachments(&self.session_id, &self.workspace, &turns).await?;
        notices.extend(failures);
        let plan = match self.engine.clone() {
            Engine::Model(model) => {
                let (plan, own_notices) = self.own_plan(model, turns, folder, steering).await?;
                notices.extend(own_notices);
                Plan::Own(Box::new(plan))
            }
            Engine::Program(program) => self.delegated_plan(*program, turns, folder).await?,
        };
        Ok((plan, notices))
    }

    async fn own_plan(
        self,
        model: Arc<dyn Model>,
        turns: Vec<Turn>,
        attachment_folder: PathBuf,
        steering: Steering,
    ) -> Result<(TurnPlan, Vec<String>)> {
        let mut notices = Vec::new();
        let Self { sessions, session_id, model_name, agent, workspace, .. } = &self;
        let supports_tools = agent.chat.as_ref().and_then(|chat| chat.supports_tools).unwrap_or(true);
        let mut policy = match &self.delegation {
            Some(delegation) => delegation.policy.clone(),
            None => agent.tool_policy(),
        };
        let mut system_prompt = agent.config.system_prompt.clone().unwrap_or_default();
        if !agent.wants_short_prompt() {
            let workspace = workspace.clone();
            let instructions = blocking(move || project_instructions(&Permissions::new(&workspace))).await?;
            // An eval's result should not depend on who runs it.
            let (paths, is_personal) =
                (sessions.agent_registry.paths().clone(), self.is_replay || self.confinement.is_none());
            let personal =
                blocking(move || paths.instructions()).await?.map_err(|problem| notices.push(format!("{problem}.")));
            let personal = personal
                .ok()
                .flatten()
                .filter(|_| is_personal)
                .map(|text| format!("# The user's own instructions\n\n{text}"));
            let parts = [
                Some(system_prompt),
                personal,
                self.delegation.as_ref().map(|it| it.prompt.clone()),
                instructions.text,
            ]
            .into_iter()
            .flatten()
            .filter(|part| !part.trim().is_empty());
            system_prompt = parts.collect::<Vec<_>>().join("\n\n");
            notices.extend(instructions.notice);
        }
        let own_prompt = self.confinement.as_ref().and_then(|it| it.prompt.clone());
        if !supports_tools || !model.supports_tools(model_name) {
            // So that no MCP server is started for nothing.
            policy.allowlist = Some(Vec::new());
        }
        let (mcp_tools, failures) = match self.confinement {
            Some(_) => Default::default(),
            None => {
                let (servers, off) = (sessions.agent_registry.mcp_servers(), &self.attributes.disabled_mcp_servers);
                sessions.mcp_servers.tools(&servers, off, &policy, &workspace.secret_variables).await
            }
        };
        notices.extend(failures);
        let plan = TurnPlan {
            context_tokens: self.context_tokens,
            max_steps: agent.config.max_steps.map_or(MAX_STEPS, Into::into),
            ends_at_skill: self.confinement.as_ref().is_some_and(|it| it.ends_at_skill),
            attachment_folder: Some(attachment_folder),
            steering,
            toolbox: self.toolbox(&turns, policy, mcp_tools).await?,
            attachments: attachments(sessions, session_id, &turns).await?,
            model,
            model_name: self.model_name,
            thinking: self.attributes.thinking_level,
            supports_tools,
            system_prompt: own_prompt.unwrap_or(system_prompt),
            skills: self.skills.turn,
            turns,
        };
        Ok((plan, notices))
    }

    /// The program has its own tools for files and commands, its own MCP servers and its own project instructions.
    async fn delegated_plan(self, program: AgentProgram, turns: Vec<Turn>, attachment_folder: PathBuf) -> Result<Plan> {
        let (sessions, session_id) = (&self.sessions, &self.session_id);
        let allowed = self.agent.tool_policy().allows(READ_SKILL).then(|| READ_SKILL.to_owned());
        let policy = ToolPolicy { allowlist: Some(allowed.into_iter().collect()), ..self.agent.tool_policy() };
        let thread = SessionThread {
            store: sessions.store.clone(),
            session_id: session_id.to_owned(),
            agent_id: self.attributes.agent_id.clone(),
            working_dir: self.workspace.working_dir.to_string_lossy().into_owned(),
        };
        let workspace = self.workspace.clone();
        let turn = DelegatedTurn {
            toolbox: self.toolbox(&turns, policy, McpTools::default()).await?,
            attachments: attachments(sessions, session_id, &turns[turns.len().saturating_sub(1)..]).await?,
            attachment_folder: Some(attachment_folder),
            thread: thread.resumable(&turns).await?,
            permissions: blocking(move || Permissions::new(&workspace)).await?,
            checkpoint: self.checkpoint,
            session_id: session_id.to_owned().into(),
            launch: program.launch,
            working_dir: self.workspace.working_dir,
            model: program.model,
            thinking: self.attributes.thinking_level,
            instructions: self
                .confinement
                .and_then(|it| it.prompt)
                .or_else(|| self.agent.config.system_prompt.clone())
                .unwrap_or_default(),
            skills: self.skills.turn,
            reachable_skills: self.skills.reachable,
            turns,
        };
        Ok(Plan::Delegated(program.provider, Box::new(turn), Arc::new(thread)))
    }
}

async fn attachments(sessions: &Sessions, session_id: &SessionId, turns: &[Turn]) -> Result<HashMap<String, Vec<u8>>> {
    // A turn that a summary stands for is never sent again.
    let mut blocks = turns.iter().flat_map(|turn| &turn.blocks).rev();
    let summarised =
        blocks.find_map(|block| if let Block::Compaction(it) = block { Some(it.through_turn_seq) } else { None });
    let turns = &turns[turns.partition_point(|turn| Some(turn.seq) <= summarised)..];
    let attached = turns.iter().flat_map(|turn| &turn.message.input.items).filter_map(InputItem::digest);
    let mut contents = HashMap::new();
    // What the database lacks is on disk alone, or is told to the model as something that cannot be shown.
    for digest in attached.chain(turns.iter().flat_map(Turn::result_images)) {
        let bytes = sessions.store.content(session_id, digest).await?;
        contents.extend(bytes.map(|bytes| (digest.to_owned(), bytes)));
    }
    Ok(contents)
}
