//! What `update` and `remove` share: finding installed skills by name.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use skilldock_protocol::SkillLocation;
use skilldock_skills::install::{Destination, Edit, Installed, Refusal, Scope};
use skilldock_skills::{Environment, Library};

use crate::discovery_args::SourceArgs;
use crate::install::explain;
use crate::output::{plain, short_path};
use crate::path_args::current_folder;

#[derive(clap::Args)]
pub struct PlaceArgs {
    /// Only what was installed into this folder [repeatable]
    #[arg(long, value_name = "DIR", help_heading = "Destination")]
    out_dir: Vec<PathBuf>,
    /// Only what was installed into a tool's folder: claude[:@project], claude:@user, codex[:@user], agents:@project or
    /// agents:@user [repeatable, comma-separated] [default: wherever skills are found]
    #[arg(long, value_name = "SCOPES", value_delimiter = ',', help_heading = "Destination")]
    out_scope: Vec<Scope>,
    #[command(flatten)]
    sources: SourceArgs,
}

type ReadRecord = fn(&Path) -> Result<Option<Installed>, Refusal>;

/// A folder that has a record, usable or not.
pub struct Found {
    pub id: String,
    pub folder: PathBuf,
    pub installed: Result<Installed, Refusal>,
}

/// A folder that may hold a skill, with what a person may call it.
struct Place {
    folder: PathBuf,
    names: Vec<String>,
}

impl Place {
    fn new(folder: &Path, provider: &str, other_names: &[&str]) -> Self {
        let id = id_of(folder);
        let mut names = vec![format!("{provider}:{id}"), id];
        names.extend(other_names.iter().map(|name| (*name).to_owned()));
        Self { folder: folder.to_owned(), names }
    }
}

impl PlaceArgs {
    pub fn everywhere(sources: SourceArgs) -> Self {
        Self { out_dir: Vec::new(), out_scope: Vec::new(), sources }
    }

    /// Every installed copy that one of `names` means or, given none, all. A wrong name is an error.
    pub fn find(&self, names: &[String], read: ReadRecord) -> Result<Vec<Found>> {
        let places = self.places()?;
        let mut found = if names.is_empty() { recorded(places.iter(), read) } else { Vec::new() };
        for name in names {
            let is_meant = |place: &&Place| place.names.iter().any(|own| own.eq_ignore_ascii_case(name.trim()));
            let mut meant: Vec<&Place> = places.iter().filter(is_meant).collect();
            // An id outranks another skill's frontmatter name.
            let has_id = |place: &&Place| id_of(&place.folder).eq_ignore_ascii_case(name.trim());
            if meant.iter().any(has_id) {
                meant.retain(has_id);
            }
            let (copies, name) = (recorded(meant.iter().copied(), read), plain(name));
            match meant.first() {
                None => {
                    bail!("No installed skill is called `{name}`. If it went to a folder of your own, add --out-dir.")
                }
                Some(place) if copies.is_empty() => bail!(
                    "`{name}` in {} has no install record, so Skilldock leaves it alone.",
                    short_path(&place.folder)
                ),
                Some(_) => found.extend(copies),
            }
        }
        // Of several ways to one folder, the one that is no link stays.
        found.sort_by_key(|found| found.folder.is_symlink());
        let mut seen = HashSet::new();
        found.retain(|found| seen.insert(found.folder.canonicalize().unwrap_or_else(|_| found.folder.clone())));
        found.sort_by(|a, b| (&a.id, &a.folder).cmp(&(&b.id, &b.folder)));
        Ok(found)
    }

    fn places(&self) -> Result<Vec<Place>> {
        let environment = Environment::from_process();
        let working_dir = current_folder()?;
        let mut destinations =
            Destination::resolve(&self.out_dir, &self.out_scope, &environment, &working_dir).map_err(explain)?;
        let mut places = Vec::new();
        if destinations.is_empty() {
            destinations = Destination::standard(&environment, &working_dir);
            let library = Library::scan(&self.sources.sources()?);
            let skills = library.copies().map(|(copy, _)| &copy.skill);
            let own = skills.filter(|skill| !matches!(skill.location, SkillLocation::Plugin | SkillLocation::Starter));
            places.extend(own.map(|skill| Place::new(skill.folder(), &skill.provider, &[&skill.name, &skill.key])));
        }
        // Listed directly, so that a skill which no longer loads is found too.
        for destination in destinations.iter().filter(|destination| destination.exists()) {
            let unlisted = || format!("{} cannot be read", short_path(&destination.path));
            let folders = fs::read_dir(&destination.path).with_context(unlisted)?.flatten().map(|entry| entry.path());
            places.extend(folders.map(|folder| Place::new(&folder, destination.provider(), &[])));
        }
        Ok(places)
    }
}

fn recorded<'a>(places: impl Iterator<Item = &'a Place>, read: ReadRecord) -> Vec<Found> {
    let found = places.filter_map(|Place { folder, .. }| {
        Some(Found { id: id_of(folder), folder: folder.clone(), installed: read(folder).transpose()? })
    });
    found.collect()
}

fn id_of(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Such as `SKILL.md (edited), notes/ (added)`.
pub fn listed<'a>(edits: impl IntoIterator<Item = &'a Edit>) -> String {
    let edits = edits.into_iter().map(|edit| format!("{} ({})", plain(&edit.name), edit.kind.word()));
    edits.collect::<Vec<_>>().join(", ")
}

pub fn edits_json(edits: &[Edit]) -> serde_json::Value {
    edits.iter().map(|edit| serde_json::json!({ "path": edit.name, "change": edit.kind.word() })).collect()
}
