//! `skills-lock.json`, in the format of `npx skills`, with the commit added.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::contents::Contents;
use super::git::is_commit;
use super::installed::Installed;
use super::lock_hash::folder_hash;
use super::record::{Origin, Record};
use crate::plugins::read_json;
use crate::{layout, parse_skill, read_bundled_bytes};

pub const LOCK_FILE: &str = "skills-lock.json";
const VERSION: u64 = 1;
const GITHUB: &str = "https://github.com/";
/// `npx skills` writes its lock just after the files.
const CLOCK_SLACK: Duration = Duration::from_secs(2);

/// A project's skills-lock.json, which names its skills at their exact versions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Lock {
    version: u64,
    /// By each skill's name.
    pub skills: BTreeMap<String, LockedSkill>,
}

/// Where one skill of a lock comes from, and what it must hold.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct LockedSkill {
    source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    source_url: Option<String>,
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    branch: Option<String>,
    source_type: String,
    /// Its SKILL.md within the source.
    #[serde(skip_serializing_if = "Option::is_none")]
    skill_path: Option<String>,
    pub(super) computed_hash: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) commit: Option<String>,
    /// Where that is not its name.
    #[serde(skip_serializing_if = "Option::is_none")]
    folder: Option<String>,
    #[serde(flatten)]
    other_fields: BTreeMap<String, Value>,
}

impl Default for Lock {
    fn default() -> Self {
        Self { version: VERSION, skills: BTreeMap::new() }
    }
}

impl Lock {
    /// The nearest folder within its repository that has a lock, or else `folder` itself.
    pub fn project_of(folder: &Path) -> PathBuf {
        let top = skilldock_base::project::project_root(folder);
        let mut above = folder.ancestors().take_while(|it| it.starts_with(&top));
        above.find(|it| it.join(LOCK_FILE).exists()).unwrap_or(folder).to_owned()
    }

    /// None if the project has none. The error is a sentence.
    pub fn read(project: &Path) -> Result<Option<Self>, String> {
        let unusable = |cause: String| format!("{LOCK_FILE} cannot be used. {cause}");
        let Some(json) = read_json(&project.join(LOCK_FILE)).map_err(unusable)? else { return Ok(None) };
        let lock: Self = serde_json::from_value(json).map_err(|error| unusable(format!("It has {error}.")))?;
        if lock.version > VERSION {
            Err(unusable(format!("Its version, {}, is newer than this Skilldock.", lock.version)))
        } else {
            Ok(Some(lock))
        }
    }

    pub fn write(&self, project: &Path) -> std::io::Result<()> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut file = builder.tempfile_in(project)?;
        writeln!(file, "{}", serde_json::to_string_pretty(self)?)?;
        file.persist(project.join(LOCK_FILE)).map(drop).map_err(Into::into)
    }
}

impl LockedSkill {
    /// Gives the skill's name and its entry, or why another machine could not get the same files.
    pub fn of(installed: &Installed) -> Result<(String, Self), String> {
        let Installed { folder, record, .. } = installed;
        if let Some(edit) = installed.edits().map_err(|refusal| refusal.to_string())?.first() {
            return Err(format!("{} was {} here, and its source does not have that.", edit.name, edit.kind.word()));
        }
        let id = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let bytes = read_bundled_bytes(folder, &installed.local_name(layout::SKILL_FILE)).unwrap_or_default();
        let name = parse_skill(&bytes, &id).frontmatter.map_or_else(|| id.clone(), |it| it.name);
        let url = record.origin.shown_source();
        let (source, source_url, source_type) = match url.strip_prefix(GITHUB) {
            Some(rest) => (rest.trim_end_matches('/').trim_end_matches(".git").to_owned(), None, "github"),
            None if record.origin.commit.is_none() && Path::new(&url).is_absolute() => (url, None, "local"),
            None => (url.clone(), Some(url), "git"),
        };
        let inside = if record.path == "." { String::new() } else { format!("{}/", record.path) };
        let hash = record.hash.clone().map_or_else(|| folder_hash(folder, true), Ok);
        let entry = Self {
            source,
            source_url,
            branch: record.origin.branch.clone(),
            source_type: source_type.to_owned(),
            skill_path: Some(inside + layout::SKILL_FILE),
            computed_hash: hash.map_err(|refusal| refusal.to_string())?,
            commit: record.origin.commit.clone(),
            folder: Some(id).filter(|id| *id != folder_for(&name)),
            other_fields: BTreeMap::new(),
        };
        Ok((name, entry))
    }

