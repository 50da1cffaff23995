//! Finds a preset's skills in a library other than the one that they were chosen from.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::Path;

use skilldock_protocol::{Preset, PresetChoice, PresetSkill, Skill};
use skilldock_skills::Library;

/// Finds a preset's skills in a library.
pub struct PresetFinder<'a> {
    library: &'a Library,
    keys_by_path: OnceCell<HashMap<&'a OsStr, &'a str>>,
}

impl<'a> PresetFinder<'a> {
    pub fn new(library: &'a Library) -> Self {
        Self { library, keys_by_path: OnceCell::new() }
    }

    pub fn choice(&self, preset: &Preset) -> PresetChoice {
        let mut choice = PresetChoice { name: preset.name.clone(), ..PresetChoice::default() };
        choice.selection.skill_mode = preset.skill_mode;
        for wanted in &preset.skills {
            match self.find(wanted) {
                None => choice.missing.push(wanted.clone()),
                Some(skill) if choice.selection.skill_ids.iter().any(|key| *key == skill.key) => {}
                Some(skill) => {
                    choice.selection.skill_ids.push(skill.key.clone().into());
                    choice.selection.pinned_skill_ids.extend(wanted.pinned.then(|| skill.key.as_str().into()));
                }
            }
        }
        choice
    }

    /// A key holds the provider and the path as written, so one folder has other keys beneath other roots.
    fn find(&self, wanted: &PresetSkill) -> Option<&'a Skill> {
        let offered = |key: &str| self.library.find(key).filter(|skill| !skill.disabled && skill.id != key);
        let at = |path: &Path| offered(self.keys_by_path().get(path.as_os_str())?);
        let path = Path::new(&wanted.skill_path);
        offered(&wanted.key).or_else(|| at(path)).or_else(|| at(&path.canonicalize().ok()?))
    }

    fn keys_by_path(&self) -> &HashMap<&'a OsStr, &'a str> {
        self.keys_by_path.get_or_init(|| {
            let mut keys = HashMap::new();
            for (copy, _) in self.library.copies().filter(|(copy, _)| self.library.find(&copy.skill.key).is_some()) {
                keys.insert(OsStr::new(&copy.skill.skill_path), copy.skill.key.as_str());
                // A link to the file alone may have other scripts beside it.
                if !copy.is_link {
                    keys.entry(copy.real_path.as_os_str()).or_insert(copy.skill.key.as_str());
                }
            }
            keys
        })
    }
}
