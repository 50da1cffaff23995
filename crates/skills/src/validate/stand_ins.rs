//! Lets filters and names reach what failed to load, by giving each the look of a copy.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use skilldock_protocol::Skill;

use crate::copy::{FoundSkill, SkillCopy};
use crate::layout;
use crate::library::Library;
use crate::load::Stamp;
use crate::sources::{Root, root_of};

/// One for each path beneath a root that has a problem and is no loaded skill. Its id is that of the folder at fault.
pub(super) fn for_problems(library: &Library, roots: &[Root]) -> Vec<SkillCopy> {
    let loaded: HashSet<&Path> = library.copies().map(|(copy, _)| Path::new(&copy.skill.skill_path)).collect();
    let skill_folders: HashSet<&Path> = loaded.iter().filter_map(|file| file.parent()).collect();
    let at_fault = library.problems().iter().map(|problem| problem.path.as_path());
    let at_fault: BTreeSet<&Path> = at_fault.filter(|path| !loaded.contains(path)).collect();
    let stand_in = |(number, path): (usize, &Path)| {
        let root = root_of(path, roots).filter(|root| root.path != path)?;
        let (parent, name) = (path.parent()?, path.file_name()?);
        let is_in_skill = layout::is_skill_file(name) || skill_folders.contains(parent);
        let id = if is_in_skill { parent.file_name()? } else { name }.to_str()?;
        let skill = Skill {
            id: id.to_owned(),
            key: format!("{}:{id}:{number}", root.provider),
            name: id.to_owned(),
            description: String::new(),
            skill_path: path.to_str()?.to_owned(),
            relative_path: id.to_owned(),
            provider: root.provider.to_owned(),
            location: root.location,
            disabled: layout::is_disabled_skill_file(name),
            plugin: root.plugin.as_ref().map(|plugin| plugin.name.clone()),
            ..Skill::default()
        };
        // Any stamp will do, since stamps only decide among duplicates, which are all checked.
        let (stamp, real_path) = (Stamp::NONE, path.to_owned());
        let found = FoundSkill { skill, real_path, is_link: false, switched_off_in: None, stamp, depth: 0 };
        Some(SkillCopy::new(found.into(), 0))
    };
    at_fault.into_iter().enumerate().filter_map(stand_in).collect()
}
