//! Makes a skill from a template.

use std::path::{Path, PathBuf};
use std::{fs, io};

use skilldock_protocol::{
    ApiError, ErrorCode, NewSkill, Skill, SkillLocation, SkillTemplate, skill_description_line, skill_name_fault,
};
use skilldock_skills::Library;

/// Words that some YAML readers take for something other than text.
const YAML_WORDS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];

/// Makes a skill, and gives its file's path. A folder that exists is never touched.
pub fn create(library: &Library, draft: &NewSkill) -> Result<PathBuf, ApiError> {
    if let Some(fault) = skill_name_fault(&draft.name) {
        return Err(ApiError::invalid(fault));
    }
    let description = skill_description_line(&draft.description).map_err(ApiError::invalid)?;
    if !library.homes().iter().any(|home| home.path == draft.home) {
        return Err(ApiError::invalid(format!("{} is not a folder in which skills are looked for.", draft.home)));
    }
    let folder = Path::new(&draft.home).join(&draft.name);
    let is_twin = |skill: &&Skill| skill.id == draft.name && skill.location != SkillLocation::Starter;
    if let Some(twin) = library.skills().find(is_twin).filter(|_| !folder.exists()) {
        let message = format!("A skill of this name is at {}, and one would hide the other.", twin.skill_path);
        return Err(ApiError::new(ErrorCode::Conflict, message + " Choose another name."));
    }
    let failed =
        |error: io::Error| ApiError::invalid(format!("{} cannot be made: {}.", folder.display(), error.kind()));
    fs::create_dir_all(&draft.home).map_err(failed)?;
    fs::create_dir(&folder).map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => {
            let message = format!("{} already exists. Choose another name or another place.", folder.display());
            ApiError::new(ErrorCode::Conflict, message)
        }
        _ => failed(error),
    })?;
    fill(&folder, draft, &description).inspect_err(|_| _ = fs::remove_dir_all(&folder)).map_err(failed)
}

/// The key under which `library` has the skill file at `path`.
pub fn key_of(library: &Library, path: &Path) -> Result<String, ApiError> {
    let found = library.copies().find(|(copy, _)| Path::new(&copy.skill.skill_path) == path);
    let message = format!("{} was written, but searches pass over that folder.", path.display());
    found.map(|(copy, _)| copy.skill.key.clone()).ok_or_else(|| ApiError::new(ErrorCode::Conflict, message))
}

fn fill(folder: &Path, draft: &NewSkill, description: &str) -> io::Result<PathBuf> {
    let body = match draft.template {
        SkillTemplate::Instructions => include_str!("../../templates/instructions.md"),
        SkillTemplate::Checklist => include_str!("../../templates/checklist.md"),
        SkillTemplate::Script => {
            fs::create_dir(folder.join("scripts"))?;
            fs::write(folder.join("scripts/gather.sh"), include_str!("../../templates/gather.sh"))?;
            include_str!("../../templates/script.md")
        }
    };
    let mut letters = draft.name.chars().map(|c| if c == '-' { ' ' } else { c });
    let title: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    let (name, description) = (yaml_text(&draft.name), yaml_text(description));
    let file = folder.join("SKILL.md");
    fs::write(&file, format!("---\nname: {name}\ndescription: {description}\n---\n\n# {title}\n\n{body}"))?;
    Ok(file)
}

/// `line` has no control characters. It is quoted unless every reader takes it as it stands.
fn yaml_text(line: &str) -> String {
    let is_plain = line.starts_with(char::is_alphabetic)
        && !line.contains([':', '#'])
        && !YAML_WORDS.iter().any(|word| line.eq_ignore_ascii_case(word));
    if is_plain { line.to_owned() } else { format!("\"{}\"", line.replace('\\', "\\\\").replace('"', "\\\"")) }
}
