//! Finds the skills in a source.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use skilldock_protocol::{Skill, SkillLocation};
use url::Url;

use super::address::Remote;
use super::error::InstallError;
use super::source::{Source, SourceOptions};
use crate::finding::{Finding, FindingKind, Problem};
use crate::plugins::{RemotePlugin, marketplace_skill_folders};
use crate::scan::Scan;
use crate::sources::Root;
use crate::{Environment, Filter, Library, Sources, layout};

const MARKETPLACE_FILE: &str = ".claude-plugin/marketplace.json";
const MAX_SUGGESTIONS: usize = 10;
const PLUGINS_FETCHED_UNASKED: usize = 10;

/// A skill in a source.
#[derive(Clone)]
pub struct Candidate {
    /// Its provider is that of the agent folder that it is in, if any.
    pub skill: Skill,
    /// Its folder within the source.
    pub path: String,
    /// Another candidate has the same id.
    pub has_namesake: bool,
    pub(super) folder: PathBuf,
    /// The repository of its plugin, if that is not the source itself.
    pub(super) elsewhere: Option<Arc<Source>>,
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

/// The skills that a source offers.
#[derive(Default)]
pub struct SourceSkills {
    /// What the filter leaves, ordered by id. No copy of an id hides another.
    pub candidates: Vec<Candidate>,
    /// How many skills there are before the filter.
    pub found: usize,
    /// Their paths are relative to the source.
    pub problems: Vec<Problem>,
    /// The plugins that live in other repositories and were not fetched, since there are many. Name one to fetch it.
    pub unfetched: Vec<String>,
}

impl SourceSkills {
    /// The candidates that lie in the source itself.
    pub(super) fn own(source: &Source) -> Vec<Candidate> {
        let mut skills = Self::default();
        if let Ok((found, _)) = scan(source) {
            skills.add(source, found, &Filter::default().keeping_duplicates(), None);
        }
        skills.candidates
    }

    /// Also fetches a marketplace's other repositories: those that `names` start with, or else all if they are few.
    pub fn with_plugins(
        source: &Source,
        filter: Filter,
        names: &[String],
        options: &SourceOptions,
    ) -> Result<Self, InstallError> {
        let mut skills = Self::default();
        let (filter, (found, remote)) = (filter.keeping_duplicates(), scan(source)?);
        skills.add(source, found, &filter, None);
        let is_named = |plugin: &RemotePlugin| {
            names.iter().any(|it| it.split(':').next().is_some_and(|it| it.eq_ignore_ascii_case(&plugin.name)))
        };
        let takes_all = remote.len() <= PLUGINS_FETCHED_UNASKED && !remote.iter().any(is_named);
        for plugin in &remote {
            if !takes_all && !is_named(plugin) {
                skills.unfetched.push(plugin.name.clone());
            } else if let Err(cause) = skills.add_remote(source, plugin, &filter, options) {
                let message = format!("Plugin `{}` is left out. {cause}", plugin.name);
                skills.problems.push(Finding::error(FindingKind::Plugin, message).about(Path::new(MARKETPLACE_FILE)));
            }
        }
        let mut namesakes: HashMap<String, usize> = HashMap::new();
        skills.candidates.iter().for_each(|it| *namesakes.entry(it.skill.id.to_lowercase()).or_default() += 1);
        skills.candidates.iter_mut().for_each(|it| it.has_namesake = namesakes[&it.skill.id.to_lowercase()] > 1);
        skills.candidates.sort_by_cached_key(|candidate| (candidate.skill.id.to_lowercase(), candidate.path.clone()));
        Ok(skills)
    }

    fn add_remote(
        &mut self,
        marketplace: &Source,
        plugin: &RemotePlugin,
        filter: &Filter,
        options: &SourceOptions,
    ) -> Result<(), InstallError> {
        let own = &marketplace.origin.source;
        let own = Url::from_file_path(own).map_or_else(|()| own.clone(), String::from);
        let remote = Remote::public(&own).naming(&plugin.url);
        let remote =
            remote.ok_or_else(|| InstallError::Source("Its address is not one that may be used.".to_owned()))?;
        let mut source = Source::fetch(&remote, &SourceOptions { branch: plugin.version.clone(), ..options.clone() })?;
        source.descend(Path::new(plugin.path.as_deref().unwrap_or_default()))?;
        let (source, mut found) = scan(&source).map(|(found, _)| (Arc::new(source), found))?;
        if found.copies.is_empty() {
            return Err(InstallError::Source("It has no skills.".to_owned()));
        }
        found.copies.iter_mut().for_each(|copy| mark_as_plugins(&mut copy.edit().skill, &plugin.name));
        self.add(&source, found, filter, Some(&source));
        Ok(())
    }

