//! Skills by folder.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use skilldock_protocol::limits::MAX_LISTED_FOLDERS;
use skilldock_protocol::{ErrorCode, PathText, Severity, Skill, SkillLocation};
use skilldock_service::Services;
use utoipa::ToSchema;

use crate::Failure;
use crate::error::Answer;
use crate::extract::Body;

#[derive(Deserialize, ToSchema)]
pub(crate) struct FoldersQuery {
    /// Empty or left out, the folder in which the server was started.
    #[serde(default)]
    cwds: Vec<PathText>,
    /// Changes nothing: every call reads the disk again.
    #[serde(rename = "forceReload")]
    _force_reload: Option<bool>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct FolderList {
    /// One for each folder asked for, in that order.
    data: Vec<FolderSkills>,
}

#[derive(Serialize, ToSchema)]
struct FolderSkills {
    /// As it was given.
    cwd: String,
    skills: Vec<ScopedSkill>,
    errors: Vec<ListingError>,
}

#[derive(Serialize, ToSchema)]
struct ScopedSkill {
    #[serde(flatten)]
    skill: Skill,
    scope: SkillScope,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum SkillScope {
    /// In the folder, or above it in its repository.
    Repo,
    /// In the home folder, or from a plugin installed there.
    User,
}

/// A folder or a skill that could not be read.
#[derive(Serialize, ToSchema)]
struct ListingError {
    path: String,
    message: String,
}

/// Lists the skills in the standard roots of each folder.
#[utoipa::path(post, path = "/api/skills/list", request_body = FoldersQuery, responses((status = 200, body = FolderList)))]
pub(crate) async fn list_by_folder(
    State(services): State<Arc<Services>>,
    Body(FoldersQuery { mut cwds, .. }): Body<FoldersQuery>,
) -> Answer<FolderList> {
    if cwds.len() > MAX_LISTED_FOLDERS {
        let message = format!("`cwds` has {} folders; the limit is {MAX_LISTED_FOLDERS}.", cwds.len());
        return Err(Failure::new(ErrorCode::TooLarge, message));
    }
    if cwds.is_empty() {
        cwds.push(std::env::current_dir().map_or_else(|_| ".".into(), |own| own.to_string_lossy().into_owned()).into());
    }
    let mut data = Vec::new();
    for cwd in cwds {
        data.push(entry(&services, cwd.into()).await);
    }
    Ok(Json(FolderList { data }))
}

async fn entry(services: &Services, cwd: String) -> FolderSkills {
    let catalog = match services.library.scan_folder(cwd.clone()).await {
        Ok(catalog) => catalog,
        Err(error) => {
            let errors = vec![ListingError { path: cwd.clone(), message: error.message }];
            return FolderSkills { cwd, skills: Vec::new(), errors };
        }
    };
    let scoped = |skill: Skill| {
        let scope = if skill.location == SkillLocation::Project { SkillScope::Repo } else { SkillScope::User };
        ScopedSkill { skill, scope }
    };
    let errors = catalog.problems.into_iter().filter(|problem| problem.severity == Severity::Error);
    FolderSkills {
        cwd,
        skills: catalog.skills.into_iter().map(scoped).collect(),
        errors: errors.map(|problem| ListingError { path: problem.path, message: problem.message }).collect(),
    }
}
