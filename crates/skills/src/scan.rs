//! Turns roots into every copy of every skill beneath them. No copy has won or lost yet.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use skilldock_base::sha256_hex;
use skilldock_protocol::{KEY_DIGITS, SearchedRoot, Severity, Skill, SkillLocation, estimate_tokens};

use crate::copy::{FoundSkill, SkillCopy};
use crate::filter::Filter;
use crate::finding::{Finding, FindingKind, Problem};
use crate::folder::Kind;
use crate::load::{Cache, Loaded, Stamp};
use crate::parse::{Flags, Frontmatter};
use crate::plugins::Plugin;
use crate::sources::{Root, Search, Sources};
use crate::walk::{FoundFile, Walk, WalkedPath, unreachable_path};
use crate::{commands, install, layout, switches};

/// A clone's skills folder may be a link to any tree, and each folder that is walked is watched too.
const MAX_PROJECT_FOLDERS: usize = 5000;

pub(crate) struct Scan {
    pub copies: Vec<SkillCopy>,
    pub unloaded: Vec<Skill>,
    pub problems: Vec<Problem>,
    pub roots: Vec<SearchedRoot>,
    /// What each of `roots` is.
    pub origins: Vec<Root>,
    pub filter: Filter,
    pub subagent_folders: Vec<PathBuf>,
    pub plugins_off: Vec<(Plugin, PathBuf)>,
}

/// Everything that a scan's result depends on.
#[derive(Default)]
pub(crate) struct ScanInputs {
    /// The real path of every folder that was listed.
    pub folders: HashSet<OsString>,
    /// Roots, links and the files about plugins, whether they lead anywhere or not.
    pub entrances: Vec<PathBuf>,
}

/// What one root holds.
#[derive(Default, Clone)]
pub(crate) struct RootScan {
    exists: bool,
    found: Vec<Arc<FoundSkill>>,
    unloaded: Vec<Skill>,
    problems: Vec<Problem>,
}

/// Scans roots, and notes what the result depends on.
#[derive(Default)]
pub(crate) struct Scanner<'a> {
    earlier: Cache,
    cache: Option<&'a mut Cache>,
    /// Without a cache, it has no folders.
    pub inputs: ScanInputs,
}

impl<'a> Scanner<'a> {
    /// Reuses the files in `cache`, and leaves this scan's there.
    pub fn with_cache(cache: &'a mut Cache) -> Self {
        Self { earlier: std::mem::take(cache), cache: Some(cache), inputs: ScanInputs::default() }
    }

    pub fn scan(&mut self, root: &Root) -> RootScan {
        let (started, mut scan) = (SystemTime::now(), RootScan::default());
        let real = open_root(root).map_err(|finding| scan.problems.extend(finding.map(|it| it.about(&root.path))));
        scan.exists = real.is_ok();
        let limit = (root.location == SkillLocation::Project).then_some(MAX_PROJECT_FOLDERS);
        let (earlier, has_cache) = (&self.earlier, self.cache.is_some());
        let outcome_of = |file: &FoundFile| examine(file, root, earlier, has_cache);
        let walk = match real.map(|real| WalkedPath { path: root.path.clone(), real }) {
            Ok(top) if root.holds_commands => commands::walk(&top, &outcome_of),
            Ok(top) => Walk::new(top, limit, &outcome_of),
            Err(()) => Walk::default(),
        };
        scan.problems.extend(walk.problems);
        self.inputs.folders.extend(has_cache.then_some(walk.folders).into_iter().flatten());
        self.inputs.entrances.extend(walk.links.into_iter().chain([root.path.clone()]));

        for outcome in walk.files {
            if let (Some(cache), Some((path, loaded))) = (&mut self.cache, outcome.to_keep.map(|boxed| *boxed)) {
                cache.keep(path, loaded, started);
            }
            scan.found.extend(outcome.copy);
            scan.unloaded.extend(outcome.unloaded.map(|skill| *skill));
            scan.problems.extend(outcome.problems);
        }
        scan
    }
}

