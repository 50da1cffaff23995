//! Folds a library into one entry for each distinct skill, and one for each thing that could not be loaded.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use skilldock_protocol::{Severity, ShelfRow, Skill, SkillProblem};
use skilldock_skills::install::RECORD_FILE;
use skilldock_skills::{Library, Problem, SkillCopy, Standing, validate};
use skilldock_viewmodel::picker::display_name;

use crate::library::folder_diff::same_content;

/// Validating reads each file whole, so a larger list has only what the scan found.
const MAX_VALIDATED_SKILLS: usize = 1000;

/// A row without its name and description, and the skill that stands for it in a search.
pub(super) type Entry = (ShelfRow, Skill);
type Copies<'a> = Vec<(&'a SkillCopy, Standing)>;
type Problems<'a> = BTreeMap<&'a Path, Vec<&'a Problem>>;

/// In alphabetical order and, among those of one name, the one in force first.
pub(super) fn entries(library: &Library) -> Vec<Entry> {
    let mut problems = Problems::new();
    for problem in library.problems() {
        problems.entry(&problem.path).or_default().push(problem);
    }
    let mut by_id: HashMap<&str, Copies> = HashMap::new();
    for (copy, standing) in library.copies() {
        by_id.entry(&copy.skill.id).or_default().push((copy, standing));
    }
    let mut entries = Vec::new();
    for copies in by_id.into_values() {
        let versions = fold(copies);
        entries.extend(versions.iter().map(|copies| loaded(copies, versions.len() > 1, &mut problems)));
    }
    if entries.len() <= MAX_VALIDATED_SKILLS {
        entries.iter_mut().for_each(|(row, _)| add_findings(library, row));
    }
    let unloaded: HashMap<_, _> =
        library.unloaded().iter().map(|skill| (Path::new(&skill.skill_path), skill)).collect();
    entries.extend(problems.into_iter().map(|(path, problems)| {
        let (row, searched) = failed(library, path, &problems);
        (ShelfRow { key: unloaded.get(path).map(|skill| skill.key.clone()), ..row }, searched)
    }));
    entries.sort_by_cached_key(|(row, skill)| {
        (display_name(skill).to_lowercase(), row.copies == 0, skill.disabled, row.shadowed, row.path.clone())
    });
    entries
}

/// Gives the row the findings of the skill's own page, of which a scan sees only some.
fn add_findings(library: &Library, row: &mut ShelfRow) {
    let findings = validate::check_in(library, Path::new(&row.path)).diagnostics;
    if let Some(worst) = findings.iter().min_by_key(|finding| finding.severity) {
        (row.problems, row.problem) = (findings.len(), Some((worst.severity, worst.message.clone())));
    }
}

/// Groups the copies of one id by their content, with the best standing first in each group.
fn fold(mut copies: Copies) -> Vec<Copies> {
    copies.sort_by_key(|(copy, standing)| (*standing != Standing::Winner, copy.skill.disabled, copy.skill.location));
    // What the scan knows tells most versions apart, with no look at the disk.
    let mut alike: HashMap<(&str, u32), Vec<Copies>> = HashMap::new();
    for (copy, standing) in copies {
        let versions = alike.entry((&copy.skill.description, copy.skill.tokens)).or_default();
        match versions.iter_mut().find(|version| same_content(version[0].0, copy)) {
            Some(version) => version.push((copy, standing)),
            None => versions.push(vec![(copy, standing)]),
        }
    }
    alike.into_values().flatten().collect()
}

/// Takes the copies' own problems out of `problems`.
fn loaded(copies: &Copies, differs: bool, problems: &mut Problems) -> Entry {
    let skills = || copies.iter().map(|(copy, _)| &copy.skill);
    let own = skills().filter_map(|skill| problems.remove(Path::new(&skill.skill_path)));
    // Identical copies repeat each other's problems.
    let own = own.max_by_key(Vec::len).unwrap_or_default();
    let (first, standing) = copies[0];
    let installed = skills().find(|skill| Path::new(&skill.skill_path).with_file_name(RECORD_FILE).is_file());
    let row = ShelfRow {
        // Only that copy's page has the source.
        key: Some(installed.unwrap_or(&first.skill).key.clone()),
        path: first.skill.skill_path.clone(),
        providers: distinct(skills().map(|skill| skill.provider.clone())),
        locations: distinct(skills().map(|skill| skill.location)),
        plugin: skills().find_map(|skill| skill.plugin.clone()),
        tokens: first.skill.tokens,
        copies: copies.len(),
        disabled_copies: skills().filter(|skill| skill.disabled).count(),
        shadowed: differs && !matches!(standing, Standing::Winner | Standing::Disabled),
        differs,
        installed: installed.is_some(),
        problems: own.len(),
        problem: worst(&own),
        ..ShelfRow::default()
    };
    (row, first.skill.clone())
}

fn failed(library: &Library, path: &Path, problems: &[&Problem]) -> Entry {
    let is_skill_file = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"));
    let named = path.parent().filter(|_| is_skill_file).unwrap_or(path);
    let name = named.file_name().unwrap_or(named.as_os_str()).to_string_lossy().into_owned();
    let origin = library.origin_of(path);
    let row = ShelfRow {
        path: path.to_string_lossy().into_owned(),
        providers: origin.iter().map(|&(provider, _)| provider.to_owned()).collect(),
        locations: origin.iter().map(|&(_, location)| location).collect(),
        problems: problems.len(),
        problem: worst(problems),
        ..ShelfRow::default()
    };
    (row, Skill { id: name, ..Skill::default() })
}

fn worst(problems: &[&Problem]) -> Option<(Severity, String)> {
    let worst = SkillProblem::from(*problems.iter().min_by_key(|problem| problem.finding.severity)?);
    Some((worst.severity, worst.message))
}

fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort();
    items.dedup();
    items
}
