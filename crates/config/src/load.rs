use std::collections::BTreeMap;
use std::fmt;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use jsonc_parser::ast::{ObjectProp, Value};
use jsonc_parser::{CollectOptions, ParseOptions};
use skilldock_base::text::decode;

use crate::Config;
use crate::check::check;
use crate::document::{Document, Finding, plain_spelling};
use crate::mcp::read_entry;

pub const MAX_CONFIG_BYTES: u64 = 1024 * 1024;

/// A config that can be used, with the faults that were passed over.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct LoadedConfig {
    pub config: Config,
    pub warnings: Vec<ConfigProblem>,
    /// The MCP servers whose entries cannot be used, each with why. They are among the warnings too.
    pub skipped_servers: BTreeMap<String, String>,
}

impl LoadedConfig {
    /// Whether a server's entry has this name, usable or not.
    pub(crate) fn has_server(&self, name: &str) -> bool {
        self.config.mcp_servers.contains_key(name) || self.skipped_servers.contains_key(name)
    }
}

/// Shown as `file:line: key: message`.
#[derive(Debug, Clone, PartialEq)]
pub struct ConfigProblem {
    pub file: PathBuf,
    pub line: Option<usize>,
    /// Empty when the problem is with the whole file.
    pub key: String,
    pub message: String,
}

impl ConfigProblem {
    pub(crate) fn of_file(file: &Path, message: impl Into<String>) -> Self {
        Self { file: file.to_path_buf(), line: None, key: String::new(), message: message.into() }
    }
}

impl fmt::Display for ConfigProblem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.file.display())?;
        if let Some(line) = self.line {
            write!(formatter, ":{line}")?;
        }
        if !self.key.is_empty() {
            write!(formatter, ": {}", self.key)?;
        }
        write!(formatter, ": {}", self.message)
    }
}

impl std::error::Error for ConfigProblem {}

/// Reads a config file. One that does not exist is an empty config.
pub fn load(file: &Path) -> Result<LoadedConfig, ConfigProblem> {
    parse(file, &read_text(file)?)
}

pub(crate) fn read_text(file: &Path) -> Result<String, ConfigProblem> {
    let mut bytes = Vec::new();
    match std::fs::File::open(file).and_then(|open| open.take(MAX_CONFIG_BYTES + 1).read_to_end(&mut bytes)) {
        Err(error) if error.kind() != ErrorKind::NotFound => {
            return Err(ConfigProblem::of_file(file, format!("cannot be read: {error}")));
        }
        _ if bytes.len() as u64 > MAX_CONFIG_BYTES => return Err(ConfigProblem::of_file(file, "is larger than 1 MB")),
        _ => {}
    }
    decode(&bytes).into_text().ok_or_else(|| ConfigProblem::of_file(file, "is not text; save it as UTF-8"))
}

/// Reads a config's text. `file` is for messages alone.
pub fn parse(file: &Path, text: &str) -> Result<LoadedConfig, ConfigProblem> {
    let Some(mut root) = parse_tree(file, text)? else { return Ok(LoadedConfig::default()) };

    let mut document = Document::default();
    let entries = take_servers(&mut root);
    let (config, mut skipped) = (read_config(&mut document, root), Vec::new());
    let config = config.map(|mut config| {
        for ObjectProp { name, value, range } in entries {
            let name = name.into_string();
            let key = document.note_place(format!("mcpServers.{name}"), range.start);
            match read_entry(&mut document, value, &key) {
                _ if name.trim().is_empty() => skipped.push((name, Finding::new(key, "every server needs a name"))),
                _ if config.mcp_servers.contains_key(&name) => {
                    skipped.push((name, Finding::new(key, "an earlier server has this name")))
                }
                Ok(server) => _ = config.mcp_servers.insert(name, server),
                Err(finding) => skipped.push((name, finding)),
            }
        }
        config
    });
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(offset, _)| offset).collect();
    let locate = |finding: &Finding| {
        let offset = document.offset_of(&finding.key);
        ConfigProblem {
            line: Some(line_ends.partition_point(|end| *end < offset) + 1),
            key: finding.key.clone(),
            ..ConfigProblem::of_file(file, &finding.message)
        }
    };
    let config = config.map_err(|finding| locate(&finding))?;
    let external: Vec<Finding> = crate::external::warnings(&config).collect();
    let left_out = skipped
        .iter()
        .map(|(_, it)| ConfigProblem { message: format!("{}; the server is left out", it.message), ..locate(it) });
    let warnings = document.unknown_keys.iter().chain(&external).map(locate).chain(left_out).collect();
    let skipped = skipped.iter().filter(|(name, _)| !config.mcp_servers.contains_key(name));
    let skipped_servers = skipped.map(|(name, finding)| (name.clone(), locate(finding).to_string())).collect();
    Ok(LoadedConfig { config, warnings, skipped_servers })
}

/// None for a text that holds no value.
pub(crate) fn parse_tree<'a>(file: &Path, text: &'a str) -> Result<Option<Value<'a>>, ConfigProblem> {
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default());
    parsed.map(|parsed| parsed.value).map_err(|error| ConfigProblem {
        line: Some(error.line_display()),
        ..ConfigProblem::of_file(file, format!("not valid JSON: {}", error.kind()))
    })
}

/// Each is read by itself, so that a bad one costs only that server.
fn take_servers<'a>(root: &mut Value<'a>) -> Vec<ObjectProp<'a>> {
    let Value::Object(top) = root else { return Vec::new() };
    let lists = top
        .properties
        .extract_if(.., |it| plain_spelling(it.name.as_str()) == "mcpservers" && it.value.as_object().is_some());
    lists.flat_map(|list| if let Value::Object(list) = list.value { list.properties } else { Vec::new() }).collect()
}

fn read_config(document: &mut Document, root: Value<'_>) -> Result<Config, Finding> {
    let template = serde_json::to_value(Config::template()).unwrap_or_default();
    let value = document.read(root, &template, "")?;
    let config = typed(value, "")?;
    check(&config)?;
    Ok(config)
}

/// `value` stands at `key`, which is empty for the whole config.
pub(crate) fn typed<T: serde::de::DeserializeOwned>(value: serde_json::Value, key: &str) -> Result<T, Finding> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let message = error.inner().to_string().replace("a sequence", "a list").replace("u32", "a whole number");
        let path = format!("{key}.{}", error.path());
        let key = path.trim_matches('.');
        match message.rsplit_once(", expected ") {
            // The message quotes the value, which here may be a secret.
            Some((_, wanted)) if key.starts_with("mcpServers") => {
                Finding::new(key, format!("expected {}", wanted.replace("a map", "an object")))
            }
            _ => Finding::new(key, message.replace("variant", "value")),
        }
    })
}
