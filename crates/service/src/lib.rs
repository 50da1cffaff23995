//! Every use case, once. The socket, REST, the page and the commands parse a request, call one, and show the result.

mod applets;
mod evals;
pub mod library;
mod mcp;
mod panels;
mod presets;
mod previews;
mod usage;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use skilldock_agent_registry::{Agent, AgentRegistry};
use skilldock_base::blocking;
use skilldock_jobs::Jobs;
use skilldock_panels::Panels;
use skilldock_protocol::{Overview, SessionFilter, SessionId};
use skilldock_sessions::{Resources, Result, Sessions, working_dir};

pub use applets::AppletService;
pub use evals::EvalService;
pub use library::LibraryService;
pub use mcp::McpService;
pub use presets::PresetService;
pub use skilldock_applets::preview::Download;
pub use skilldock_jobs::preview as preview_schedule;
pub use usage::UsageService;

/// The running back end, with a field for each area.
pub struct Services {
    pub sessions: Sessions,
    pub library: Arc<LibraryService>,
    pub evals: EvalService,
    pub presets: PresetService,
    pub mcp: McpService,
    pub panels: Panels,
    pub applets: AppletService,
    /// Nothing runs on a schedule until [`Jobs::start`] is called, which only the server does.
    pub jobs: Jobs,
    pub agents: Arc<AgentRegistry>,
    pub usage: UsageService,
}

impl Services {
    /// Opens the database, and settles the turns that were running when it was last closed.
    pub async fn start(agents: Arc<AgentRegistry>, database: &Path) -> Result<Arc<Self>> {
        let resources = Resources::open(agents.clone(), database).await?;
        let sessions = Sessions::start(resources.clone()).await?;
        panels::spawn_relay(&resources);
        let library = Arc::new(LibraryService::new(resources.clone(), sessions.clone()));
        Ok(Arc::new(Self {
            evals: EvalService::new(resources.clone(), sessions.clone(), library.clone()),
            library,
            presets: PresetService::new(resources.clone(), sessions.clone()),
            mcp: McpService::new(agents.clone(), sessions.clone()),
            panels: resources.panels.clone(),
            applets: AppletService::new(resources.clone(), sessions.clone()),
            jobs: Jobs::new(sessions.clone()),
            usage: UsageService::new(resources.store),
            sessions,
            agents,
        }))
    }

    /// Stops the jobs, the evals and every turn, keeping its text, and closes the database.
    pub async fn shut_down(&self) {
        self.jobs.stop().await;
        self.evals.stop_all().await;
        self.sessions.shut_down().await;
    }

    /// The paths in a session's project folder that fit `query`, the best first.
    pub async fn find_files(&self, session_id: &SessionId, query: String) -> Result<Vec<String>> {
        let paths = self.sessions.open(session_id).list_files(query.clone()).await?;
        blocking(move || skilldock_viewmodel::composer::rank_paths(paths, &query)).await
    }

    /// What every page shows: the agents and the list of sessions.
    pub async fn overview(&self) -> Result<Overview> {
        let page = self.sessions.session_page(&SessionFilter::sidebar(None)).await?;
        Ok(Overview {
            agents: self.sessions.agents(),
            sessions: page.sessions,
            older_sessions: page.next,
            builtin_models: self.agents.builtin_models(),
            installed: self.agents.program_offers(),
            config_problem: self.agents.config_problem(),
        })
    }
}

/// The agent and the project folder that a request means. Left out, the agent is the first, and the folder its own.
fn agent_and_folder(
    resources: &Resources,
    agent_id: Option<&str>,
    folder: Option<&str>,
) -> Result<(Arc<Agent>, PathBuf)> {
    let agent = resources.agent_registry.agent(agent_id)?;
    let folder = folder.map(working_dir).transpose()?.map_or_else(|| agent.working_dir(), PathBuf::from);
    Ok((agent, folder))
}
