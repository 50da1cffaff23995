use std::collections::HashSet;
use std::ffi::OsStr;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use skilldock_protocol::{Catalog, SearchedRoot, Skill, SkillHome, SkillLocation};

use crate::copy::SkillCopy;
use crate::filter::Filter;
use crate::finding::Problem;
use crate::index::SkillIndex;
use crate::names::{self, NameError};
use crate::plugins::Plugin;
use crate::resolve::{self, Rule, Standing};
use crate::scan::Scan;
use crate::search::SearchIndex;
use crate::sources::{Root, Sources, root_of};

/// The result of one scan.
#[derive(Debug)]
pub struct Library {
    /// Ordered by relative path.
    copies: Vec<SkillCopy>,
    standings: Vec<Standing>,
    filter: Filter,
    skill_index: SkillIndex,
    problems: Vec<Problem>,
    roots: Vec<SearchedRoot>,
    pub(crate) origins: Vec<Root>,
    unloaded: Vec<Skill>,
    pub(crate) subagent_folders: Vec<PathBuf>,
    pub(crate) plugins_off: Vec<(Plugin, PathBuf)>,
    version: OnceLock<String>,
    pub(crate) search_index: SearchIndex,
}

impl Library {
    pub fn scan(sources: &Sources) -> Self {
        Self::new(Scan::run(sources))
    }

    pub(crate) fn new(scan: Scan) -> Self {
        let Scan { mut copies, mut problems, roots, origins, unloaded, filter, subagent_folders, plugins_off } = scan;
        copies.sort_by(|a, b| listing_order(a).cmp(&listing_order(b)));
        problems.sort_by(|a, b| report_order(a).cmp(&report_order(b)));
        // Roots that overlap report the same file twice.
        problems.dedup();

        resolve::number(&mut copies);
        let standings = resolve::standings(&copies);
        let skill_index = SkillIndex::new(&copies, &filter);
        let mut in_front = skill_index.by_id.clone();
        in_front.extend((0..copies.len()).filter(|&index| standings[index] == Standing::Winner));
        resolve::mark_hiding(&mut copies, &in_front);
        let (version, search_index) = Default::default();
        Self {
            copies,
            standings,
            filter,
            skill_index,
            problems,
            roots,
            origins,
            unloaded,
            version,
            search_index,
            subagent_folders,
            plugins_off,
        }
    }

    /// What the sources' filter offers, with no word about the skills that it leaves out.
    pub fn catalog(&self) -> Catalog {
        let paths = |offered: bool| -> HashSet<&OsStr> {
            let copies =
                self.copies.iter().zip(&self.skill_index.meaning).filter(|(_, meant)| meant.is_some() == offered);
            copies.map(|(copy, _)| OsStr::new(&copy.skill.skill_path)).collect()
        };
        let left_out = &paths(false) - &paths(true);
        let is_shown = |problem: &&Problem| !problem.disabled && !left_out.contains(problem.path.as_os_str());
        Catalog {
            version: self.version().to_owned(),
            skills: self.skills().cloned().collect(),
            problems: self.problems.iter().filter(is_shown).map(Into::into).collect(),
            roots: self.roots.clone(),
            shadowed: self.skill_index.by_key_alone.iter().map(|&index| self.copies[index].skill.clone()).collect(),
        }
    }

    /// One skill an id among those that the sources' filter selects, ordered by relative path.
    pub fn skills(&self) -> impl Iterator<Item = &Skill> {
        self.offered_copies().map(|copy| &copy.skill)
    }

    pub(crate) fn offered_copies(&self) -> impl Iterator<Item = &SkillCopy> {
        self.skill_index.by_id.iter().map(|&index| &self.copies[index])
    }

    /// Everything that was found, whatever the filter: losers, disabled skills and second paths to one file too.
    pub fn copies(&self) -> impl Iterator<Item = (&SkillCopy, Standing)> {
        self.copies.iter().zip(self.standings.iter().copied())
    }

    /// The copy that put the shadowed one with this key out, and by which rule.
    pub fn lost_to(&self, key: &str) -> Option<(&SkillCopy, Rule)> {
        let loser =
            self.copies().position(|(copy, standing)| standing == Standing::Shadowed && copy.skill.key == key)?;
        resolve::lost_to(&self.copies, &self.standings, loser).map(|(other, rule)| (&self.copies[other], rule))
    }

    /// What `filter` selects among all copies, ordered by the include that added each, then by relative path.
    pub fn select(&self, filter: &Filter) -> Vec<&SkillCopy> {
        filter.apply(&self.copies).selected().map(|index| &self.copies[index]).collect()
    }

