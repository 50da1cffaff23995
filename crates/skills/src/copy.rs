//! One copy of a skill.

use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;

use skilldock_protocol::Skill;

use crate::load::Stamp;

/// What was read of a skill at one path. The libraries that have its root share it.
#[derive(Debug, Clone)]
pub struct FoundSkill {
    pub skill: Skill,
    /// The skill file, with every link resolved.
    pub real_path: PathBuf,
    /// The skill file itself is a link.
    pub is_link: bool,
    /// The settings of another tool that switch it off.
    pub switched_off_in: Option<PathBuf>,
    pub(crate) stamp: Stamp,
    /// How many folders lie between the root and the file.
    pub(crate) depth: usize,
}

/// A found skill, with its place in one library.
#[derive(Debug, Clone)]
pub struct SkillCopy {
    pub(crate) found: Arc<FoundSkill>,
    pub(crate) root_index: usize,
    /// Shared by the copies that are one file, and by those with one id. Set once all copies are known.
    pub(crate) file_number: usize,
    pub(crate) id_number: usize,
}

impl SkillCopy {
    pub(crate) fn new(found: Arc<FoundSkill>, root_index: usize) -> Self {
        Self { found, root_index, file_number: 0, id_number: 0 }
    }

    /// Gives this library its own version to change.
    pub(crate) fn edit(&mut self) -> &mut FoundSkill {
        Arc::make_mut(&mut self.found)
    }
}

impl Deref for SkillCopy {
    type Target = FoundSkill;

    fn deref(&self) -> &FoundSkill {
        &self.found
    }
}
