//! `presets.json` in the data folder. Only the folder's server writes it, and anything may read it at any time.

mod finder;
mod shared;

use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use skilldock_protocol::limits::{MAX_PRESET_SKILLS, MAX_PRESETS};
use skilldock_protocol::{ApiError, ErrorCode, Preset, same_preset_name};

pub use self::finder::PresetFinder;
pub use self::shared::SharedPreset;
use crate::document::{Document, Finding, plain_spelling};
use crate::load::{parse_tree, read_text};
use crate::private_file::replace_private_file;
use crate::{ConfigProblem, MAX_CONFIG_BYTES};

const VERSION: u64 = 1;

static EDITING: Mutex<()> = Mutex::new(());

#[derive(Serialize, Deserialize)]
struct Contents {
    #[serde(default)]
    version: u64,
    presets: Vec<Preset>,
}

/// The file that holds the saved presets.
pub struct PresetFile(PathBuf);

impl PresetFile {
    pub fn in_folder(data_dir: &Path) -> Self {
        Self(data_dir.join("presets.json"))
    }

    /// A file that does not exist holds none.
    pub fn read(&self) -> Result<Vec<Preset>, ApiError> {
        read_text(&self.0).and_then(|text| self.parse(&text)).map_err(|problem| {
            ApiError::new(ErrorCode::Storage, format!("The presets cannot be used until this is fixed: {problem}"))
        })
    }

    /// Reads the presets again and writes what `change` makes of them. A broken file is left as it is.
    pub fn edit<T>(&self, change: impl FnOnce(&mut Vec<Preset>) -> Result<T, ApiError>) -> Result<T, ApiError> {
        let _alone = EDITING.lock();
        let mut presets = self.read()?;
        let outcome = change(&mut presets)?;
        presets.sort_by_cached_key(|preset| preset.name.to_lowercase());
        check(&presets).map_err(|finding| ApiError::invalid(finding.message))?;
        let unwritten = |error: &dyn std::error::Error| {
            ApiError::new(ErrorCode::Storage, format!("{} cannot be written: {error}", self.0.display()))
        };
        let contents = Contents { version: VERSION, presets };
        let text = serde_json::to_string_pretty(&contents).map_err(|error| unwritten(&error))? + "\n";
        if text.len() as u64 > MAX_CONFIG_BYTES {
            return Err(ApiError::invalid("The presets may take 1 MB in all. Delete one first."));
        }
        replace_private_file(&self.0, &text).map_err(|error| unwritten(&error))?;
        Ok(outcome)
    }

    fn parse(&self, text: &str) -> Result<Vec<Preset>, ConfigProblem> {
        let Some(root) = parse_tree(&self.0, text)? else { return Ok(Vec::new()) };
        let mut document = Document::default();
        read_presets(&mut document, root).map_err(|Finding { key, message }| {
            let line = text[..document.offset_of(&key)].matches('\n').count() + 1;
            ConfigProblem { file: self.0.clone(), line: Some(line), key, message }
        })
    }
}

/// The place of the preset with this name, or an error that lists the names.
pub fn find_preset(presets: &[Preset], name: &str) -> Result<usize, ApiError> {
    presets.iter().position(|preset| same_preset_name(&preset.name, name)).ok_or_else(|| {
        let names: Vec<String> = presets.iter().map(|preset| format!("`{}`", preset.name)).collect();
        let known = match names.is_empty() {
            true => "This data folder has none; save one in the Skills dropdown.".to_owned(),
            false => format!("The presets are {}.", names.join(", ")),
        };
        ApiError::new(ErrorCode::NotFound, format!("There is no preset `{name}`. {known}"))
    })
}

fn read_presets(document: &mut Document, root: jsonc_parser::ast::Value<'_>) -> Result<Vec<Preset>, Finding> {
    let skill = json!({"key": "", "skillPath": "", "plugin": "", "pinned": false});
    let preset = json!({"name": "", "skillMode": "", "skills": [skill], "defaultFor": []});
    let mut value = document.read(root, &json!({"version": VERSION, "presets": [preset]}), "")?;
    if value["version"].as_u64().is_some_and(|version| version > VERSION) {
        return Err(Finding::new("version", "a newer Skilldock wrote this file; update this one"));
    }
    for preset in value.get_mut("presets").and_then(Value::as_array_mut).into_iter().flatten() {
        if let Some(Value::String(mode)) = preset.get_mut("skillMode") {
            *mode = plain_spelling(mode);
        }
    }
    let contents: Contents = serde_path_to_error::deserialize(value)
        .map_err(|error| Finding::new(error.path().to_string().trim_start_matches('.'), error.inner().to_string()))?;
    check(&contents.presets)?;
    Ok(contents.presets)
}

fn check(presets: &[Preset]) -> Result<(), Finding> {
    if presets.len() > MAX_PRESETS {
        return Err(Finding::new("presets", format!("There may be {MAX_PRESETS} presets. Delete one first.")));
    }
    for (index, Preset { name, skills, .. }) in presets.iter().enumerate() {
        let wrong = |message: String| Err(Finding::new(format!("presets[{index}]"), message));
        if name.trim().is_empty() {
            return wrong("A preset needs a name.".to_owned());
        }
        if skills.len() > MAX_PRESET_SKILLS {
            return wrong(format!("A preset may have {MAX_PRESET_SKILLS} skills."));
        }
        if presets[..index].iter().any(|earlier| same_preset_name(&earlier.name, name)) {
            return wrong(format!("Two presets are called `{name}`."));
        }
    }
    Ok(())
}