    /// They stand for the same files.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.computed_hash == other.computed_hash
    }

    /// It names a place on this machine.
    pub fn is_local(&self) -> bool {
        self.source_type == "local" || self.source.starts_with("file:")
    }

    /// Keeps the fields that other tools added to the entry that this one replaces.
    pub fn replacing(self, old: Option<&Self>) -> Self {
        Self { other_fields: old.map(|old| old.other_fields.clone()).unwrap_or_default(), ..self }
    }

    /// The name of its folder, if that is one that stays where it is put.
    pub fn folder(&self, name: &str) -> Option<String> {
        let folder = self.folder.clone().unwrap_or_else(|| folder_for(name));
        let is_plain = Path::new(&folder).components().eq([Component::Normal(folder.as_ref())]);
        (is_plain && !folder.starts_with('.') && !folder.contains(char::is_control)).then_some(folder)
    }

    /// `project` holds the lock. The error is a sentence.
    pub fn origin(&self, project: &Path) -> Result<Origin, String> {
        let source = match (&self.source_url, self.source_type.as_str()) {
            (_, "local") => project.join(&self.source).to_string_lossy().into_owned(),
            (_, kind @ ("node_modules" | "well-known")) => {
                return Err(format!("Its source is of the type {kind}, which only npx skills installs."));
            }
            (Some(url), _) => url.clone(),
            (None, "github") if !self.source.contains(':') => format!("{GITHUB}{}", self.source),
            (None, _) => self.source.clone(),
        };
        match self.commit.clone() {
            Some(commit) if !is_commit(&commit) => Err(format!("Its commit, {commit}, is not a full hash.")),
            commit => Ok(Origin { source, branch: self.branch.clone(), commit }),
        }
    }

    /// Its folder within the source, or `id` for a search by that name.
    pub(super) fn path(&self, id: &str) -> String {
        let folder = self.skill_path.as_ref().map(|file| file.rsplit_once('/').map_or(".", |(folder, _)| folder));
        folder.unwrap_or(id).to_owned()
    }
}

/// As `npx skills` names a skill's folder.
fn folder_for(name: &str) -> String {
    let name = name.to_lowercase();
    let words =
        name.split(|it: char| !it.is_ascii_alphanumeric() && !"._".contains(it)).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").trim_matches(['.', '-']).to_owned()
}

/// A record for a skill that a project's or the user's lock names. A file that may have been edited counts as edited.
pub(super) fn adopted_record(folder: &Path) -> Option<Record> {
    let (id, top) =
        (folder.file_name()?.to_str()?, folder.parent().filter(|it| it.ends_with("skills"))?.parent()?.parent()?);
    let in_state = std::env::var_os("XDG_STATE_HOME").filter(|_| std::env::home_dir().as_deref() == Some(top));
    let in_state = in_state.map(|state| PathBuf::from(state).join("skills/.skill-lock.json"));
    let files = [top.join(LOCK_FILE), top.join(".agents/.skill-lock.json")].into_iter().chain(in_state);
    let mut locks = files.filter_map(|file| serde_json::from_value::<Lock>(read_json(&file).ok()??).ok());
    let (_, entry) = locks
        .find_map(|lock| lock.skills.into_iter().find(|(name, entry)| entry.folder(name).as_deref() == Some(id)))?;

    let contents = Contents::read(folder).ok().filter(|_| !folder.is_symlink())?;
    let mut record = Record::new(&entry.origin(top).ok()?, &entry.path(id), &contents);
    let written: Option<jiff::Timestamp> = entry.other_fields.get("updatedAt").and_then(|it| it.as_str()?.parse().ok());
    let is_older = |name: &str| {
        let written = SystemTime::UNIX_EPOCH + Duration::try_from(written?.as_duration()).ok()?;
        Some(folder.join(name).metadata().ok()?.modified().ok()? <= written + CLOCK_SLACK)
    };
    if folder_hash(folder, true).ok()? != entry.computed_hash {
        record.files.iter_mut().filter(|(name, _)| is_older(name) != Some(true)).for_each(|(_, digest)| digest.clear());
    }
    record.files.retain(|name, _| !super::contents::is_litter(name));
    record.texts.retain(|name, _| record.files.get(name).is_some_and(|digest| !digest.is_empty()));
    Some(Record { hash: Some(entry.computed_hash).filter(|it| !it.is_empty()), ..record })
}
