//! Checks skills against the open specification, and those that Codex reads against its rules too.

mod entries;
mod rules;
mod stand_ins;

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use skilldock_protocol::Severity;

use crate::copy::SkillCopy;
use crate::filter::Filter;
use crate::finding::{Finding, FindingKind, Position};
use crate::library::Library;
use crate::names::{self, NameError};
use crate::sources::{Root, Sources, root_of, tidy};
use crate::{layout, parallel, resolve};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Diagnostic {
    /// The start of the file, for what has no place within it.
    pub position: Position,
    pub severity: Severity,
    pub message: String,
}

/// A skill file, or something else that was in the way of one, such as a dangling link.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checked {
    pub path: PathBuf,
    pub provider: &'static str,
    pub is_skill: bool,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Debug, thiserror::Error)]
pub enum PathError {
    #[error("{} does not exist.", .0.display())]
    Missing(PathBuf),
    #[error("{} cannot be read: {}.", .0.display(), .1)]
    Unreadable(PathBuf, io::ErrorKind),
    #[error("{} is not a SKILL.md or a folder.", .0.display())]
    OtherFile(PathBuf),
    #[error("There is no SKILL.md beneath {}.", .0.display())]
    NoSkills(PathBuf),
}

/// Everything that one scan came upon, whether it loaded or not. Results are ordered by path.
pub struct Validator {
    library: Library,
    /// They tell each path's provider.
    roots: Vec<Root>,
}

impl Validator {
    pub fn new(sources: &Sources) -> Self {
        let library = Library::scan(sources);
        Self { roots: library.origins.clone(), library }
    }

    /// Every copy that fits `filter`, those that lose to another too.
    pub fn check_all(&self, filter: &Filter) -> Vec<Checked> {
        let candidates = self.candidates();
        let reachable = filter.apply(&candidates).reachable;
        let fits: HashMap<&Path, bool> =
            candidates.iter().zip(reachable).fold(HashMap::new(), |mut fits, (copy, fit)| {
                *fits.entry(Path::new(&copy.skill.skill_path)).or_default() |= fit;
                fits
            });
        // What is no candidate, such as a missing root, is beyond the reach of a filter.
        self.check(|path| fits.get(path).copied().unwrap_or(true))
    }

    /// Every copy that `name` can mean.
    pub fn check_named(&self, filter: &Filter, name: &str) -> Result<Vec<Checked>, NameError> {
        let candidates = self.candidates();
        let filter = filter.clone().keeping_duplicates();
        let look_up = |name: &str| names::look_up(&candidates, &filter, name.trim());
        let mut meant = match look_up(name) {
            Err(NameError::Ambiguous { choices, .. }) => choices.iter().flat_map(|choice| look_up(choice)).collect(),
            found => vec![found?],
        };
        if !name.contains(':') {
            // Another tool may reach the same file by a link, and has its own rules.
            let files: Vec<usize> = meant.iter().map(|copy| copy.file_number).collect();
            let reachable = candidates.iter().zip(filter.apply(&candidates).reachable).filter(|(_, fits)| *fits);
            meant.extend(reachable.map(|(copy, _)| copy).filter(|copy| files.contains(&copy.file_number)));
        }
        Ok(self.check(|path| meant.iter().any(|copy| path == Path::new(&copy.skill.skill_path))))
    }

    fn candidates(&self) -> Vec<SkillCopy> {
        let mut candidates: Vec<SkillCopy> = self.library.copies().map(|(copy, _)| copy.clone()).collect();
        candidates.extend(stand_ins::for_problems(&self.library, &self.roots));
        resolve::number(&mut candidates);
        candidates
    }

    fn check(&self, is_wanted: impl Fn(&Path) -> bool) -> Vec<Checked> {
        let mut subjects: BTreeMap<&OsStr, (Option<&SkillCopy>, Vec<&Finding>)> = BTreeMap::new();
        for (copy, _) in self.library.copies() {
            subjects.entry(OsStr::new(&copy.skill.skill_path)).or_default().0 = Some(copy);
        }
        for problem in self.library.problems() {
            subjects.entry(problem.path.as_os_str()).or_default().1.push(&problem.finding);
        }
        let subjects: Vec<_> = subjects.into_iter().filter(|(path, _)| is_wanted(Path::new(path))).collect();
        parallel::map(&subjects, |(path, (copy, findings))| check_one(&self.roots, Path::new(path), *copy, findings))
    }
}

fn check_one(roots: &[Root], path: &Path, copy: Option<&SkillCopy>, findings: &[&Finding]) -> Checked {
    let has = |kind| findings.iter().any(|finding| finding.kind == kind);
    let provider = match root_of(path, roots) {
        _ if has(FindingKind::Plugin) => "claude",
        root => root.map_or("custom", |root| root.provider),
    };
    let codex_reads = rules::codex_reads(provider, path);
    let mut diagnostics: Vec<Diagnostic> = findings.iter().map(|finding| rules::weigh(finding, codex_reads)).collect();
    diagnostics.extend(copy.into_iter().flat_map(|copy| rules::check(copy, codex_reads)));
    diagnostics.sort();
    let is_skill = path.file_name().is_some_and(layout::is_skill_file) && !has(FindingKind::ExtraSkillFile);
    Checked { path: path.to_owned(), provider, is_skill, diagnostics }
}

/// Checks one file that `library` came upon, with no new scan.
pub fn check_in(library: &Library, path: &Path) -> Checked {
    let copy = library.copies().map(|(copy, _)| copy).find(|copy| path.as_os_str() == copy.skill.skill_path.as_str());
    let problems = library.problems().iter().filter(|problem| problem.path == path);
    check_one(&library.origins, path, copy, &problems.map(|problem| &problem.finding).collect::<Vec<_>>())
}

/// Checks a skill file, or every skill beneath a folder. `sources` tell whose skills they are.
pub fn check_path(given: &Path, sources: &Sources) -> Result<Vec<Checked>, PathError> {
    let path = tidy(given);
    path.symlink_metadata().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => PathError::Missing(given.to_owned()),
        kind => PathError::Unreadable(given.to_owned(), kind),
    })?;
    let roots = sources.search().roots;
    let skill_folder = path.parent().filter(|_| path.file_name().is_some_and(layout::is_skill_file));
    let folders = match skill_folder {
        Some(folder) => vec![folder.to_owned()],
        None if path.is_file() => return Err(PathError::OtherFile(given.to_owned())),
        None => {
            // A walk passes over hidden folders, such as a project's `.claude`.
            let within = roots.iter().map(|root| &root.path).filter(|root| root.starts_with(&path) && root.is_dir());
            std::iter::once(&path).chain(within).cloned().collect()
        }
    };
    let validator = Validator { library: Library::scan(&Sources::folders(folders)), roots };
    let checked = validator.check(|found| skill_folder.is_none() || found == path);
    if checked.is_empty() { Err(PathError::NoSkills(given.to_owned())) } else { Ok(checked) }
}
