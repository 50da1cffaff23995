//! The tools `skill` and `list_skills`, for the many clients that do not know the Skills extension.

use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use rmcp::ErrorData;
use rmcp::model::{CallToolResult, ContentBlock, JsonObject, SKILL_MD, Tool, ToolAnnotations, object};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use skilldock_skills::{ReadError, read_bundled, read_skill};
use skilldock_viewmodel::picker::ranked;

use super::listing::{FULL_DESCRIPTION_CHARS, entry, overview, quoted};
use super::served::{ServedSkill, ServedSkills};
use crate::output::counted;

const PAGE_SKILLS: usize = 50;
const MAX_NAMED_FILES: usize = 100;

#[derive(Deserialize)]
struct SkillArguments {
    name: String,
    file: Option<String>,
}

#[derive(Deserialize)]
struct ListArguments {
    query: Option<String>,
    page: Option<NonZeroUsize>,
}

pub fn list(all_served: &ServedSkills) -> Vec<Tool> {
    let skills = for_models(all_served);
    let available = match skills.len() {
        0 => "No skills are available.".to_owned(),
        _ => format!("Available skills:\n{}", overview(&skills)),
    };
    // Some clients cut a long description, so the way to the rest comes before the list.
    let about_skill = format!(
        "Load a skill: instructions for one kind of task. When a task fits a skill, load it first and follow it. \
         list_skills searches them all.\n\n{available}"
    );
    let skill_schema = json!({
        "type": "object",
        "properties": {
            "name": { "type": "string", "description": "The skill's name, as it is listed." },
            "file": { "type": "string", "description": "A file bundled with the skill, to read instead of SKILL.md." },
        },
        "required": ["name"],
    });
    let list_schema = json!({
        "type": "object",
        "properties": {
            "query": { "type": "string", "description": "Keywords that must all match. Leave it out for every skill." },
            "page": { "type": "integer", "minimum": 1, "description": "The page of results, from 1." },
        },
    });
    let about_list = format!("List or search the skills that the skill tool can load, {PAGE_SKILLS} a page.");
    [("skill", about_skill, skill_schema), ("list_skills", about_list, list_schema)]
        .map(|(name, about, schema)| {
            Tool::new(name, about, object(schema)).annotate(ToolAnnotations::new().read_only(true).open_world(false))
        })
        .into()
}

pub fn call(all_served: &ServedSkills, tool: &str, arguments: JsonObject) -> Result<CallToolResult, ErrorData> {
    let outcome = match tool {
        "skill" => parse(arguments).and_then(|arguments| load(all_served, arguments)),
        "list_skills" => parse(arguments).and_then(|arguments| search(all_served, arguments)),
        _ => {
            let message = format!("There is no tool `{tool}`. The tools are skill and list_skills.");
            return Err(ErrorData::invalid_params(message, None));
        }
    };
    // As a result, a failure reaches the model, which can then correct its call.
    Ok(match outcome {
        Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
        Err(error) => CallToolResult::error(vec![ContentBlock::text(format!("{error:#}"))]),
    })
}

fn parse<Arguments: DeserializeOwned>(arguments: JsonObject) -> Result<Arguments> {
    serde_json::from_value(arguments.into()).context("The arguments are wrong")
}

fn for_models(all_served: &ServedSkills) -> Vec<&ServedSkill> {
    all_served.skills.iter().filter(|served| !served.copy.skill.disable_model_invocation).collect()
}

fn load(all_served: &ServedSkills, SkillArguments { name, file }: SkillArguments) -> Result<String> {
    let copy = all_served.named(&name)?;
    // As on the command line, a prefix also reaches a copy that only lost to another of its name.
    let served = &ServedSkill::new(copy, name.clone());
    ensure!(
        !copy.skill.disable_model_invocation,
        "`{name}` sets disable-model-invocation, so only a person may call on it."
    );
    let file = within(served.folder(), file.as_deref().unwrap_or_default());
    if !file.is_empty() && !file.eq_ignore_ascii_case(SKILL_MD) {
        return load_file(all_served, served, &file);
    }
    let text = read_skill(served.skill_path())?.text;
    let (name, folder) = (quoted(&served.name), quoted(&served.folder().to_string_lossy()));
    let files = name_files(all_served, served);
    Ok(format!("Skill: {name}\nRelative paths start from: {folder}\n{files}\n\n{text}"))
}

/// `file` as the list of bundled files spells it, though it may be absolute or start with `./`.
fn within(folder: &Path, file: &str) -> String {
    let path = Path::new(file);
    let parts = path.strip_prefix(folder).unwrap_or(path).iter().filter(|part| *part != ".");
    parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

fn load_file(all_served: &ServedSkills, served: &ServedSkill, file: &str) -> Result<String> {
    ensure!(all_served.is_bundled(served, file), "The skill has no such file. {}", name_files(all_served, served));
    match read_bundled(served.folder(), file) {
        Err(ReadError::NotText { .. }) if all_served.lists(served) => {
            bail!("The file is not text. Read it as the resource {}", served.uri(file))
        }
        read => Ok(read?),
    }
}

fn name_files(all_served: &ServedSkills, served: &ServedSkill) -> String {
    let files = all_served.bundled(served);
    if files.is_empty() {
        return "Bundled files: none".to_owned();
    }
    let mut named: Vec<String> = files.iter().take(MAX_NAMED_FILES).map(|file| quoted(file)).collect();
    if files.len() > named.len() {
        named.push(format!("and {} more", files.len() - named.len()));
    }
    format!("Bundled files (pass one as `file` to read it): {}", named.join(", "))
}

fn search(all_served: &ServedSkills, ListArguments { query, page }: ListArguments) -> Result<String> {
    let mut skills = for_models(all_served);
    if let Some(query) = query.filter(|query| !query.trim().is_empty()) {
        // What the dropdown would find, the best first.
        skills = ranked(&skills, |served| &served.copy.skill, &query);
        if skills.is_empty() {
            return Ok("No skill matches every word. Try fewer words, or no query.".to_owned());
        }
    }
    let (page, pages) = (page.map_or(1, NonZeroUsize::get), skills.len().div_ceil(PAGE_SKILLS).max(1));
    ensure!(page <= pages, "The last page is {pages}.");
    let mut lines = vec![format!("{}, page {page} of {pages}.", counted(skills.len(), "skill"))];
    let shown = skills.iter().skip((page - 1) * PAGE_SKILLS).take(PAGE_SKILLS);
    lines.extend(shown.map(|served| entry(served, FULL_DESCRIPTION_CHARS)));
    if page < pages {
        lines.push(format!("For more, call again with page {}.", page + 1));
    }
    Ok(lines.join("\n"))
}
