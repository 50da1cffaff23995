//! What sessions share with the other areas of the back end.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use skilldock_agent_registry::{Agent, AgentRegistry};
use skilldock_applets::catalogue;
use skilldock_config::PresetFile;
use skilldock_panels::Panels;
use skilldock_protocol::{ApiError, AppletList, ErrorCode, Preset};
use skilldock_skills::{Library, Sources};
use skilldock_store::Store;

use crate::feed::Announcer;
use crate::libraries::Libraries;
use crate::{Result, blocking};

/// The agents, the database, the panels, the scanned skills and the feed of changes. A clone shares them all.
#[derive(Clone)]
pub struct Resources {
    pub agent_registry: Arc<AgentRegistry>,
    pub store: Store,
    pub panels: Panels,
    pub libraries: Arc<Libraries>,
    pub announcer: Announcer,
}

impl Resources {
    /// Opens the database and the registry of panels.
    pub async fn open(agent_registry: Arc<AgentRegistry>, database: &Path) -> Result<Self> {
        let store = Store::open(database).await.map_err(|error| {
            let advice = if error.is_damage() { ". Run skilldock doctor, which names the next step" } else { "" };
            ApiError::new(ErrorCode::Storage, format!("cannot open {}: {error}{advice}", database.display()))
        })?;
        let (folder, config) = (agent_registry.paths().data_dir.join("panels"), agent_registry.clone());
        let panels = Panels::open(store.clone(), folder, Box::new(move || config.panel_hosts())).await?;
        Ok(Self { agent_registry, store, panels, libraries: Arc::default(), announcer: Announcer::default() })
    }

    /// The skills that `agent` finds when it works in `folder`.
    pub async fn library(&self, agent: &Agent, folder: &Path) -> Result<Arc<Library>> {
        self.libraries.get(self.skill_sources(agent, folder)).current().await
    }

    /// A scratch folder is no project, so all sessions that work in one share the person's own library.
    pub fn skill_sources(&self, agent: &Agent, folder: &Path) -> Sources {
        let is_scratch = folder.starts_with(self.scratch_folders());
        agent.skill_sources(&std::env::home_dir().filter(|_| is_scratch).unwrap_or_else(|| folder.to_owned()))
    }

    /// The folder that holds each session's scratch folder, named by its id.
    pub(crate) fn scratch_folders(&self) -> PathBuf {
        self.agent_registry.paths().data_dir.join("scratch")
    }

    /// The file that holds the presets.
    pub fn preset_file(&self) -> PresetFile {
        PresetFile::in_folder(&self.agent_registry.paths().data_dir)
    }

    /// The presets, as the file has them now.
    pub async fn presets(&self) -> Result<Vec<Preset>> {
        let file = self.preset_file();
        blocking(move || file.read()).await?
    }

    /// The built-in applets, and those that are in the folder now.
    pub async fn applets(&self) -> Result<AppletList> {
        let folder = self.applets_folder();
        blocking(move || catalogue::list(&folder)).await
    }

    /// The folder that holds people's own applets.
    pub fn applets_folder(&self) -> PathBuf {
        self.agent_registry.paths().data_dir.join("applets")
    }
}
