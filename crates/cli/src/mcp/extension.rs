//! The Skills extension, `io.modelcontextprotocol/skills`.

use anyhow::{Context, Result, ensure};
use rmcp::ErrorData;
use rmcp::model::{GetSkillResult, ListSkillsResult, SKILL_MD, Skill, SkillResource, SkillResources};
use skilldock_skills::read_bundled_bytes;

use super::entry_file;
use super::resources::bad_cursor;
use super::served::{ServedSkill, ServedSkills};
use crate::output::note;

const PAGE_SKILLS: usize = 100;
// The extension's own limits.
const MAX_DESCRIPTION_CHARS: usize = 1024;
const MAX_COMPATIBILITY_CHARS: usize = 500;
const MAX_FILES: usize = 512;
const MAX_BYTES: u64 = 16 * 1024 * 1024;

pub fn list(all_served: &ServedSkills, cursor: Option<&str>) -> Result<ListSkillsResult, ErrorData> {
    let start: usize = cursor.map_or(Ok(0), |cursor| cursor.parse().map_err(|_| bad_cursor()))?;
    let mut page = ListSkillsResult::default();
    for (index, served) in all_served.skills.iter().enumerate().skip(start) {
        if page.skills.len() == PAGE_SKILLS {
            page.next_cursor = Some(index.to_string());
            break;
        }
        match describe(all_served, served) {
            Ok(skill) => page.skills.push(skill),
            Err(reason) => served.left_out.call_once(|| note(&format!("warning: {}", left_out(served, &reason)))),
        }
    }
    Ok(page)
}

pub fn get(all_served: &ServedSkills, uri: &str) -> Result<GetSkillResult, ErrorData> {
    let refuse = |message: String| ErrorData::invalid_params(message, None);
    let found = all_served.locate(uri).filter(|(served, _)| served.uri(SKILL_MD) == uri);
    let (served, _) = found.ok_or_else(|| refuse(format!("No skill is served at {uri}.")))?;
    describe(all_served, served).map(GetSkillResult::new).map_err(|reason| refuse(left_out(served, &reason)))
}

fn left_out(served: &ServedSkill, reason: &anyhow::Error) -> String {
    format!("{} is left out of the Skills extension alone. {reason}", served.copy.skill.skill_path)
}

/// Reads every file anew, since a change to a bundled one causes no refresh.
fn describe(all_served: &ServedSkills, served: &ServedSkill) -> Result<Skill> {
    let entry = entry_file::read(served)?;
    let frontmatter = entry.frontmatter.context("Its frontmatter is not valid YAML between two lines of ---.")?;
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'));
    ensure!(
        frontmatter.name.split('-').all(is_word),
        "Its name holds more than the letters a to z, digits and single inner hyphens."
    );
    ensure!(
        frontmatter.description.chars().count() <= MAX_DESCRIPTION_CHARS,
        "Its description is over {MAX_DESCRIPTION_CHARS} characters."
    );
    let others = &frontmatter.extra;
    let compatibility = others.get("compatibility").and_then(|value| value.as_str()).unwrap_or_default();
    ensure!(
        compatibility.chars().count() <= MAX_COMPATIBILITY_CHARS,
        "Its `compatibility` is over {MAX_COMPATIBILITY_CHARS} characters."
    );
    ensure!(others.get("metadata").is_none_or(|value| value.is_object()), "Its `metadata` is not a mapping.");
    ensure!(!others.contains_key("__proto__"), "It has a field `__proto__`, which JavaScript hosts refuse.");
    let bundled = all_served.bundled(served);
    ensure!(bundled.len() < MAX_FILES, "It has over {MAX_FILES} files.");
    let mut files = vec![SkillResource::from_bytes(served.uri(SKILL_MD), entry.text.as_bytes())];
    let mut total_bytes = entry.text.len() as u64;
    for file in bundled {
        let bytes = read_bundled_bytes(served.folder(), &file)?;
        total_bytes += bytes.len() as u64;
        ensure!(total_bytes <= MAX_BYTES, "Its files come to over 16 MB.");
        files.push(SkillResource::from_bytes(served.uri(&file), &bytes));
    }
    let skill = Skill::new(served.uri(SKILL_MD), frontmatter, SkillResources::Files(files));
    // One entry that fails this would otherwise fail the whole page.
    skill.validate()?;
    Ok(skill)
}
