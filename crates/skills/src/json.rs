//! Skills as the commands print them.

use std::io::{self, Write};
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

/// Writes a JSON array. It is made on several cores, since that would take a sixth of a listing's time on one.
pub fn write_skills_json(out: &mut dyn Write, skills: &[&Skill]) -> io::Result<()> {
    const SKILLS_PER_PIECE: usize = 128;
    let piece_of = |skills: &&[&Skill]| {
        let mut json = Vec::with_capacity(skills.iter().map(|skill| skill.description.len() + 640).sum());
        for &skill in *skills {
            json.push(b',');
            serde_json::to_writer(&mut json, &SkillJson::from(skill))?;
        }
        io::Result::Ok(json)
    };
    out.write_all(b"[")?;
    // The first piece goes without its comma.
    let mut start = 1;
    let pieces = Vec::from_iter(skills.chunks(SKILLS_PER_PIECE));
    parallel::stream(&pieces, piece_of, |piece| out.write_all(&piece?[std::mem::take(&mut start)..]))?;
    out.write_all(b"]\n")
}
