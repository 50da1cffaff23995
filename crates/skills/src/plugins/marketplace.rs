//! Where a plugin keeps its skills, by its own manifest and its marketplace's.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::json;
use crate::layout::{MANIFEST_FOLDER, SKILL_FILE, folder_described_by};
use crate::read::stays_inside;
use crate::sources::tidy;

/// What a marketplace file offers.
#[derive(Debug, Default)]
pub(crate) struct MarketplaceSkills {
    /// A plugin's name, and a folder that is a skill or has skills beneath it.
    pub folders: Vec<(String, PathBuf)>,
    /// A sentence for each plugin or path that was left out.
    pub skipped: Vec<String>,
    pub remote: Vec<RemotePlugin>,
}

/// A plugin that lives in another repository.
#[derive(Debug, Clone)]
pub(crate) struct RemotePlugin {
    pub name: String,
    pub url: String,
    pub path: Option<String>,
    /// A commit, a branch or a tag.
    pub version: Option<String>,
}

fn remote_plugin(name: &str, source: &Value) -> Option<RemotePlugin> {
    let text = |key: &str| source[key].as_str().map(str::to_owned);
    let written = source.as_str().filter(|it| it.contains("://") || it.starts_with("git@"));
    let url = written.map(str::to_owned).or_else(|| text("url")).or_else(|| text("repo"))?;
    let url = if url.contains(':') || url.starts_with(['/', '.']) { url } else { format!("https://github.com/{url}") };
    Some(RemotePlugin { name: name.to_owned(), url, path: text("path"), version: text("sha").or_else(|| text("ref")) })
}

/// The skill folders of the plugins that lie within the marketplace's own folder.
pub(crate) fn marketplace_skill_folders(file: &Path) -> Result<MarketplaceSkills, String> {
    let file = tidy(file);
    let about_file = |message: &str| format!("{}: {message}", file.display());
    let marketplace = json::read(&file).map_err(|message| about_file(&message))?;
    let marketplace = marketplace.ok_or_else(|| about_file("The file does not exist."))?;
    let entries = marketplace["plugins"].as_array().ok_or_else(|| about_file("The file has no `plugins` list."))?;
    let base = folder_described_by(&file);
    let plugin_root = marketplace["metadata"]["pluginRoot"].as_str();

    let mut found = MarketplaceSkills::default();
    for entry in entries {
        let name = entry["name"].as_str().unwrap_or("unnamed");
        if let Some(remote) = remote_plugin(name, &entry["source"]) {
            found.remote.push(remote);
            continue;
        }
        let mut faults = Vec::new();
        match local_source(base, plugin_root, &entry["source"]) {
            Ok(plugin) => {
                let manifest = json::read(&manifest_file(&plugin)).unwrap_or_else(|message| {
                    faults.push(format!("plugin.json: {message}"));
                    None
                });
                let folders = skill_folders(&plugin, &manifest.unwrap_or_default(), entry, &mut faults);
                for folder in folders.into_iter().filter(|folder| folder.exists()) {
                    if leads_outside(base, &folder) {
                        faults.push(format!("{} leads outside the marketplace's folder.", folder.display()));
                    } else {
                        found.folders.push((name.to_owned(), folder));
                    }
                }
            }
            Err(fault) => faults.push(fault),
        }
        found.skipped.extend(faults.into_iter().map(|fault| format!("Plugin `{name}`: {fault}")));
    }
    Ok(found)
}

fn local_source(base: &Path, plugin_root: Option<&str>, source: &Value) -> Result<PathBuf, String> {
    let written = source.as_str().ok_or_else(|| match source["package"].as_str() {
        Some(package) => {
            format!("It is the package {package}, and only folders and git repositories can be installed.")
        }
        None => "It has no `source`.".to_owned(),
    })?;
    // Marketplaces that set `pluginRoot` differ on whether their sources repeat it.
    let beneath_root = plugin_root.map(|root| Path::new(root).join(written)).filter(|path| base.join(path).is_dir());
    let relative = beneath_root.unwrap_or_else(|| written.into());
    let folder = tidy(&base.join(&relative));
    if !stays_inside(&relative) || leads_outside(base, &folder) {
        Err(format!("`{written}` leads outside the marketplace's folder."))
    } else if !folder.is_dir() {
        Err(format!("`{written}` is not a folder."))
    } else {
        Ok(folder)
    }
}

pub(super) fn manifest_file(plugin: &Path) -> PathBuf {
    plugin.join(MANIFEST_FOLDER).join("plugin.json")
}

/// The manifest's and the marketplace entry's `skills` add to `skills/`. The folders may not exist.
pub(super) fn skill_folders(plugin: &Path, manifest: &Value, entry: &Value, faults: &mut Vec<String>) -> Vec<PathBuf> {
    let mut listed = Vec::from_iter(json::one_or_many(&entry["skills"]));
    let mut folders = Vec::new();
    // Plugins that share the marketplace's own folder each get only what their entry lists.
    if listed.is_empty() || !matches!(entry["source"].as_str(), Some("." | "./")) {
        listed.extend(json::one_or_many(&manifest["skills"]));
        let is_one_skill = listed.is_empty() && !plugin.join("skills").exists() && plugin.join(SKILL_FILE).exists();
        folders.push(if is_one_skill { plugin.to_owned() } else { plugin.join("skills") });
    }
    for item in listed {
        let Some(written) = item.as_str() else {
            faults.push("`skills` holds something other than a path.".to_owned());
            continue;
        };
        let mut folder = tidy(&plugin.join(written));
        if folder.file_name().is_some_and(crate::layout::is_skill_file) {
            folder.pop();
        }
        if !stays_inside(Path::new(written)) {
            faults.push(format!("`{written}` in `skills` leads outside the plugin's folder."));
            continue;
        }
        if !folder.exists() {
            faults.push(format!("`{written}` in `skills` does not exist."));
        }
        folders.push(folder);
    }
    folders.sort();
    folders.dedup();
    folders
}

fn leads_outside(base: &Path, path: &Path) -> bool {
    !matches!((base.canonicalize(), path.canonicalize()), (Ok(base), Ok(real)) if real.starts_with(&base))
        && path.exists()
}
