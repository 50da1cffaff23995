//! A preset as a file for another machine. It names skills by what they are, since their paths differ there.

use std::path::Path;

use serde::{Deserialize, Serialize};
use skilldock_base::sha256_hex;
use skilldock_protocol::limits::MAX_PRESET_SKILLS;
use skilldock_protocol::{ApiError, Preset, PresetDraft, Skill, SkillMode};
use skilldock_skills::install::Installed;
use skilldock_skills::{Library, read_skill};

use crate::MAX_CONFIG_BYTES;

const VERSION: u64 = 1;

/// A preset in the form in which it is exported and imported.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SharedPreset {
    version: u64,
    name: String,
    #[serde(default)]
    skill_mode: SkillMode,
    skills: Vec<SharedSkill>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct SharedSkill {
    id: String,
    pinned: bool,
    /// Of its SKILL.md.
    digest: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    plugin: Option<String>,
}

impl SharedSkill {
    fn at(id: &str, file: &str, plugin: &Option<String>) -> Self {
        let (file, plugin) = (Path::new(file), plugin.clone());
        let digest = read_skill(file).ok().map(|read| sha256_hex(read.text.replace("\r\n", "\n").as_bytes()));
        let installed = file.parent().and_then(|folder| Installed::read_or_adopt(folder).ok()?);
        // A folder's path means nothing elsewhere.
        let source =
            installed.map(|it| it.record.origin.shown_source()).filter(|source| !Path::new(source).is_absolute());
        Self { id: id.to_owned(), pinned: false, digest, source, plugin }
    }

    /// Zero for a skill that only has the same name.
    fn likeness(&self, skill: &Skill) -> u8 {
        let other = Self::at(&skill.id, &skill.skill_path, &skill.plugin);
        let same = |ours: &Option<String>, theirs: &Option<String>| u8::from(ours.is_some() && ours == theirs);
        2 * same(&self.digest, &other.digest) + same(&self.source, &other.source).max(same(&self.plugin, &other.plugin))
    }
}

impl SharedPreset {
    /// It reads the skills.
    pub fn of(Preset { name, skill_mode, skills, .. }: &Preset) -> Self {
        let skills = skills
            .iter()
            .map(|it| SharedSkill { pinned: it.pinned, ..SharedSkill::at(it.id(), &it.skill_path, &it.plugin) });
        Self { version: VERSION, name: name.clone(), skill_mode: *skill_mode, skills: skills.collect() }
    }

    pub fn parse(bytes: &[u8]) -> Result<Self, ApiError> {
        let unusable = |cause: String| ApiError::invalid(format!("This is not an exported preset: {cause}."));
        if bytes.len() as u64 > MAX_CONFIG_BYTES {
            return Err(unusable("it is over 1 MB".to_owned()));
        }
        let text = skilldock_base::text::decode(bytes).text;
        match jsonc_parser::parse_to_serde_value::<Self>(&text, &Default::default())
            .map_err(|error| unusable(error.to_string()))?
        {
            preset if preset.version > VERSION => Err(ApiError::invalid("A newer Skilldock exported this preset.")),
            preset if preset.skills.len() > MAX_PRESET_SKILLS => {
                Err(unusable(format!("it has over {MAX_PRESET_SKILLS} skills")))
            }
            preset => Ok(preset),
        }
    }

    /// Finds each skill by its text, else by its source or plugin. The error names those that are not here.
    pub fn draft(self, library: &Library) -> Result<PresetDraft, ApiError> {
        let bare = |id: &str| id.rsplit(':').next().unwrap_or_default().to_lowercase();
        let mut by_id = std::collections::HashMap::<String, Vec<&Skill>>::new();
        for (copy, _) in
            library.copies().filter(|(copy, _)| !copy.skill.disabled && library.find(&copy.skill.key).is_some())
        {
            by_id.entry(bare(&copy.skill.id)).or_default().push(&copy.skill);
        }
        let (mut draft, mut missing) = (PresetDraft { name: self.name, ..PresetDraft::default() }, Vec::new());
        draft.selection.skill_mode = self.skill_mode;
        for wanted in &self.skills {
            let namesakes = by_id.get(&bare(&wanted.id)).map_or(&[][..], Vec::as_slice);
            let is_first = |skill: &Skill| library.find(&skill.id).is_some_and(|first| first.key == skill.key);
            match namesakes.iter().map(|skill| (wanted.likeness(skill), is_first(skill), &skill.key)).max() {
                Some((1.., _, key)) => {
                    draft.selection.skill_ids.push(key.clone().into());
                    draft.selection.pinned_skill_ids.extend(wanted.pinned.then(|| key.as_str().into()));
                }
                found => {
                    let origin = wanted.source.as_ref().or(wanted.plugin.as_ref());
                    let from = origin.map(|it| format!(" from {it}")).unwrap_or_default();
                    let note = if found.is_some() { " (another skill has that name)" } else { "" };
                    missing.push(format!("{}{from}{note}", wanted.id));
                }
            }
        }
        if missing.is_empty() {
            return Ok(draft);
        }
        let missing = missing.join(", ");
        Err(ApiError::invalid(format!("Install these skills first, or sync the project's lock: {missing}.")))
    }
}