impl Scan {
    pub fn run(sources: &Sources) -> Self {
        let mut scanner = Scanner::default();
        Self::join(sources.search(), sources.filter.clone(), |root| scanner.scan(root))
    }

    /// Puts together what `scan_of` gives for each root of `search`.
    pub fn join(search: Search, filter: Filter, mut scan_of: impl FnMut(&Root) -> RootScan) -> Self {
        let Search { roots: origins, mut problems, switches, subagent_folders, plugins_off, .. } = search;
        let (mut copies, mut unloaded, mut roots) = (Vec::new(), Vec::new(), Vec::new());
        for (root_index, root) in origins.iter().enumerate() {
            let scan = scan_of(root);
            let skill_count = scan.found.iter().filter(|found| !found.skill.disabled).count();
            roots.push(SearchedRoot {
                path: root.path.to_string_lossy().into_owned(),
                exists: scan.exists,
                skill_count,
            });
            copies.extend(scan.found.into_iter().map(|found| SkillCopy::new(found, root_index)));
            unloaded.extend(scan.unloaded);
            problems.extend(scan.problems);
        }
        switches.apply(&mut copies);
        part_plugins(&mut copies);
        Self { copies, unloaded, problems, roots, origins, filter, subagent_folders, plugins_off }
    }
}

/// Where plugins have skills of one name, the first keeps it and the others go by `plugin:name`.
fn part_plugins(copies: &mut [SkillCopy]) {
    let mut owners: HashMap<String, String> = HashMap::new();
    for copy in copies.iter_mut().filter(|copy| !copy.skill.disabled) {
        if let Some(plugin) = &copy.skill.plugin
            && owners.entry(copy.skill.id.clone()).or_insert_with(|| plugin.clone()) != plugin
        {
            copy.edit().skill.id = format!("{plugin}:{}", copy.skill.id);
        }
    }
}

/// The root's real path. A standard root that is simply not there fails without a finding.
fn open_root(root: &Root) -> Result<PathBuf, Option<Finding>> {
    let missing = |message| Some(Finding::error(FindingKind::MissingRoot, message));
    match root.path.canonicalize() {
        Ok(real) if real.is_dir() => Ok(real),
        Ok(_) => Err(missing("This is a file. Skills are looked for in a folder.")),
        Err(error) => Err(match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory if !root.path.is_symlink() => {
                missing("This folder does not exist.").filter(|_| root.location == SkillLocation::Custom)
            }
            _ => Some(unreachable_path(&root.path, &error)),
        }),
    }
}

/// What a scan keeps of one skill file.
#[derive(Default)]
struct Outcome {
    copy: Option<Arc<FoundSkill>>,
    unloaded: Option<Box<Skill>>,
    problems: Vec<Problem>,
    /// For the cache.
    to_keep: Option<Box<(PathBuf, Loaded)>>,
}

