//! Edits of the config that are not about agents, and bringing over other tools' settings.

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;

use skilldock_base::blocking;
use skilldock_base::project::project_root;
use skilldock_config::{Import, Paths, edit_rules};
use skilldock_protocol::{ApiError, ImportOffer, Ruling};
use skilldock_skills::Environment;

use crate::{AgentRegistry, Result};

impl AgentRegistry {
    /// Runs `edit` while nothing else changes the config. The result is in force when this returns.
    pub async fn edit_config<E: Display>(
        self: &Arc<Self>,
        edit: impl FnOnce(&Paths) -> std::result::Result<(), E> + Send + 'static,
    ) -> Result<()> {
        let (_updating, paths) = (self.updating.lock().await, self.paths.clone());
        let sentence = |error: E| ApiError::invalid(format!("{}.", error.to_string().trim_end_matches('.')));
        let edited = blocking(move || edit(&paths).map_err(sentence)).await?;
        self.read_config(false).await;
        edited
    }

    pub async fn remove_rule(self: &Arc<Self>, ruling: Ruling, rule: String) -> Result<()> {
        self.edit_config(move |paths| edit_rules(&paths.config_file, &[], &[(ruling, rule)])).await
    }

    pub async fn import_offer(&self) -> Result<ImportOffer> {
        let (paths, projects) = (self.paths.clone(), self.projects());
        let find = move || Import::find(&paths, &Environment::from_process(), &projects).map(|found| found.offer());
        blocking(find).await?.map_err(ApiError::invalid)
    }

    pub async fn import(self: &Arc<Self>, ids: Vec<String>) -> Result<()> {
        let projects = self.projects();
        self.edit_config(move |paths| Import::find(paths, &Environment::from_process(), &projects)?.apply(&ids)).await
    }

    /// The trusted ones, and those in which the agents start.
    fn projects(&self) -> Vec<PathBuf> {
        self.agents().iter().map(|agent| project_root(&agent.working_dir())).chain(self.trust().projects()).collect()
    }
}
