use std::fmt;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use jsonc_parser::{CollectOptions, ParseOptions};
use skilldock_base::text::decode;

use crate::Config;
use crate::check::check;
use crate::document::{Document, Finding};

pub const MAX_CONFIG_BYTES: u64 = 1024 * 1024;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct LoadedConfig {
    pub config: Config,
    pub warnings: Vec<ConfigProblem>,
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
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default());
    let root = match parsed {
        Ok(parsed) => parsed.value,
        Err(error) => {
            let problem = ConfigProblem::of_file(file, format!("not valid JSON: {}", error.kind()));
            return Err(ConfigProblem { line: Some(error.line_display()), ..problem });
        }
    };
    let Some(root) = root else { return Ok(LoadedConfig::default()) };

    let mut document = Document::default();
    let config = read_config(&mut document, root);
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
    Ok(LoadedConfig { config, warnings: document.unknown_keys.iter().chain(&external).map(locate).collect() })
}

fn read_config(document: &mut Document, root: jsonc_parser::ast::Value<'_>) -> Result<Config, Finding> {
    let template = serde_json::to_value(Config::template()).unwrap_or_default();
    let value = document.read(root, &template, "")?;
    let config = serde_path_to_error::deserialize(value).map_err(|error| {
        let message = error.inner().to_string().replace("a sequence", "a list").replace("u32", "a whole number");
        let path = error.path().to_string();
        let key = path.trim_start_matches('.');
        match message.rsplit_once(", expected ") {
            // The message quotes the value, which here may be a secret.
            Some((_, wanted)) if key.starts_with("mcpServers") => {
                Finding::new(key, format!("expected {}", wanted.replace("a map", "an object")))
            }
            _ => Finding::new(key, message.replace("variant", "value")),
        }
    })?;
    check(&config)?;
    Ok(config)
}
