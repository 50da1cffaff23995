//! Which folders need a watch, and which of their events matter.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};

use notify::Event;

use crate::commands::is_command_file;
use crate::layout;
use crate::scan::ScanInputs;
use crate::switches::CODEX_POLICY_FILE;

const MAX_LINKS_IN_A_PATH: usize = 40;

pub(super) struct EventFilter {
    /// Searched folders: a skill file, a folder or a link in one matters.
    folders: HashSet<OsString>,
    /// Each step on the way to a root or a link's target. Of its parent, only this name matters.
    steps: HashSet<PathBuf>,
}

impl EventFilter {
    pub fn new(footprint: ScanInputs) -> Self {
        let mut interest = Self { folders: footprint.folders, steps: HashSet::new() };
        for entrance in &footprint.entrances {
            interest.trace(PathBuf::new(), entrance, &mut { MAX_LINKS_IN_A_PATH });
        }
        interest
    }

    /// Resolves `path` from `real` as the system would, noting each step up to the first missing one.
    fn trace(&mut self, mut real: PathBuf, path: &Path, links_left: &mut usize) -> Option<PathBuf> {
        for part in path.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => drop(real.pop()),
                Component::Prefix(_) | Component::RootDir => real.push(part),
                Component::Normal(name) => {
                    let step = real.join(name);
                    self.steps.insert(step.clone());
                    real = if fs::symlink_metadata(&step).ok()?.is_symlink() {
                        *links_left = links_left.checked_sub(1)?;
                        self.trace(real, &fs::read_link(&step).ok()?, links_left)?
                    } else {
                        step
                    };
                }
            }
        }
        Some(real)
    }

    pub fn folders_to_watch(&self) -> HashSet<&Path> {
        let parents = self.steps.iter().filter_map(|step| step.parent());
        self.folders.iter().map(Path::new).chain(parents).collect()
    }

    pub fn is_affected_by(&self, event: &Event) -> bool {
        !event.kind.is_access() && event.paths.iter().any(|path| self.includes(path))
    }

    fn includes(&self, path: &Path) -> bool {
        if self.steps.contains(path) || self.folders.contains(path.as_os_str()) {
            return true;
        }
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else {
            return false;
        };
        let may_hold_skills = || fs::symlink_metadata(path).is_ok_and(|found| !found.is_file());
        let is_read = layout::is_skill_file(name)
            || path.ends_with(CODEX_POLICY_FILE)
            || is_command_file(name) && parent.iter().any(|part| part == "commands");
        self.folders.contains(parent.as_os_str()) && (is_read || !layout::is_ignored(name) && may_hold_skills())
    }
}