    fn add(&mut self, source: &Source, found: Scan, filter: &Filter, elsewhere: Option<&Arc<Source>>) {
        let library = Library::new(found);
        for copy in library.select(filter) {
            let (skill, folder) = (copy.skill.clone(), copy.skill.folder().to_owned());
            let (path, elsewhere) = (source.relative(&folder), elsewhere.cloned());
            self.candidates.push(Candidate { skill, path, has_namesake: false, folder, elsewhere });
        }
        let problems = library.problems().iter().filter(|problem| !problem.disabled);
        self.problems
            .extend(problems.map(|problem| Problem { path: source.relative(&problem.path).into(), ..problem.clone() }));
        let left_out = source.left_out.iter().map(|cause| Finding::error(FindingKind::Plugin, cause.clone()));
        self.problems.extend(left_out.map(|finding| finding.about(Path::new(".gitmodules"))));
        self.found += library.copies().filter(|(copy, _)| !copy.skill.disabled).count();
    }

    /// Every candidate that one of `names` means: by its path, else its id, else its frontmatter's name, else its plugin.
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
        let by_name = fitting(&|candidate| is_called(&candidate.skill, &candidate.skill.name));
        let by_plugin = fitting(&|it| it.skill.plugin.as_ref().is_some_and(|plugin| plugin.eq_ignore_ascii_case(name)));
        [by_id, by_name, by_plugin].into_iter().find(|meant| !meant.is_empty()).unwrap_or_default()
    }

    fn unknown(&self, name: &str) -> InstallError {
        let mut known: Vec<String> = self.candidates.iter().map(Candidate::unique_name).collect();
        known.sort_by_cached_key(|known| strsim::damerau_levenshtein(known, name));
        let lead = if known.len() > MAX_SUGGESTIONS { "The nearest are" } else { "It offers" };
        known.truncate(MAX_SUGGESTIONS);
        InstallError::Source(format!("The source offers no skill `{name}`. {lead}: {}.", known.join(", ")))
    }
}

fn scan(source: &Source) -> Result<(Scan, Vec<RemotePlugin>), InstallError> {
    let (start, mut remote) = (&source.start, Vec::new());
    let mut scan = Scan::run(&Sources::default());
    if start.is_dir() {
        let marketplace = start.join(MARKETPLACE_FILE);
        if marketplace.exists()
            && let Err(cause) = add_marketplace(&mut scan, &mut remote, source, &marketplace)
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
            return Err(failed(
                "This is not a folder, a .zip or .skill archive, a SKILL.md or a marketplace's JSON file.",
            ));
        }
        add_marketplace(&mut scan, &mut remote, source, start).map_err(|cause| failed(&cause))?;
    }

    let agent_folders = agent_folders(source);
    for copy in scan.copies.iter_mut().filter(|copy| copy.skill.plugin.is_none()) {
        if let Some(root) = agent_folders.iter().find(|root| copy.skill.folder().starts_with(&root.path)) {
            let skill = &mut copy.edit().skill;
            (skill.provider, skill.location) = (root.provider.to_owned(), root.location);
        }
    }
    Ok((scan, remote))
}

/// Those that exist, at the source's top or where the search starts.
fn agent_folders(source: &Source) -> Vec<Root> {
    let roots_at = |folder: &PathBuf| Sources::standard(Environment::default(), folder.clone()).search().roots;
    let mut roots: Vec<Root> = [&source.start, &source.root].into_iter().flat_map(roots_at).collect();
    roots.retain(|root| root.path.is_dir());
    roots.sort_by(|a, b| a.path.cmp(&b.path));
    roots.dedup_by(|a, b| a.path == b.path);
    roots
}

fn add_marketplace(
    scan: &mut Scan,
    remote: &mut Vec<RemotePlugin>,
    source: &Source,
    file: &Path,
) -> Result<(), String> {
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
    remote.extend(marketplace.remote);
    Ok(())
}

fn add_folder(scan: &mut Scan, folder: &Path, plugin: Option<&String>) {
    let found = Scan::run(&Sources::folders(vec![folder.to_owned()]));
    for mut copy in found.copies {
        copy.root_index = scan.roots.len();
        plugin.iter().for_each(|plugin| mark_as_plugins(&mut copy.edit().skill, plugin));
        scan.copies.push(copy);
    }
    scan.problems.extend(found.problems);
    scan.roots.extend(found.roots);
}

fn mark_as_plugins(skill: &mut Skill, plugin: &str) {
    (skill.provider, skill.location, skill.plugin) =
        ("claude".to_owned(), SkillLocation::Plugin, Some(plugin.to_owned()));
}
