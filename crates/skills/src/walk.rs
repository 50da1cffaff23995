//! Finds the skill files beneath one root.
//!
//! Real folders are walked first and links after them, and no folder is entered twice. So a skill
//! keeps its own path when a link to it appears, and no web of links multiplies the work.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{fs, io};

use foldhash::HashSet;

use crate::finding::{Finding, FindingKind, Problem};
use crate::folder::{Folder, Kind};
use crate::install::RECORD_FILE;
use crate::{layout, parallel};

/// With fewer folders than this in hand, go down one level only, to have work for every core.
const FOLDERS_TO_SHARE: usize = 32;
/// A thread with more than this in hand gives them back, to be shared out.
const FOLDERS_TO_KEEP: usize = 256;

/// A path as it was reached, and the same with the links to its folder resolved.
pub(crate) struct WalkedPath {
    pub path: PathBuf,
    pub real: PathBuf,
}

impl WalkedPath {
    fn join(&self, name: &OsStr) -> Self {
        // `Path::join` would allocate twice.
        let join = |folder: &Path| {
            let mut path = PathBuf::with_capacity(folder.as_os_str().len() + 1 + name.len());
            path.extend([folder.as_os_str(), name]);
            path
        };
        Self { path: join(&self.path), real: join(&self.real) }
    }
}

struct Link {
    place: WalkedPath,
    is_in_skill_folder: bool,
}

pub(crate) struct FoundFile<'a> {
    pub place: WalkedPath,
    pub kind: Kind,
    pub beside: Beside,
    /// Its folder, if the walk has that open.
    pub within: Option<&'a Folder>,
}

/// What is made of each skill file. It runs on several threads, if possible while the file's folder is open.
pub(crate) type Examine<'a, T> = &'a (dyn Fn(&FoundFile) -> T + Sync);

/// What lies beside a skill file and is worth reading. Noting it in the walk spares each other skill a look.
#[derive(Default, Clone, Copy)]
pub(crate) struct Beside {
    pub agents_folder: bool,
    pub install_record: bool,
}

impl FoundFile<'_> {
    pub fn open(&self) -> io::Result<fs::File> {
        self.within.map_or_else(|| fs::File::open(&self.place.path), |folder| folder.open_file(self.name()))
    }

    pub fn name(&self) -> &OsStr {
        self.place.path.file_name().unwrap_or_default()
    }

    pub fn folder(&self) -> &Path {
        self.place.path.parent().unwrap_or(&self.place.path)
    }
}

#[derive(Default)]
pub(crate) struct Walk<T> {
    /// What was made of the one skill file of each skill folder.
    pub files: Vec<T>,
    /// Those that one thread alone came upon, which wait to be shared out.
    pub unexamined: Vec<FoundFile<'static>>,
    /// The real path of every folder that was entered.
    pub folders: HashSet<OsString>,
    /// Every link that leads, or might come to lead, to a skill.
    pub links: Vec<PathBuf>,
    pub problems: Vec<Problem>,
    /// How many folders may be entered.
    limit: Option<usize>,
    is_cut: bool,
}

/// What one thread saw beneath one folder.
#[derive(Default)]
struct Listing<T> {
    files: Vec<T>,
    unexamined: Vec<FoundFile<'static>>,
    linked_files: Vec<PathBuf>,
    entered: Vec<OsString>,
    /// Folders that are yet to be listed.
    pending: Vec<WalkedPath>,
    links: Vec<Link>,
    problems: Vec<Problem>,
}

impl<T: Default + Send> Walk<T> {
    pub fn new(root: WalkedPath, limit: Option<usize>, examine: Examine<T>) -> Self {
        let mut walk = Self { limit, ..Self::default() };
        let (root_path, real_root) = (root.path.clone(), root.real.clone());
        let mut links = BTreeMap::new();
        // Links are entered one at a time, so what lies behind them is examined at the end.
        let (mut next, mut at_once) = (Some(root), Some(examine));
        while let Some(folder) = next {
            let found = walk.enter(folder, at_once.take());
            links.extend(
                found.into_iter().map(|link| ((link.place.path.iter().count(), link.place.path.clone()), link)),
            );
            next = std::iter::from_fn(|| links.pop_first()).find_map(|(_, link)| walk.follow(link, &real_root));
        }
        if let Some(limit) = limit.filter(|_| walk.is_cut) {
            let message = format!("Only the first {limit} folders of a project's skills are searched.");
            walk.problems.push(Finding::warning(FindingKind::Unreadable, message).about(&root_path));
        }
        walk.finish(examine)
    }

    /// Examines the files that are left.
    pub fn finish(mut self, examine: Examine<T>) -> Self {
        self.files.extend(parallel::map(&std::mem::take(&mut self.unexamined), |file| examine(file)));
        self
    }