fn examine(file: &FoundFile, root: &Root, earlier: &Cache, has_cache: bool) -> Outcome {
    let WalkedPath { path, real } = &file.place;
    let problem = |it: Finding| Problem { disabled: layout::is_disabled_skill_file(file.name()), ..it.about(path) };
    let id = folder_name(file, root);
    let loaded = match path.to_str() {
        Some(_) => earlier.load(file, &id),
        None => Err(Finding::error(FindingKind::FileName, "The path is not valid UTF-8. Rename the folder.")),
    };
    let loaded = match loaded {
        Ok(loaded) => loaded,
        Err(reason) => return Outcome { problems: vec![problem(reason)], ..Outcome::default() },
    };
    let parsed = &loaded.parsed;
    let mut findings = parsed.findings.clone();
    // The walk has joined each path to the root's, so the text can be cut, which is faster than comparing parts.
    let within_root = file.folder().to_str().zip(root.path.to_str()).and_then(|(all, top)| all.strip_prefix(top));
    let parts = within_root.into_iter().flat_map(|within| within.split(MAIN_SEPARATOR));
    let mut parts: Vec<Cow<str>> = parts.filter(|part| !part.is_empty()).map(Cow::from).collect();
    if root.holds_commands {
        // The specification's rules are not for commands.
        findings.retain(|finding| finding.severity == Severity::Error);
        parts = ["commands".into()].into_iter().chain(parts).chain([id.clone()]).collect();
    }
    let copy = parsed.frontmatter.as_ref().map(|frontmatter| {
        if !root.holds_commands
            && ![layout::SKILL_FILE, layout::DISABLED_SKILL_FILE].map(OsStr::new).contains(&file.name())
        {
            let message = "Other tools find a skill only if its file is named exactly SKILL.md.";
            findings.push(Finding::warning(FindingKind::FileName, message));
        }
        let is_link = file.kind == Kind::Link;
        let target = is_link.then(|| real.canonicalize().ok()).flatten();
        let mut copy = FoundSkill {
            skill: describe(file, root, &id, &parts, frontmatter, loaded.stamp),
            real_path: target.unwrap_or_else(|| real.clone()),
            is_link,
            switched_off_in: None,
            stamp: loaded.stamp,
            depth: parts.len(),
        };
        if root.holds_commands || file.beside.agents_folder && switches::is_explicit_only(file.folder()) {
            copy.skill.disable_model_invocation = true;
        }
        Arc::new(copy)
    });
    let unloaded = copy.is_none().then(|| {
        let blank = Frontmatter { name: id.to_string(), description: String::new(), flags: Flags::default() };
        Box::new(describe(file, root, &id, &parts, &blank, loaded.stamp))
    });
    let to_keep = has_cache.then(|| Box::new((path.clone(), loaded)));
    Outcome { copy, unloaded, problems: findings.into_iter().map(problem).collect(), to_keep }
}

fn folder_name<'a>(file: &'a FoundFile, root: &'a Root) -> Cow<'a, str> {
    if root.holds_commands {
        return file.place.path.file_stem().unwrap_or_default().to_string_lossy();
    }
    // A plugin's own folder is named after its version.
    if let Some(plugin) = root.plugin.as_ref().filter(|plugin| plugin.folder == file.folder()) {
        return plugin.name.as_str().into();
    }
    // A root such as `skills/lists/..` has a name only once it is resolved.
    let real_name = || file.place.real.parent().and_then(Path::file_name);
    file.folder().file_name().or_else(real_name).unwrap_or(file.name()).to_string_lossy()
}

fn describe(
    file: &FoundFile,
    root: &Root,
    id: &str,
    parts: &[Cow<str>],
    frontmatter: &Frontmatter,
    stamp: Stamp,
) -> Skill {
    // Hashing the folder, not the file, keeps the key when the skill is disabled.
    let digest = match &root.plugin {
        None => sha256_hex(file.folder().as_os_str().as_encoded_bytes()),
        Some(plugin) => {
            let inside = file.folder().strip_prefix(&plugin.folder).unwrap_or(file.folder());
            sha256_hex(format!("{}/{}", plugin.id, inside.display()).as_bytes())
        }
    };
    let plugin = root.plugin.as_ref().map(|plugin| plugin.name.clone());
    let mut relative_path = if parts.is_empty() { id.to_owned() } else { parts.join("/") };
    if let Some(plugin) = &plugin {
        relative_path = format!("{plugin}/{relative_path}");
    }
    Skill {
        id: id.to_owned(),
        key: format!("{}:{id}:{}", root.provider, &digest[..KEY_DIGITS]),
        name: frontmatter.name.clone(),
        description: frontmatter.description.clone(),
        skill_path: file.place.path.to_string_lossy().into_owned(),
        relative_path,
        provider: root.provider.to_owned(),
        location: root.location,
        disabled: layout::is_disabled_skill_file(file.name()),
        plugin,
        source: file.beside.install_record.then(|| install::short_source(file.folder())).flatten(),
        command: root.holds_commands,
        tokens: estimate_tokens(stamp.size),
        shadows: None,
        disable_model_invocation: frontmatter.flags.disable_model_invocation,
        disable_user_invocation: !frontmatter.flags.user_invocable,
        untrusted: root.untrusted,
    }
}
