//! The command of an agent that is a program.

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use skilldock_protocol::Provider;

use crate::variables::named_files;
use crate::{ChatConfig, resolve_path};

impl ChatConfig {
    /// The program and all its arguments. None when there is no program, or a quote is left open.
    pub fn command_words(&self) -> Option<Vec<String>> {
        let usual = (self.provider == Provider::Codex).then_some("codex");
        let line = self.command.as_deref().map(str::trim).or(usual)?;
        // A program's path may hold spaces or backslashes with no quotes around it.
        let is_one_path = line.contains(std::path::is_separator) && resolve_path(line).is_file();
        let words = if is_one_path { vec![line.to_owned()] } else { shlex::split(line)? };
        words.first().filter(|program| !program.is_empty())?;
        Some([words, self.args.clone()].concat())
    }

    /// The variables that `env` and `headers` draw on, which are taken to hold keys.
    pub fn secret_variables(&self) -> impl Iterator<Item = &str> {
        crate::mcp::secrets_named_in(self.env.values().chain(self.headers.values()))
    }

    /// The files that it draws on with `${file:PATH}`.
    pub fn secret_files(&self) -> impl Iterator<Item = &str> {
        let texts = self.env.values().chain(self.headers.values()).chain(&self.command).chain(&self.args);
        texts.flat_map(|text| named_files(text))
    }

    /// The command and its arguments as one line. Empty when neither is given.
    pub fn command_line(&self) -> String {
        if self.args.is_empty() {
            return self.command.clone().unwrap_or_default();
        }
        line_of(&self.command_words().unwrap_or_default()).unwrap_or_default()
    }
}

fn line_of(words: &[String]) -> Option<String> {
    shlex::try_join(words.iter().map(String::as_str)).ok()
}

pub(crate) fn line_or_words<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let line = match Value::deserialize(deserializer)? {
        Value::Null => return Ok(None),
        Value::String(line) => Some(line),
        words => Vec::<String>::deserialize(words).ok().and_then(|words| line_of(&words)),
    };
    line.map(Some)
        .ok_or_else(|| D::Error::custom(r#"expected a command such as "gemini --acp", or a list of its words"#))
}
