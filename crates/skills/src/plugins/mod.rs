//! Claude's plugins: which are in force, and where their skills are.

mod json;
mod marketplace;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::Value;
use skilldock_protocol::SkillLocation;

pub(crate) use self::json::read as read_json;
pub(crate) use self::marketplace::{RemotePlugin, marketplace_skill_folders};
use self::marketplace::{manifest_file, skill_folders};
use crate::finding::{Finding, FindingKind};
use crate::layout::MANIFEST_FOLDER;
use crate::sources::{Root, Search, tidy};

/// The plugin that a root belongs to.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Plugin {
    pub name: String,
    /// `name@marketplace`, which outlasts an update. The folder does not.
    pub id: String,
    pub folder: PathBuf,
}

/// The files that say which plugins are in force.
pub(crate) struct PluginFiles {
    pub root: PathBuf,
    pub file: PathBuf,
    /// The weakest first.
    pub settings: Vec<PathBuf>,
    pub working_dir: Option<PathBuf>,
}

impl PluginFiles {
    /// Adds the roots of each plugin in force.
    pub fn add_to(&self, search: &mut Search) {
        let Some(installed) = read_settings(&self.file, search).filter(|installed| !installed.is_null()) else {
            return;
        };
        let Some(plugins) = installed.get("plugins").and_then(Value::as_object) else {
            return report(search, &self.file, "The file has no `plugins` object.".to_owned());
        };
        let settings: Vec<_> =
            self.settings.iter().filter_map(|file| Some((read_settings(file, search)?, file))).collect();
        let switch =
            |id: &str| settings.iter().rev().find_map(|(it, file)| Some((it["enabledPlugins"][id].as_bool()?, *file)));
        let is_on = |id: &str| switch(id).map(|(is_on, _)| is_on);
        let (mut plugins, off): (Vec<_>, Vec<_>) = plugins.iter().partition(|(id, _)| is_on(id) != Some(false));
        search.plugins_off.extend(off.into_iter().filter_map(|(id, records)| {
            let (name, folder) =
                (id.split('@').next()?.to_owned(), self.install_folder(id, records, &mut Search::default())?);
            Some((Plugin { name, id: id.clone(), folder }, switch(id)?.1.clone()))
        }));
        plugins.sort_by_key(|(id, _)| *id);

        let known = read_settings(&self.root.join("known_marketplaces.json"), search).unwrap_or_default();
        let mut marketplaces = HashMap::new();
        for (id, records) in plugins {
            let Some(folder) = self.install_folder(id, records, search) else { continue };
            let (name, marketplace) = id.rsplit_once('@').unwrap_or((id, ""));
            let listing = marketplaces.entry(marketplace).or_insert_with(|| {
                read_settings(&self.marketplace_file(marketplace, &known), search).unwrap_or_default()
            });
            let entry = json::one_or_many(&listing["plugins"]).iter().find(|entry| entry["name"] == name);
            let entry = entry.unwrap_or(&Value::Null);
            let manifest = read_settings(&manifest_file(&folder), search).unwrap_or_default();
            let by_default = [entry, &manifest].into_iter().find_map(|it| it["defaultEnabled"].as_bool());
            if is_on(id).or(by_default) != Some(false) {
                add_plugin(&Plugin { name: name.to_owned(), id: id.clone(), folder }, &manifest, entry, search);
            }
        }
    }

    /// The folder in the most specific record that applies to the project folder.
    fn install_folder(&self, id: &str, records: &Value, search: &mut Search) -> Option<PathBuf> {
        let mut records: Vec<_> =
            json::one_or_many(records).iter().filter_map(|record| Some((self.strength(record)?, record))).collect();
        records.sort_by_key(|(strength, _)| std::cmp::Reverse(*strength));
        records.into_iter().find_map(|(_, record)| {
            let fault = match record["installPath"].as_str().filter(|path| !path.trim().is_empty()) {
                None => "has no `installPath`".to_owned(),
                Some(path) => {
                    let folder = tidy(&self.root.join(path));
                    search.inputs.push(folder.clone());
                    if folder.is_dir() {
                        return Some(folder);
                    }
                    format!("is recorded at {}, but there is no such folder. Install it again", folder.display())
                }
            };
            report(search, &self.file, format!("The plugin `{id}` {fault}."));
            None
        })
    }

    /// `None` for a record of another project.
    fn strength(&self, record: &Value) -> Option<(usize, bool)> {
        let scope = record["scope"].as_str();
        let Some(project) = record["projectPath"].as_str().filter(|_| !matches!(scope, Some("user" | "managed")))
        else {
            return Some((0, false));
        };
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| tidy(path));
        let project = real(Path::new(project));
        let applies = real(self.working_dir.as_ref()?).starts_with(&project);
        applies.then(|| (project.iter().count(), scope == Some("local")))
    }

    fn marketplace_file(&self, name: &str, known: &Value) -> PathBuf {
        let place = match known[name]["installLocation"].as_str() {
            Some(location) => self.root.join(location),
            None => self.root.join("marketplaces").join(name),
        };
        // A marketplace that was added by its address is kept as the file alone.
        if place.is_file() { place } else { place.join(MANIFEST_FOLDER).join("marketplace.json") }
    }
}

fn add_plugin(plugin: &Plugin, manifest: &Value, entry: &Value, search: &mut Search) {
    let root = |path: &Path| Root { plugin: Some(plugin.clone()), ..Root::new(path, "claude", SkillLocation::Plugin) };
    let mut faults = Vec::new();
    for path in skill_folders(&plugin.folder, manifest, entry, &mut faults) {
        // Many plugins have no skills, and are not worth a line among the roots.
        if path.exists() { search.roots.push(root(&path)) } else { search.inputs.push(path) }
    }
    search.roots.push(Root { holds_commands: true, ..root(&plugin.folder.join("commands")) });
    for fault in faults {
        report(search, &plugin.folder, format!("Plugin `{}`: {fault}", plugin.id));
    }
}

pub(crate) fn read_settings(file: &Path, search: &mut Search) -> Option<Value> {
    search.inputs.push(file.to_owned());
    json::read(file).map_err(|message| report(search, file, message)).ok()?
}

fn report(search: &mut Search, path: &Path, message: String) {
    search.problems.push(Finding::error(FindingKind::Plugin, message).about(path));
}
