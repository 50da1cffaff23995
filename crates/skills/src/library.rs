use std::hash::{DefaultHasher, Hash, Hasher};

use skilldock_protocol::{Catalog, SearchedRoot, Skill};

use crate::finding::Problem;
use crate::resolve::{Standing, resolve};
use crate::scan::{Scan, SkillCopy};
use crate::sources::Sources;

/// The result of one scan.
#[derive(Debug)]
pub struct Library {
    /// Ordered by relative path.
    copies: Vec<SkillCopy>,
    standings: Vec<Standing>,
    /// Indexes of the winners, ordered by id.
    by_id: Vec<usize>,
    /// Indexes of all copies, ordered by key.
    by_key: Vec<usize>,
    problems: Vec<Problem>,
    roots: Vec<SearchedRoot>,
    version: String,
}

impl Library {
    pub fn scan(sources: &Sources) -> Self {
        let (scan, _) = Scan::run(sources, None);
        Self::new(scan)
    }

    pub(crate) fn new(scan: Scan) -> Self {
        let Scan { mut copies, mut problems, roots } = scan;
        copies.sort_unstable_by(|a, b| {
            (&a.skill.relative_path, a.root_index, a.depth).cmp(&(&b.skill.relative_path, b.root_index, b.depth))
        });
        problems.sort_by(|a, b| report_order(a).cmp(&report_order(b)));
        // Roots that overlap report the same file twice.
        problems.dedup();
        let standings = resolve(&mut copies);

        let mut by_key: Vec<usize> = (0..copies.len()).collect();
        let mut by_id = by_key.clone();
        by_key.sort_by_key(|&index| &copies[index].skill.key);
        by_id.retain(|&index| standings[index] == Standing::Winner);
        by_id.sort_by_key(|&index| &copies[index].skill.id);
        Self { version: version(&copies, &problems, &roots), copies, standings, by_id, by_key, problems, roots }
    }

    pub fn catalog(&self) -> Catalog {
        let problems = self.problems.iter().filter(|problem| !problem.disabled);
        Catalog {
            version: self.version.clone(),
            skills: self.skills().cloned().collect(),
            problems: problems.map(Into::into).collect(),
            roots: self.roots.clone(),
            shadowed: self.with_standing(Standing::Shadowed).cloned().collect(),
        }
    }

    /// One skill an id, ordered by relative path.
    pub fn skills(&self) -> impl Iterator<Item = &Skill> {
        self.with_standing(Standing::Winner)
    }

    /// Everything that was found: losers, disabled skills and second paths to one file too.
    pub fn copies(&self) -> impl Iterator<Item = (&SkillCopy, Standing)> {
        self.copies.iter().zip(self.standings.iter().copied())
    }

    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// Changes when any skill file or anything in the catalogue does, and survives a restart.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// The winner with this id, or the enabled copy with this key.
    pub fn find(&self, id_or_key: &str) -> Option<&Skill> {
        let search = |sorted: &[usize], name: fn(&Skill) -> &str| {
            let found = sorted.binary_search_by(|&index| name(&self.copies[index].skill).cmp(id_or_key));
            found.ok().map(|position| sorted[position])
        };
        let index = search(&self.by_key, |skill| &skill.key).or_else(|| search(&self.by_id, |skill| &skill.id))?;
        match self.standings[index] {
            Standing::Winner | Standing::Shadowed => Some(&self.copies[index].skill),
            Standing::SameFileAs(first) => Some(&self.copies[first].skill),
            Standing::Disabled => None,
        }
    }

    fn with_standing(&self, wanted: Standing) -> impl Iterator<Item = &Skill> {
        self.copies().filter(move |(_, standing)| *standing == wanted).map(|(copy, _)| &copy.skill)
    }
}

fn report_order(Problem { path, finding, .. }: &Problem) -> impl Ord {
    (path.as_os_str(), finding.severity, finding.position, &finding.message)
}

/// A scan never reads a file's body, so its stamp stands in for it.
fn version(copies: &[SkillCopy], problems: &[Problem], roots: &[SearchedRoot]) -> String {
    let mut hasher = DefaultHasher::new();
    for copy in copies {
        let Skill { key, name, description, skill_path, location, .. } = &copy.skill;
        (key, name, description, skill_path, location).hash(&mut hasher);
        (copy.real_path.as_os_str(), copy.flags, copy.stamp).hash(&mut hasher);
    }
    problems.hash(&mut hasher);
    for root in roots {
        (&root.path, root.exists).hash(&mut hasher);
    }
    format!("{:016x}", hasher.finish())
}
