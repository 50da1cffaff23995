//! Changes `mcpServers` in place.

use std::path::{Path, PathBuf};

use jsonc_parser::cst::{CstInputValue, CstObjectProp};
use serde_json::{Value, json};

use super::McpServerConfig;
use crate::edit::{edit_file, input, object_at, property};
use crate::{ConfigProblem, EditError, Paths, load};

const SERVERS_KEY: &str = "mcpServers";
const SECRETS_FOLDER: &str = "secrets";
const KEY_ORDER: [&str; 7] = ["type", "command", "args", "url", "cwd", "env", "headers"];

/// Adds all or none. Each secret goes into a file of its own, which only its owner can read.
pub fn add_mcp_servers(paths: &Paths, mut servers: Vec<(String, McpServerConfig)>) -> Result<(), EditError> {
    let file = &paths.config_file;
    let loaded = load(file).map_err(EditError::File)?;
    if let Some((name, _)) = servers.iter().find(|(name, _)| name.trim().is_empty() || loaded.has_server(name)) {
        let problem = ConfigProblem::of_file(file, "the name is empty or taken; give another");
        return Err(EditError::Invalid(ConfigProblem { key: name.replace('.', " "), ..problem }));
    }
    let (folder, mut kept) = (paths.data_dir.join(SECRETS_FOLDER), Vec::new());
    let unwritten =
        |error: std::io::Error| EditError::File(ConfigProblem::of_file(&folder, format!("cannot be written: {error}")));
    for (_, server) in &mut servers {
        let store = |secret: &str| {
            std::fs::create_dir_all(&folder)?;
            let stored = tempfile::Builder::new().prefix("mcp-").tempfile_in(&folder)?;
            std::fs::write(stored.path(), secret)?;
            stored.as_file().sync_all()?;
            let reference = format!("${{file:{}}}", stored.path().display());
            kept.push(stored);
            Ok(reference)
        };
        server.replace_secrets(store).map_err(unwritten)?;
    }
    edit_file(file, |top| {
        let list = object_at(top, SERVERS_KEY);
        list.ensure_multiline();
        servers.iter().for_each(|(name, server)| _ = list.append(name, written(server)));
    })?;
    kept.into_iter().try_for_each(|stored| stored.keep().map(drop).map_err(|failed| unwritten(failed.error)))
}

/// Its secrets in the data folder go with it, unless another server uses them.
pub fn remove_mcp_server(paths: &Paths, name: &str) -> Result<(), EditError> {
    let files = || -> Result<Vec<PathBuf>, EditError> {
        let servers = load(&paths.config_file).map_err(EditError::File)?.config.mcp_servers;
        Ok(servers.values().flat_map(McpServerConfig::secret_files).map(PathBuf::from).collect())
    };
    let before = files()?;
    edit_file(&paths.config_file, |top| {
        object_at(top, SERVERS_KEY).get(name).into_iter().for_each(CstObjectProp::remove)
    })?;
    let (in_use, folder) = (files()?, paths.data_dir.join(SECRETS_FOLDER));
    let is_orphan = |file: &&PathBuf| file.parent() == Some(&folder) && !in_use.contains(file);
    before.iter().filter(is_orphan).for_each(|file| _ = std::fs::remove_file(file));
    Ok(())
}

pub fn switch_mcp_server(file: &Path, name: &str, is_on: bool) -> Result<(), EditError> {
    edit_file(file, |top| {
        let Some(entry) = object_at(top, SERVERS_KEY).object_value(name) else { return };
        ["enabled", "disabled"].into_iter().filter_map(|key| property(&entry, key)).for_each(CstObjectProp::remove);
        if !is_on {
            entry.append("disabled", CstInputValue::Bool(true));
        }
    })
}

fn written(server: &McpServerConfig) -> CstInputValue {
    let (value, unset) = (json!(server), json!(McpServerConfig::default()));
    let mut fields: Vec<(&String, &Value)> =
        value.as_object().into_iter().flatten().filter(|(key, value)| unset[key] != **value).collect();
    fields.sort_by_key(|(key, _)| KEY_ORDER.iter().position(|it| it == key).unwrap_or(usize::MAX));
    CstInputValue::Object(fields.into_iter().map(|(key, value)| (key.clone(), input(value))).collect())
}