    /// The one copy that a person means by an id, a frontmatter name, a key, `provider:name` or `plugin:name`, in
    /// any case. A prefix or a key also reaches a copy that deduplication alone hid.
    pub fn named<'a>(&'a self, filter: &Filter, name: &str) -> Result<&'a SkillCopy, NameError> {
        names::look_up(&self.copies, filter, name.trim())
    }

    /// Files that do not parse, each with the key that it will have once fixed. Their problems say why.
    pub fn unloaded(&self) -> &[Skill] {
        &self.unloaded
    }

    /// The roots in which a person can make a skill, whether they exist yet or not.
    pub fn homes(&self) -> Vec<SkillHome> {
        let is_open = |root: &Root, found: &SearchedRoot| match root.location {
            SkillLocation::Plugin | SkillLocation::Starter => false,
            // The older spelling of `.agents` is for those who have it already.
            _ => found.exists || !root.path.ends_with(".agent/skills"),
        };
        let open = self.origins.iter().zip(&self.roots).filter(|(root, found)| is_open(root, found));
        open.map(|(root, found)| SkillHome {
            path: found.path.clone(),
            provider: root.provider.to_owned(),
            location: root.location,
            skill_count: found.skill_count,
        })
        .collect()
    }

    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    pub fn roots(&self) -> &[SearchedRoot] {
        &self.roots
    }

    /// The provider and location of the nearest root that holds `path`.
    pub fn origin_of(&self, path: &Path) -> Option<(&'static str, SkillLocation)> {
        root_of(path, &self.origins).map(|root| (root.provider, root.location))
    }

    /// Changes when any skill file, the filter or anything in the catalogue does, and survives a restart.
    pub fn version(&self) -> &str {
        self.version.get_or_init(|| {
            let mut hasher = DefaultHasher::new();
            for copy in &self.copies {
                let Skill { key, name, description, skill_path, relative_path, location, .. } = &copy.skill;
                (key, name, description, skill_path, relative_path, location).hash(&mut hasher);
                // A scan never reads a file's body, so its stamp stands in for it.
                (copy.real_path.as_os_str(), copy.stamp).hash(&mut hasher);
                (copy.skill.disable_model_invocation, copy.skill.disable_user_invocation).hash(&mut hasher);
                (copy.skill.untrusted, copy.skill.disabled, &copy.skill.source).hash(&mut hasher);
            }
            (&self.problems, &self.filter, &self.subagent_folders).hash(&mut hasher);
            for root in &self.roots {
                (&root.path, root.exists).hash(&mut hasher);
            }
            format!("{:016x}", hasher.finish())
        })
    }

    /// The offered skill with this id or key.
    pub fn find(&self, id_or_key: &str) -> Option<&Skill> {
        let find = |name| self.skill_index.find(&self.copies, name).map(|index| &self.copies[index].skill);
        // A plugin's skill loses its prefix when the other one of its name goes.
        find(id_or_key).or_else(|| {
            let (plugin, id) = id_or_key.split_once(':')?;
            find(id).filter(|skill| skill.plugin.as_deref() == Some(plugin))
        })
    }

    /// Like [`resolve`](Self::resolve), but a prefix may also be a command's folder, or the name of a set of skills
    /// that was not installed as a plugin.
    pub fn resolve_reference(&self, name: &str) -> Option<&Skill> {
        self.resolve(name).or_else(|| {
            let (path, bare) = (format!("commands/{}", name.replace(':', "/")), name.rsplit_once(':')?.1);
            let mut commands = self.copies.iter().filter(|it| it.skill.command && it.skill.relative_path == path);
            let command = commands.find_map(|copy| self.find(&copy.skill.key));
            command.or_else(|| self.resolve(bare).filter(|skill| skill.plugin.is_none() && !skill.command))
        })
    }

    /// The offered skill that a person, a model or another skill means: also by `plugin:name` or its frontmatter's name.
    pub fn resolve(&self, name: &str) -> Option<&Skill> {
        self.find(name).or_else(|| self.find(&self.named(&self.filter, name).ok()?.skill.key))
    }

    /// The offered skill whose file this is, or whose folder holds it. `real` has no links in it.
    pub fn holding(&self, real: &Path) -> Option<&Skill> {
        let holds = |copy: &&SkillCopy| match copy.real_path.parent() {
            Some(folder) if !copy.skill.command && !copy.is_link => real.starts_with(folder),
            _ => copy.real_path == real,
        };
        let offered = self.copies.iter().filter(holds).filter_map(|copy| Some((copy, self.find(&copy.skill.key)?)));
        offered.max_by_key(|(copy, _)| copy.real_path.as_os_str().len()).map(|(_, skill)| skill)
    }

    /// The folder of the plugin that a skill file belongs to.
    pub fn plugin_folder(&self, skill_file: &Path) -> Option<&Path> {
        let folders = self.origins.iter().filter_map(|root| Some(root.plugin.as_ref()?.folder.as_path()));
        folders.filter(|folder| skill_file.starts_with(folder)).max()
    }
}

fn listing_order(copy: &SkillCopy) -> (&str, usize, usize) {
    (&copy.skill.relative_path, copy.root_index, copy.depth)
}

fn report_order(Problem { path, finding, .. }: &Problem) -> impl Ord {
    (path.as_os_str(), finding.severity, finding.position, &finding.message)
}
