//! Skills as the commands print them.

use std::path::Path;

use serde::Serialize;
use skilldock_protocol::Skill;

use crate::parallel;

/// A skill with its folder.
#[derive(Serialize)]
pub struct SkillJson<'a> {
    #[serde(flatten)]
    skill: &'a Skill,
    path: &'a Path,
}

impl<'a> From<&'a Skill> for SkillJson<'a> {
    fn from(skill: &'a Skill) -> Self {
        Self { skill, path: skill.folder() }
    }
}

/// A JSON array. It is written on several cores, since that would take a sixth of a listing's time on one.
pub fn skills_json(skills: &[&Skill]) -> serde_json::Result<String> {
    let items = parallel::map(skills, |&skill| serde_json::to_string(&SkillJson::from(skill)));
    Ok(format!("[{}]", items.into_iter().collect::<Result<Vec<_>, _>>()?.join(",")))
}
