//! The tool that reads a skill, or a file that belongs to one.

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;
use skilldock_agent::{READ_SKILL, ToolOutput, ToolSpec, TurnSkill};
use skilldock_base::permissions::real_path;

use super::ReachableSkills;
use crate::Permissions;
use crate::toolbox::tool_spec;

#[derive(Deserialize)]
pub(crate) struct Arguments {
    id: String,
    file: Option<String>,
    arguments: Option<String>,
}

pub(crate) enum Reading {
    /// A skill's own text, which is yet to be filled in with these arguments.
    Skill(Arc<TurnSkill>, Option<String>),
    File(ToolOutput),
}

pub(crate) fn spec() -> ToolSpec {
    let properties = json!({
        "id": { "type": "string", "description": "The skill's id, as listed or as another skill names it." },
        "file": { "type": "string", "description": "A path from the skill's folder. Leave out for SKILL.md." },
        "arguments": { "type": "string", "description": "For a skill that takes arguments." },
    });
    tool_spec(READ_SKILL, "Read a skill: its SKILL.md, or a file bundled with it.", properties, &["id"])
}

pub(crate) fn call(
    permissions: &Permissions,
    skills: &ReachableSkills,
    Arguments { id, file, arguments }: Arguments,
) -> Result<Reading, String> {
    let skill = skills.named(&id)?;
    let is_own = |file: &str| file.is_empty() || file.eq_ignore_ascii_case("SKILL.md");
    let Some(file) = file.filter(|file| !is_own(file.trim().trim_start_matches("./"))) else {
        return Ok(Reading::Skill(skill, arguments));
    };
    let outside = || format!("`{file}` is outside the skill's folder.");
    let real = real_path(&skill.folder().join(&file)).ok_or_else(outside)?;
    let owner = skills.holding(&real).unwrap_or_else(|| skill.clone());
    if real_path(&owner.path).is_some_and(|own| own == real) {
        // The text that the turn holds, so that the receipt's digest is of what the model read.
        return Ok(Reading::Skill(owner, arguments));
    }
    let holds = |folder: &&Path| real_path(folder).is_some_and(|folder| real.starts_with(folder));
    let folder = [Some(owner.folder()), skill.plugin_folder.as_deref()].into_iter().flatten().find(holds);
    let folder = folder.and_then(real_path).ok_or_else(outside)?;
    // A skill's folder may hold the config. The starter skills, in turn, lie in the data folder.
    if permissions.private_paths.iter().any(|private| real.starts_with(private) && private.starts_with(&folder))
        || permissions.is_private(&real) && !permissions.is_private(&folder)
    {
        return Err(outside());
    }
    if permissions.is_secret_file(&real) {
        return Err(format!("`{file}` usually holds secrets. Only the read tool can ask the user for it."));
    }
    let inside = real.strip_prefix(&folder).unwrap_or(&real).to_string_lossy();
    let text = skilldock_skills::read_bundled(&folder, &inside).map_err(|error| error.to_string())?;
    Ok(Reading::File(ToolOutput { skill_read: Some(owner), ..ToolOutput::success(text) }))
}
