//! The projects that the person trusts, in `trusted.json` in the data folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use skilldock_base::project::project_root;
use skilldock_protocol::{ApiError, ApprovalMode, ErrorCode};

use crate::load::read_text;
use crate::private_file::replace_private_file;

static EDITING: Mutex<()> = Mutex::new(());

/// What a trusted project remembers.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Trust {
    pub approval_mode: ApprovalMode,
}

/// The file of trusted projects. Trust in one does not pass to a repository within it.
#[derive(Clone)]
pub struct TrustFile(PathBuf);

impl TrustFile {
    pub fn in_folder(data_dir: &Path) -> Self {
        Self(data_dir.join("trusted.json"))
    }

    /// None if the project that holds `folder` is not trusted. A broken file trusts nothing.
    pub fn trust_of(&self, folder: &Path) -> Option<Trust> {
        self.read().ok()?.remove(&*project_root(folder).to_string_lossy())
    }

    /// Every trusted project.
    pub fn projects(&self) -> Vec<PathBuf> {
        self.read().unwrap_or_default().into_keys().map(PathBuf::from).collect()
    }

    /// Why the file cannot be read, if it cannot.
    pub fn problem(&self) -> Option<String> {
        self.read().err().map(|error| format!("{}: {error}", self.0.display()))
    }

    /// Trusts the project that holds `folder` or, given none, takes that back.
    pub fn set(&self, folder: &Path, trust: Option<Trust>) -> Result<(), ApiError> {
        let _alone = EDITING.lock();
        let failed = |error: String| ApiError::new(ErrorCode::Storage, format!("{}: {error}", self.0.display()));
        let (mut projects, project) =
            (self.read().map_err(failed)?, project_root(folder).to_string_lossy().into_owned());
        match trust {
            Some(trust) => projects.insert(project, trust),
            None => projects.remove(&project),
        };
        let text = serde_json::to_string_pretty(&projects).map_err(|error| failed(error.to_string()))?;
        replace_private_file(&self.0, &(text + "\n")).map_err(|error| failed(error.to_string()))
    }

    fn read(&self) -> Result<BTreeMap<String, Trust>, String> {
        let text = read_text(&self.0).map_err(|problem| problem.message)?;
        let projects: Option<BTreeMap<String, Trust>> =
            jsonc_parser::parse_to_serde_value(&text, &Default::default()).map_err(|error| error.to_string())?;
        let tidy =
            |(folder, trust): (String, Trust)| (Path::new(&folder).components().as_path().display().to_string(), trust);
        Ok(projects.into_iter().flatten().map(tidy).collect())
    }
}
