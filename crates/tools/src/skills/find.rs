//! The tool that searches the skills on offer.

use serde::Deserialize;
use serde_json::json;
use skilldock_agent::{FIND_SKILLS, ListedSkill, ToolOutput, ToolSpec};

use super::{ReachableSkills, listed};
use crate::toolbox::tool_spec;

const RESULTS: usize = 8;

#[derive(Deserialize)]
pub(crate) struct Arguments {
    query: String,
}

pub(crate) fn spec() -> ToolSpec {
    let properties = json!({ "query": { "type": "string", "description": "The task, in a few plain words." } });
    tool_spec(FIND_SKILLS, "Search the user's skills by their words.", properties, &["query"])
}

pub(crate) fn call(skills: &ReachableSkills, Arguments { query }: Arguments) -> Result<ToolOutput, String> {
    if !skills.is_auto {
        return Err("The user has chosen this chat's skills, so there are no others to find.".to_owned());
    }
    let found: Vec<_> = skills.library.search(&query).iter().take(RESULTS).map(|found| listed(found.skill)).collect();
    let text =
        if found.is_empty() { "No skill matches. Try other words.".to_owned() } else { ListedSkill::lines(&found) };
    Ok(ToolOutput::success(text))
}
