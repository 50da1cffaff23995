use std::path::Path;

use serde::Deserialize;
use serde_json::json;
use skilldock_agent::{READ_SKILL, ToolOutput, ToolSpec, TurnSkill};
use skilldock_base::permissions::real_path;

use crate::Permissions;

#[derive(Deserialize)]
pub(crate) struct Arguments {
    id: String,
    file: Option<String>,
}

pub(crate) fn spec() -> ToolSpec {
    ToolSpec {
        name: READ_SKILL.to_owned(),
        description: "Read a skill listed under \"Available skills\": its SKILL.md, or a file bundled with it."
            .to_owned(),
        parameters: json!({
            "type": "object",
            "properties": {
                "id": { "type": "string", "description": "The skill's id, as listed." },
                "file": { "type": "string", "description": "A path inside the skill's folder. Leave out for SKILL.md." },
            },
            "required": ["id"],
        }),
    }
}

pub(crate) fn call(
    permissions: &Permissions,
    skills: &[TurnSkill],
    Arguments { id, file }: Arguments,
) -> Result<ToolOutput, String> {
    let skill = skills.iter().find(|skill| skill.id == id).ok_or_else(|| not_selected(skills, &id))?;
    let own_file = |file: &String| {
        let file = file.trim().trim_start_matches("./");
        file.is_empty() || file.eq_ignore_ascii_case("SKILL.md") || skill.path.as_os_str() == file
    };
    let text = match file.filter(|file| !own_file(file)) {
        // The text from the turn's start, so that the receipt's digest is of what the model read.
        None => skill.text.clone(),
        Some(file) => {
            let folder = skill.path.parent().unwrap_or(&skill.path);
            let is_private = |path: &Path| real_path(path).is_some_and(|real| permissions.is_private(&real));
            // A skill's folder may hold the config. The starter skills, in turn, lie in the data folder.
            if is_private(&folder.join(&file)) && !is_private(folder) {
                return Err(format!("`{file}` is outside the skill's folder."));
            }
            if real_path(&folder.join(&file)).is_some_and(|real| permissions.is_secret_file(&real)) {
                return Err(format!("`{file}` usually holds secrets. Only the read tool can ask the user for it."));
            }
            skilldock_skills::read_bundled(folder, &file).map_err(|error| error.to_string())?
        }
    };
    Ok(ToolOutput { ok: true, text, skill_read: Some(id), ..ToolOutput::default() })
}

fn not_selected(skills: &[TurnSkill], id: &str) -> String {
    let selected: Vec<&str> = skills.iter().map(|skill| skill.id.as_str()).collect();
    if selected.is_empty() {
        return format!("There is no skill `{id}`: no skills are selected in this chat.");
    }
    format!("There is no selected skill `{id}`. The selected skills are: {}.", selected.join(", "))
}
