//! Keeps the agents in step with the config file and the machine.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use skilldock_config::{AgentConfig, AgentKind, ConfigProblem, LoadedConfig, McpServerConfig, Paths, TrustFile};
use skilldock_protocol::{ApiError, BuiltinAction, BuiltinModel, BuiltinState, ErrorCode};
use skilldock_skills::{Environment, Sources};
use tokio::sync::broadcast;

use crate::agent::AgentContext;
use crate::builtin::BuiltinModels;
use crate::detect::detect;
use crate::{Agent, Result};

/// Looking at the file's size and time works for links, renames and network folders alike.
const POLL_INTERVAL: Duration = Duration::from_millis(400);

/// What has changed: the agents and their models, or the state of the built-in model.
#[derive(Debug, Clone)]
pub enum RegistryChange {
    Agents,
    Builtin(Vec<BuiltinModel>),
}

/// The agents that a chat can use, and the config that is in force.
pub struct AgentRegistry {
    pub(crate) paths: Paths,
    pub(crate) context: AgentContext,
    state: Mutex<Arc<State>>,
    /// Held from reading the file until its result is in force, and through an edit.
    pub(crate) updating: tokio::sync::Mutex<()>,
    changes: broadcast::Sender<RegistryChange>,
    own_port: Option<u16>,
}

#[derive(Clone, Default)]
pub(crate) struct State {
    pub loaded: LoadedConfig,
    /// Why the file as it now stands is not in force.
    problem: Option<ConfigProblem>,
    pub agents: Vec<Arc<Agent>>,
}

impl AgentRegistry {
    /// Makes the agents of a config, detecting them if it names none. `own_port` is never probed for a model server.
    pub async fn open(paths: Paths, loaded: LoadedConfig, own_port: Option<u16>) -> Arc<Self> {
        let changes = broadcast::Sender::new(64);
        let context = AgentContext {
            builtin: BuiltinModels::new(paths.data_dir.join("models"), announce_builtin(changes.clone())),
            starter_skills: paths.data_dir.join("starter-skills"),
            trust: TrustFile::in_folder(&paths.data_dir),
        };
        let registry =
            Self { paths, context, state: Mutex::default(), updating: Default::default(), changes, own_port };
        registry.apply(loaded).await;
        Arc::new(registry)
    }

    /// Starts what a server needs: it writes the starter skills, lists models and follows edits of the config file.
    pub fn spawn_watcher(self: &Arc<Self>) {
        if let Err(error) = skilldock_skills::unpack_starter_skills(&self.context.starter_skills) {
            tracing::warn!("the starter skills cannot be written: {error}");
        }
        self.list_new_models();
        let (registry, file) = (Arc::downgrade(self), self.paths.config_file.clone());
        tokio::spawn(async move {
            let mut ticks = tokio::time::interval(POLL_INTERVAL);
            let (mut seen, mut applied) = (stamp(&file), None);
            while let (_, Some(registry)) = (ticks.tick().await, registry.upgrade()) {
                // An editor may empty a file before it writes it, so a change counts once it has held still.
                let now = stamp(&file);
                if now == std::mem::replace(&mut seen, now) && applied.replace(now) != Some(now) {
                    let _updating = registry.updating.lock().await;
                    registry.read_config(false).await;
                }
            }
        });
    }

    pub fn changes(&self) -> broadcast::Receiver<RegistryChange> {
        self.changes.subscribe()
    }

    pub fn agents(&self) -> Vec<Arc<Agent>> {
        self.state().agents.clone()
    }

    /// Whether the agents were made from what the machine has, since the config names none.
    pub fn is_detected(&self) -> bool {
        self.state().loaded.config.agents.is_empty()
    }

    /// The agent with this id or, given none, the first.
    pub fn agent(&self, agent_id: Option<&str>) -> Result<Arc<Agent>> {
        let agents = &self.state().agents;
        agents.iter().find(|agent| agent_id.is_none_or(|id| agent.id() == id)).cloned().ok_or_else(|| {
            let known: Vec<&str> = agents.iter().map(|agent| agent.id()).collect();
            let message = match agent_id {
                Some(id) if !known.is_empty() => {
                    format!("There is no agent `{id}`. Choose one of: {}.", known.join(", "))
                }
                _ => "There are no agents. Add one in Settings.".to_owned(),
            };
            ApiError::new(ErrorCode::UnknownAgent, message)
        })
    }

    /// The standard roots, the starter skills and every agent's own roots, with no filter. It reads the disk.
    pub fn all_skill_sources(&self, working_dir: PathBuf) -> Sources {
        let agents = self.agents();
        let roots = agents.iter().filter_map(|agent| agent.config.skills_roots.as_ref()).flatten();
        let is_trusted = self.trust().trust_of(&working_dir).is_some();
        Sources::standard(Environment::from_process(), working_dir)
            .with_trust(is_trusted)
            .with_starters(self.context.starter_skills.clone())
            .with_other_folders(roots.map(|root| skilldock_config::resolve_path(root)).collect())
    }

    pub fn paths(&self) -> &Paths {
        &self.paths
    }

    /// The projects that the person trusts.
    pub fn trust(&self) -> &TrustFile {
        &self.context.trust
    }

