//! Finds the skill files beneath one root.
//!
//! Real folders are walked first and links after them, and no folder is entered twice. So a skill
//! keeps its own path when a link to it appears, and no web of links multiplies the work.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{fs, io};

use walkdir::WalkDir;

use crate::finding::{Finding, FindingKind, Problem};
use crate::{layout, parallel};

/// With fewer folders than this in hand, go down one level only, to have work for every core.
const FOLDERS_TO_SHARE: usize = 32;

/// A path as it was reached, and the same with the links to its folder resolved.
pub(crate) struct Place {
    pub path: PathBuf,
    pub real: PathBuf,
}

pub(crate) struct FoundFile {
    pub place: Place,
    pub is_link: bool,
}

impl FoundFile {
    pub fn name(&self) -> &OsStr {
        self.place.path.file_name().unwrap_or_default()
    }

    pub fn folder(&self) -> &Path {
        self.place.path.parent().unwrap_or(&self.place.path)
    }

    /// Among several skill files in one folder, the lowest counts.
    fn rank(&self) -> (bool, &OsStr) {
        (layout::is_disabled_skill_file(self.name()), self.name())
    }
}

#[derive(Default)]
pub(crate) struct Walk {
    /// The one skill file of each skill folder.
    pub files: HashMap<OsString, FoundFile>,
    /// The real path of every folder that was entered.
    pub folders: HashSet<OsString>,
    /// Every link that leads, or might come to lead, to a skill.
    pub links: Vec<PathBuf>,
    pub problems: Vec<Problem>,
}

/// What one thread saw beneath one folder.
#[derive(Default)]
struct Listing {
    files: Vec<FoundFile>,
    entered: Vec<OsString>,
    postponed: Vec<Place>,
    links: Vec<Place>,
    problems: Vec<Problem>,
}

impl Walk {
    pub fn new(root: Place) -> Self {
        let mut walk = Self::default();
        let real_root = root.real.clone();
        let mut links = BTreeMap::new();
        let mut next = Some(root);
        while let Some(folder) = next {
            let found = walk.enter(folder);
            links.extend(found.into_iter().map(|link| ((link.path.iter().count(), link.path), link.real)));
            next = std::iter::from_fn(|| links.pop_first())
                .find_map(|((_, path), real)| walk.follow(Place { path, real }, &real_root));
        }
        walk
    }

    /// Walks the real folders from `top` down, and returns the links among them.
    fn enter(&mut self, top: Place) -> Vec<Place> {
        let mut links = Vec::new();
        let mut pending = vec![top];
        while !pending.is_empty() {
            let descend = pending.len() >= FOLDERS_TO_SHARE;
            let listings = parallel::map(&pending, |folder| list(folder, descend, &self.folders));
            pending.clear();
            for listing in listings {
                self.folders.extend(listing.entered);
                self.problems.extend(listing.problems);
                listing.files.into_iter().for_each(|file| self.add(file));
                let is_searched = |place: &Place| !self.holds_resources(&place.path);
                pending.extend(listing.postponed.into_iter().filter(is_searched));
                links.extend(listing.links.into_iter().filter(is_searched));
            }
        }
        links
    }

    fn add(&mut self, mut file: FoundFile) {
        if file.is_link {
            self.links.push(file.place.real.clone());
        }
        let Some(kept) = self.files.get_mut(file.folder().as_os_str()) else {
            self.files.insert(file.folder().into(), file);
            return;
        };
        if file.rank() < kept.rank() {
            std::mem::swap(kept, &mut file);
        }
        let message = "This file is ignored, as its folder has another skill file.";
        self.problems.push(Finding::warning(FindingKind::ExtraSkillFile, message).about(&file.place.path));
    }

    fn is_in_skill_folder(&self, path: &Path) -> bool {
        path.parent().is_some_and(|parent| self.files.contains_key(parent.as_os_str()))
    }

    fn holds_resources(&self, path: &Path) -> bool {
        path.file_name().is_some_and(layout::is_resource_folder) && self.is_in_skill_folder(path)
    }

    /// The folder that `link` leads to, if that is still to be walked.
    fn follow(&mut self, link: Place, real_root: &Path) -> Option<Place> {
        let target = fs::canonicalize(&link.real);
        self.links.push(link.real);
        let finding = match target {
            Ok(real) if self.folders.contains(real.as_os_str()) || !real.is_dir() => return None,
            Ok(real) if real_root.starts_with(&real) => Finding::warning(
                FindingKind::LinkLoop,
                "This link leads back above the folder being searched, so it is not followed.",
            ),
            Ok(real) => return Some(Place { path: link.path, real }),
            Err(error) => {
                let finding = unreachable_path(&link.path, &error);
                if self.is_in_skill_folder(&link.path) {
                    Finding::warning(finding.kind, finding.message)
                } else {
                    finding
                }
            }
        };
        self.problems.push(finding.about(&link.path));
        None
    }
}

fn list(top: &Place, descend: bool, entered_before: &HashSet<OsString>) -> Listing {
    let mut listing = Listing::default();
    listing.entered.push(top.real.clone().into());
    let as_reached = |real: &Path| match real.strip_prefix(&top.real) {
        Ok(rest) if !rest.as_os_str().is_empty() => top.path.join(rest),
        _ => top.path.clone(),
    };
    let mut entries = WalkDir::new(&top.real).min_depth(1).into_iter();
    while let Some(entry) = entries.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                // A folder that was removed in mid-walk is no problem.
                let cause = error.io_error().filter(|cause| cause.kind() != io::ErrorKind::NotFound);
                if let Some(cause) = cause {
                    let message = format!("This folder cannot be read: {}.", cause.kind());
                    let path = as_reached(error.path().unwrap_or(&top.real));
                    listing.problems.push(Finding::error(FindingKind::Unreadable, message).about(&path));
                }
                continue;
            }
        };
        let (name, kind) = (entry.file_name(), entry.file_type());
        let place = || Place { path: as_reached(entry.path()), real: entry.path().to_owned() };
        if layout::is_skill_file(name) {
            listing.files.push(FoundFile { place: place(), is_link: kind.is_symlink() });
        } else if kind.is_symlink() && !layout::is_ignored(name) {
            listing.links.push(place());
        } else if kind.is_dir() && !layout::is_ignored(name) && !entered_before.contains(entry.path().as_os_str()) {
            // Whether a folder holds resources is known only once its parent is listed in full.
            if descend && !layout::is_resource_folder(name) {
                listing.entered.push(entry.into_path().into());
                continue;
            }
            listing.postponed.push(place());
        }
        if kind.is_dir() {
            entries.skip_current_dir();
        }
    }
    listing
}

/// Why looking at `path` failed with `error`.
pub(crate) fn unreachable_path(path: &Path, error: &io::Error) -> Finding {
    let Ok(target) = fs::read_link(path) else {
        return Finding::error(FindingKind::Unreadable, format!("This cannot be read: {}.", error.kind()));
    };
    let cause = match error.kind() {
        io::ErrorKind::NotFound => "does not exist".to_owned(),
        kind => format!("cannot be reached: {kind}"),
    };
    let message = format!("This is a link to {}, which {cause}.", target.display());
    Finding::error(FindingKind::DanglingLink, message)
}
