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
    const SKILLS_PER_PIECE: usize = 32;
    const PIECES_AT_ONCE: usize = 64;
    out.write_all(b"[")?;
    // A part at a time, so that the same memory serves again.
    for (number, part) in skills.chunks(SKILLS_PER_PIECE * PIECES_AT_ONCE).enumerate() {
        let pieces = parallel::map(&Vec::from_iter(part.chunks(SKILLS_PER_PIECE)), |skills| {
            let mut json = Vec::with_capacity(skills.iter().map(|skill| skill.description.len() + 512).sum());
            for &skill in *skills {
                json.push(b',');
                serde_json::to_writer(&mut json, &SkillJson::from(skill))?;
            }
            io::Result::Ok(json)
        });
        for (place, piece) in pieces.into_iter().enumerate() {
            out.write_all(&piece?[usize::from(number + place == 0)..])?;
        }
    }
    out.write_all(b"]\n")
}