    /// Walks the real folders from `top` down, and returns the links among them.
    fn enter(&mut self, top: WalkedPath, examine: Option<Examine<T>>) -> Vec<Link> {
        let mut links = Vec::new();
        let mut pending = vec![top];
        while !pending.is_empty() {
            let room = self.limit.map_or(usize::MAX, |limit| limit.saturating_sub(self.folders.len()));
            self.is_cut |= pending.len() > room;
            pending.truncate(room);
            let descend = pending.len() >= FOLDERS_TO_SHARE && self.limit.is_none();
            let entered = &self.folders;
            let listings = parallel::map(&pending, |folder| Listing::of(folder, descend, entered, examine));
            pending.clear();
            self.folders.reserve(listings.iter().map(|listing| listing.entered.len()).sum());
            for listing in listings {
                self.folders.extend(listing.entered);
                self.problems.extend(listing.problems);
                self.links.extend(listing.linked_files);
                self.files.extend(listing.files);
                self.unexamined.extend(listing.unexamined);
                pending.extend(listing.pending);
                links.extend(listing.links);
            }
        }
        links
    }

    /// The folder that the link leads to, if that is still to be walked.
    fn follow(&mut self, Link { place: link, is_in_skill_folder }: Link, real_root: &Path) -> Option<WalkedPath> {
        let target = fs::canonicalize(&link.real);
        self.links.push(link.real);
        let finding = match target {
            Ok(real) if self.folders.contains(real.as_os_str()) || !real.is_dir() => return None,
            Ok(real) if real_root.starts_with(&real) => Finding::warning(
                FindingKind::LinkLoop,
                "This link leads back above the folder being searched, so it is not followed.",
            ),
            Ok(real) => return Some(WalkedPath { path: link.path, real }),
            Err(error) => {
                let finding = unreachable_path(&link.path, &error);
                if is_in_skill_folder { Finding::warning(finding.kind, finding.message) } else { finding }
            }
        };
        self.problems.push(finding.about(&link.path));
        None
    }
}

impl<T: Default> Listing<T> {
    fn of(top: &WalkedPath, descend: bool, entered_before: &HashSet<OsString>, examine: Option<Examine<T>>) -> Self {
        let mut listing = Self::default();
        listing.add(top, entered_before, examine);
        while descend
            && listing.pending.len() <= FOLDERS_TO_KEEP
            && let Some(folder) = listing.pending.pop()
        {
            listing.add(&folder, entered_before, examine);
        }
        listing
    }

    fn add(&mut self, folder: &WalkedPath, entered_before: &HashSet<OsString>, examine: Option<Examine<T>>) {
        self.entered.push(folder.real.clone().into());
        let (mut skill_files, mut others) = (Vec::new(), Vec::new());
        let (mut beside, mut open) = (Beside::default(), None);
        let outcome = Folder::open(&folder.real).and_then(|opened| {
            open.insert(opened).list(|name, kind| {
                beside.agents_folder |= name == "agents";
                beside.install_record |= name == RECORD_FILE;
                if layout::is_skill_file(name) {
                    skill_files.push((name.to_owned(), kind));
                } else if matches!(kind, Kind::Folder | Kind::Link) && !layout::is_ignored(name) {
                    others.push((name.to_owned(), kind));
                }
            })
        });
        if let Some(cause) = outcome.err().filter(|cause| cause.kind() != io::ErrorKind::NotFound) {
            let message = format!("This folder cannot be read: {}.", cause.kind());
            self.problems.push(Finding::error(FindingKind::Unreadable, message).about(&folder.path));
        }

        let is_skill = !skill_files.is_empty();
        for (name, kind) in others.into_iter().filter(|(name, _)| !(is_skill && layout::is_resource_folder(name))) {
            let place = folder.join(&name);
            if kind == Kind::Link {
                self.links.push(Link { place, is_in_skill_folder: is_skill });
            } else if !entered_before.contains(place.real.as_os_str()) {
                self.pending.push(place);
            }
        }

        // Among several skill files in one folder, an enabled one counts, and then the first by name.
        skill_files.sort_by_cached_key(|(name, _)| (layout::is_disabled_skill_file(name), name.clone()));
        let mut skill_files = skill_files.into_iter();
        if let Some((name, kind)) = skill_files.next() {
            let place = folder.join(&name);
            self.linked_files.extend((kind == Kind::Link).then(|| place.real.clone()));
            match examine {
                Some(examine) => self.files.push(examine(&FoundFile { place, kind, beside, within: open.as_ref() })),
                None => self.unexamined.push(FoundFile { place, kind, beside, within: None }),
            }
        }
        for (name, _) in skill_files {
            let message = "This file is ignored, as its folder has another skill file.";
            self.problems.push(Finding::warning(FindingKind::ExtraSkillFile, message).about(&folder.path.join(name)));
        }
    }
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
