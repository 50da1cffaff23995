//! Finds the skills in a source.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use skilldock_protocol::{Skill, SkillLocation};

use super::error::InstallError;
use super::source::{PLUGIN_FOLDER, Source};
use crate::finding::{Finding, FindingKind, Problem};
use crate::plugins::marketplace_skill_folders;
use crate::scan::Scan;
use crate::sources::Root;
use crate::{Environment, Filter, Library, Sources, layout};

const MAX_SUGGESTIONS: usize = 10;

/// A skill in a source.
#[derive(Debug, Clone)]
pub struct Candidate {
    /// Its provider is that of the agent folder that it is in, if any.
    pub skill: Skill,
    /// Its folder within the source.
    pub path: String,
    /// Another candidate has the same id.
    pub has_namesake: bool,
    pub(super) folder: PathBuf,
}

impl Candidate {
    /// The path, in a form that cannot be taken for an id or an option.
    pub fn path_as_name(&self) -> String {
        let is_clear = self.path == "." || self.path.contains('/') && !self.path.starts_with('-');
        if is_clear { self.path.clone() } else { format!("./{}", self.path) }
    }

    /// What [`SourceSkills::named`] takes to mean this candidate alone.
    pub fn unique_name(&self) -> String {
        if self.has_namesake || self.skill.id.starts_with('-') { self.path_as_name() } else { self.skill.id.clone() }
    }
}

pub struct SourceSkills {
    /// What the filter leaves, ordered by id. No copy of an id hides another.
    pub candidates: Vec<Candidate>,
    /// How many skills there are before the filter.
    pub found: usize,
    /// Their paths are relative to the source.
    pub problems: Vec<Problem>,
}

impl SourceSkills {
    pub fn new(source: &Source, filter: Filter) -> Result<Self, InstallError> {
        let library = Library::new(scan(source)?);
        let mut candidates = Vec::new();
        let mut namesakes: HashMap<String, usize> = HashMap::new();
        for copy in library.select(&filter.keeping_duplicates()) {
            let folder = folder_of(&copy.skill).to_owned();
            *namesakes.entry(copy.skill.id.to_lowercase()).or_default() += 1;
            let path = source.relative(&folder);
            candidates.push(Candidate { skill: copy.skill.clone(), path, has_namesake: false, folder });
        }
        for candidate in &mut candidates {
            candidate.has_namesake = namesakes[&candidate.skill.id.to_lowercase()] > 1;
        }
        candidates.sort_by_cached_key(|candidate| (candidate.skill.id.to_lowercase(), candidate.path.clone()));
        let problems = library.problems().iter().filter(|problem| !problem.disabled);
        let in_source = |problem: &Problem| Problem { path: source.relative(&problem.path).into(), ..problem.clone() };
        let found = library.copies().filter(|(copy, _)| !copy.skill.disabled).count();
        Ok(Self { candidates, found, problems: problems.map(in_source).collect() })
    }

    /// Every candidate that one of `names` means: by its path, else its id, else its frontmatter's name.
    pub fn named(&self, names: &[String]) -> Result<Vec<&Candidate>, InstallError> {
        let mut chosen = BTreeSet::new();
        for name in names {
            let meant = self.meant_by(name);
            if meant.is_empty() {
                return Err(self.unknown(name));
            }
            chosen.extend(meant);
        }
        Ok(chosen.into_iter().map(|index| &self.candidates[index]).collect())
    }

    fn meant_by(&self, name: &str) -> Vec<usize> {
        let fitting = |fits: &dyn Fn(&Candidate) -> bool| -> Vec<usize> {
            (0..self.candidates.len()).filter(|&index| fits(&self.candidates[index])).collect()
        };
        if name == "." || name.contains('/') {
            let path = Path::new(".").join(name);
            return fitting(&|candidate| Path::new(".").join(&candidate.path) == path);
        }
        let is_called = |skill: &Skill, own: &str| {
            let owners = [Some(&skill.provider), skill.plugin.as_ref()];
            own.eq_ignore_ascii_case(name)
                || owners.into_iter().flatten().any(|owner| format!("{owner}:{own}").eq_ignore_ascii_case(name))
        };
        let by_id = fitting(&|candidate| is_called(&candidate.skill, &candidate.skill.id));
        if by_id.is_empty() { fitting(&|candidate| is_called(&candidate.skill, &candidate.skill.name)) } else { by_id }
    }