    /// The server's variables that the config passes on to commands.
    pub fn command_variables(&self) -> Vec<String> {
        self.state().loaded.config.command_variables.clone()
    }

    pub fn mcp_servers(&self) -> BTreeMap<String, McpServerConfig> {
        self.state().loaded.config.mcp_servers.clone()
    }

    /// The servers whose entries cannot be used, each with why.
    pub fn skipped_mcp_servers(&self) -> BTreeMap<String, String> {
        self.state().loaded.skipped_servers.clone()
    }

    pub fn rules(&self) -> skilldock_config::Rules {
        self.state().loaded.config.permissions.clone()
    }

    pub fn public_url(&self) -> Option<String> {
        self.state().loaded.config.public_url.clone()
    }

    pub fn panel_hosts(&self) -> Vec<String> {
        self.state().loaded.config.panel_hosts.clone()
    }

    pub fn config_problem(&self) -> Option<String> {
        self.state().problem.as_ref().map(ToString::to_string)
    }

    pub fn builtin_models(&self) -> Vec<BuiltinModel> {
        self.context.builtin.list()
    }

    pub async fn act_on_builtin(&self, mut action: BuiltinAction) -> Result<()> {
        if let BuiltinAction::UseFolder { path } = &mut action {
            *path = skilldock_config::resolve_path(path).to_string_lossy().into_owned().into();
        }
        self.context.builtin.act(action).await
    }

    /// Reads the config file again, and looks again for model servers where agents depend on them.
    pub async fn reload(self: &Arc<Self>) {
        let _updating = self.updating.lock().await;
        self.read_config(true).await;
    }

    pub async fn refresh_models(&self, agent: &Agent) -> Result<()> {
        if agent.refresh_models().await? {
            let _ = self.changes.send(RegistryChange::Agents);
        }
        Ok(())
    }

    pub(crate) fn state(&self) -> Arc<State> {
        self.state.lock().clone()
    }

    pub(crate) async fn read_config(self: &Arc<Self>, even_if_unchanged: bool) {
        let before = self.state();
        match skilldock_config::load(&self.paths.config_file) {
            Ok(loaded) if loaded == before.loaded && before.problem.is_none() && !even_if_unchanged => {}
            Ok(loaded) => {
                for warning in loaded.warnings.iter().filter(|warning| !before.loaded.warnings.contains(warning)) {
                    tracing::warn!("{warning}");
                }
                self.apply(loaded).await;
                self.list_new_models();
            }
            Err(problem) if before.problem.as_ref() == Some(&problem) => {}
            Err(problem) => {
                tracing::warn!("{problem}; the last good config stays in force");
                *self.state.lock() = Arc::new(State { problem: Some(problem), ..State::clone(&before) });
                let _ = self.changes.send(RegistryChange::Agents);
            }
        }
    }

    async fn apply(&self, loaded: LoadedConfig) {
        let configured = &loaded.config.agents;
        let lacks_chat = |agent: &AgentConfig| agent.chat.is_none() && agent.kind == AgentKind::Chat;
        let needs_detection = configured.is_empty() || configured.iter().any(lacks_chat);
        let detected = if needs_detection { detect(self.own_port).await } else { Vec::new() };
        let first_found =
            detected.iter().filter_map(|agent| agent.chat.clone()).find(|chat| !chat.provider.is_program());

        let before = self.state();
        let agent = |config: &AgentConfig| {
            let chat = config.chat.clone().or_else(|| first_found.clone());
            let unchanged = before.agents.iter().find(|agent| agent.config == *config && agent.chat == chat);
            unchanged.cloned().unwrap_or_else(|| Arc::new(Agent::new(config.clone(), chat, self.context.clone())))
        };
        let agents: Vec<_> = if configured.is_empty() { &detected } else { configured }.iter().map(agent).collect();
        let same_agents = agents.iter().map(Arc::as_ptr).eq(before.agents.iter().map(Arc::as_ptr));
        if !same_agents || before.problem.is_some() || before.loaded != loaded {
            *self.state.lock() = Arc::new(State { loaded, problem: None, agents });
            let _ = self.changes.send(RegistryChange::Agents);
        }
    }

    /// In the background, and a failure is left for the first turn to explain.
    fn list_new_models(self: &Arc<Self>) {
        for agent in self.agents().into_iter().filter(|agent| !agent.has_listed_models()) {
            let registry = self.clone();
            tokio::spawn(async move { registry.refresh_models(&agent).await });
        }
    }
}

fn stamp(file: &Path) -> Option<(u64, SystemTime)> {
    let metadata = std::fs::metadata(file).ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

/// A size that becomes ready, or stops being so, also changes the models of the agents that use it.
fn announce_builtin(changes: broadcast::Sender<RegistryChange>) -> impl Fn(Vec<BuiltinModel>) + Send + Sync + 'static {
    let was_ready = Mutex::new(None);
    move |models| {
        let ready: Vec<bool> = models.iter().map(|model| matches!(model.state, BuiltinState::Ready { .. })).collect();
        let _ = changes.send(RegistryChange::Builtin(models));
        if was_ready.lock().replace(ready.clone()) != Some(ready) {
            let _ = changes.send(RegistryChange::Agents);
        }
    }
}
