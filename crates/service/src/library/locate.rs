//! Finding the skill that a [`SkillRef`] means.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use skilldock_protocol::{ApiError, ErrorCode, Skill, SkillRef};
use skilldock_skills::{Library, Sources};

use super::LibraryService;
use super::versions::lasting_key;
use crate::Result;

pub(crate) struct Located {
    pub skill: Skill,
    /// That of the project, which need not hold a skill that was named by its folder.
    pub library: Arc<Library>,
    pub project: PathBuf,
}

impl LibraryService {
    pub(crate) async fn locate(&self, SkillRef { scope, skill: wanted }: &SkillRef) -> Result<Located> {
        let (wanted, project) = (wanted.clone(), self.watched.folder(scope)?);
        self.with_library(scope, move |library| {
            Ok(Located { skill: find(library, &wanted)?, library: library.clone(), project })
        })
        .await
    }
}

fn find(library: &Library, wanted: &str) -> Result<Skill> {
    let missing = |message: String| ApiError::new(ErrorCode::NotFound, message);
    let folder = Path::new(wanted);
    if !folder.is_absolute() {
        let mut all = library.copies().map(|(copy, _)| &copy.skill).chain(library.unloaded());
        let found = all.find(|it| lasting_key(&it.key) == lasting_key(wanted)).or_else(|| library.resolve(wanted));
        return found.cloned().ok_or_else(|| {
            missing(format!("There is no skill `{wanted}`. `skilldock list` shows those that there are."))
        });
    }
    let in_folder = |library: &Library| {
        let is_there = |skill: &&Skill| skill.folder().canonicalize().is_ok_and(|real| real == folder);
        library.copies().map(|(copy, _)| &copy.skill).filter(|it| folder.ends_with(&it.id)).find(is_there).cloned()
    };
    if let Some(skill) = in_folder(library) {
        return Ok(skill);
    }
    let alone = Library::scan(&Sources::folders(vec![folder.to_owned()]));
    let cause = alone.problems().first().map(|problem| problem.finding.message.clone()).unwrap_or_default();
    in_folder(&alone).ok_or_else(|| missing(format!("{wanted} has no SKILL.md that loads. {cause}")))
}