    fn unknown(&self, name: &str) -> InstallError {
        let mut known: Vec<String> = self.candidates.iter().map(Candidate::unique_name).collect();
        known.sort_by_cached_key(|known| strsim::damerau_levenshtein(known, name));
        let lead = if known.len() > MAX_SUGGESTIONS { "The nearest are" } else { "It offers" };
        known.truncate(MAX_SUGGESTIONS);
        InstallError::UnknownName(format!("The source offers no skill `{name}`. {lead}: {}.", known.join(", ")))
    }
}

fn folder_of(skill: &Skill) -> &Path {
    let file = Path::new(&skill.skill_path);
    file.parent().unwrap_or(file)
}

fn scan(source: &Source) -> Result<Scan, InstallError> {
    let start = &source.start;
    let (mut scan, _) = Scan::run(&Sources::folders(Vec::new()), None);
    if start.is_dir() {
        let marketplace = start.join(PLUGIN_FOLDER).join("marketplace.json");
        if marketplace.exists()
            && let Err(cause) = add_marketplace(&mut scan, source, &marketplace)
        {
            scan.problems.push(Finding::error(FindingKind::Plugin, cause).about(&marketplace));
        }
        if scan.copies.is_empty() {
            add_folder(&mut scan, start, None);
        }
        agent_folders(source).iter().filter(|root| root.path.starts_with(start)).for_each(|root| {
            add_folder(&mut scan, &root.path, None);
        });
    } else if start.file_name().is_some_and(layout::is_skill_file) {
        add_folder(&mut scan, start.parent().unwrap_or(start), None);
        scan.copies.retain(|copy| Path::new(&copy.skill.skill_path) == start);
        scan.problems.retain(|problem| problem.path == *start);
    } else {
        let failed = |cause: &str| InstallError::Source(format!("{}: {cause}", source.relative(start)));
        if !start.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
            return Err(failed("This is not a folder, a SKILL.md or a marketplace's JSON file."));
        }
        add_marketplace(&mut scan, source, start).map_err(|cause| failed(&cause))?;
    }

    let agent_folders = agent_folders(source);
    for copy in scan.copies.iter_mut().filter(|copy| copy.skill.plugin.is_none()) {
        if let Some(root) = agent_folders.iter().find(|root| folder_of(&copy.skill).starts_with(&root.path)) {
            (copy.skill.provider, copy.skill.location) = (root.provider.to_owned(), root.location);
        }
    }
    Ok(scan)
}

/// Those that exist, at the source's top or where the search starts.
fn agent_folders(source: &Source) -> Vec<Root> {
    let nobody = Environment { home: None, claude_config_dir: None, codex_home: None };
    let roots_at = |folder: &PathBuf| Sources::standard(nobody.clone(), folder.clone()).search().roots;
    let mut roots: Vec<Root> = [&source.start, &source.root].into_iter().flat_map(roots_at).collect();
    roots.retain(|root| root.path.is_dir());
    roots.sort_by(|a, b| a.path.cmp(&b.path));
    roots.dedup_by(|a, b| a.path == b.path);
    roots
}

fn add_marketplace(scan: &mut Scan, source: &Source, file: &Path) -> Result<(), String> {
    // A fetched repository's place on this machine means nothing to the reader.
    let in_source = |text: &str| {
        let text = text.strip_prefix(&format!("{}: ", file.display())).unwrap_or(text);
        text.replace(&format!("{}/", source.root.display()), "")
    };
    let marketplace = marketplace_skill_folders(file).map_err(|cause| in_source(&cause))?;
    for cause in &marketplace.skipped {
        scan.problems.push(Finding::error(FindingKind::Plugin, in_source(cause)).about(file));
    }
    for (plugin, folder) in &marketplace.folders {
        add_folder(scan, folder, Some(plugin));
    }
    Ok(())
}

fn add_folder(scan: &mut Scan, folder: &Path, plugin: Option<&String>) {
    let (found, _) = Scan::run(&Sources::folders(vec![folder.to_owned()]), None);
    for mut copy in found.copies {
        copy.root_index = scan.roots.len();
        if plugin.is_some() {
            (copy.skill.provider, copy.skill.location) = ("claude".to_owned(), SkillLocation::Plugin);
            copy.skill.plugin = plugin.cloned();
        }
        scan.copies.push(copy);
    }
    scan.problems.extend(found.problems);
    scan.roots.extend(found.roots);
}
