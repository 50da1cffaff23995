//! Decides what to do with each skill at each destination.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use super::candidates::Candidate;
use super::contents::Contents;
use super::destination::{Destination, real_path};
use super::error::{InstallError, Refusal};
use super::inventory::Inventory;
use super::record::Record;
use super::source::Source;
use super::write;
use crate::layout;

/// What an install does with one skill at one destination.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Action {
    Install,
    Replace,
    AlreadyInstalled,
    /// Something else is there, and stays.
    Conflict {
        is_disabled: bool,
    },
    Refuse(Refusal),
}

type ReadContents = Result<Arc<Contents>, Refusal>;

/// One skill at one destination.
pub struct Step<'a> {
    pub candidate: &'a Candidate,
    pub destination: &'a Destination,
    /// The skill's folder at the destination.
    pub target: PathBuf,
    pub action: Action,
    source: &'a Source,
    stock: ReadContents,
}

/// The steps of an install, before any is applied.
pub struct Plan<'a> {
    /// Ordered by destination, then by id.
    pub steps: Vec<Step<'a>>,
}

impl<'a> Plan<'a> {
    /// Reads the skills and the destinations, and writes nothing.
    pub fn new(
        source: &'a Source,
        chosen: &[&'a Candidate],
        destinations: &'a [Destination],
        force: bool,
    ) -> Result<Self, InstallError> {
        let roots: Vec<PathBuf> = destinations.iter().map(|destination| real_path(&destination.path)).collect();
        let skills = one_for_each_folder(source, chosen, &roots)?;
        let mut steps = Vec::new();
        for (destination, root) in destinations.iter().zip(&roots) {
            for (candidate, stock) in &skills {
                let id = &candidate.skill.id;
                let action = match stock {
                    Ok(contents) => decide(contents, root, id, force),
                    Err(refusal) => Action::Refuse(refusal.clone()),
                };
                let target = destination.path.join(id);
                let source = candidate.elsewhere.as_deref().unwrap_or(source);
                steps.push(Step { candidate, destination, target, action, source, stock: stock.clone() });
            }
        }
        Ok(Self { steps })
    }
}

impl Step<'_> {
    pub fn writes(&self) -> bool {
        matches!(self.action, Action::Install | Action::Replace)
    }

    pub fn file_count(&self) -> usize {
        self.stock.as_ref().map_or(0, |contents| contents.entries.len())
    }

    /// What would be copied. None if the skill itself is refused.
    pub fn inventory(&self) -> Option<Inventory> {
        self.stock.clone().ok().map(Inventory)
    }

    /// Carries out the action. If that fails, the action becomes [`Action::Refuse`].
    pub fn apply(&mut self) {
        let (true, Ok(contents)) = (self.writes(), &self.stock) else {
            return;
        };
        if let Some(repository) = repository_in(&self.target) {
            return self.action = Action::Refuse(Refusal::HoldsRepository(repository));
        }
        let record = Record::new(&self.source.origin, &self.candidate.path, contents);
        if let Err(refusal) = write::put(contents, &record, &self.target, self.action == Action::Replace) {
            self.action = Action::Refuse(refusal);
        }
    }
}

fn one_for_each_folder<'a>(
    source: &Source,
    chosen: &[&'a Candidate],
    roots: &[PathBuf],
) -> Result<Vec<(&'a Candidate, ReadContents)>, InstallError> {
    let mut by_folder: BTreeMap<String, Vec<&Candidate>> = BTreeMap::new();
    for &candidate in chosen {
        // Many file systems ignore case.
        by_folder.entry(candidate.skill.id.to_lowercase()).or_default().push(candidate);
    }
    let (mut skills, mut clashes) = (Vec::new(), Vec::new());
    for mut rivals in by_folder.into_values() {
        // Where the source holds a destination, what an earlier install left there is no rival to its original.
        let is_in_place =
            |rival: &Candidate| roots.iter().any(|root| real_path(&rival.folder) == root.join(&rival.skill.id));
        if rivals.len() > 1 && !rivals.iter().all(|rival| is_in_place(rival)) {
            rivals.retain(|rival| !is_in_place(rival));
        }
        let stock = take_stock(source, rivals[0]);
        let is_same = |rival: &&Candidate| match (&stock, take_stock(source, rival)) {
            (Ok(first), Ok(other)) => first.is_same_as(&other),
            (first, other) => first.as_ref().err() == other.as_ref().err(),
        };
        if rivals[1..].iter().all(is_same) {
            skills.push((rivals[0], stock));
        } else {
            let paths: Vec<String> = rivals.iter().map(|rival| rival.path_as_name()).collect();
            clashes.push(format!("\n  {}: {}", rivals[0].skill.id, paths.join(", ")));
        }
    }
    if clashes.is_empty() {
        return Ok(skills);
    }
    Err(InstallError::Clash(format!("Different skills would land in one folder:{}", clashes.concat())))
}

fn take_stock(source: &Source, candidate: &Candidate) -> ReadContents {
    let (id, source) = (&candidate.skill.id, candidate.elsewhere.as_deref().unwrap_or(source));
    if id.starts_with('.') || id.contains(char::is_control) {
        return Err(Refusal::UnusableName);
    }
    let real = real_path(&candidate.folder);
    if !real.starts_with(&source.root) {
        return Err(Refusal::OutsideSource(real));
    }
    Contents::read_in(&source.root, &real).map(Arc::new)
}

/// `root` is the destination's real path.
fn decide(contents: &Contents, root: &Path, id: &str, force: bool) -> Action {
    let target = root.join(id);
    if root.starts_with(&contents.folder) {
        return Action::Refuse(Refusal::HoldsDestination(contents.folder.clone()));
    }
    if contents.folder.starts_with(&target) && contents.folder != target {
        return Action::Refuse(Refusal::ReplacesSource);
    }
    match fs::symlink_metadata(&target) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Action::Install,
        Err(error) => Action::Refuse(Refusal::Unwritable(root.to_owned(), error.kind())),
        Ok(_) if Contents::read(&target).is_ok_and(|present| present.is_same_as(contents)) => Action::AlreadyInstalled,
        Ok(_) if force => {
            repository_in(&target).map_or(Action::Replace, |it| Action::Refuse(Refusal::HoldsRepository(it)))
        }
        Ok(_) => {
            let holds = |file: &str| target.join(file).exists();
            Action::Conflict { is_disabled: holds(layout::DISABLED_SKILL_FILE) && !holds(layout::SKILL_FILE) }
        }
    }
}

/// Replacing a link loses nothing of what it leads to.
fn repository_in(target: &Path) -> Option<PathBuf> {
    Some(target.join(".git")).filter(|it| !target.is_symlink() && it.exists())
}
