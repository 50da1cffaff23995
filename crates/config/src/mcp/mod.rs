//! An entry of `mcpServers`, in the shape that other MCP clients read too.

mod edit;
mod entry;
mod secrets;
mod snippet;

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};

pub use self::edit::{add_mcp_servers, remove_mcp_server, switch_mcp_server};
pub(crate) use self::entry::{read_entry, read_entry_value};
pub(crate) use self::secrets::line_holds_secret;
pub use self::snippet::read_snippet;
pub(crate) use self::snippet::servers_in;
use crate::document::plain_spelling;
use crate::variables::{named_files, named_variables};

/// Often used to build a path. Keeping them from commands would break those, and protect nothing.
const ORDINARY_VARIABLES: [&str; 10] =
    ["HOME", "LANG", "LOGNAME", "PATH", "PWD", "SHELL", "TERM", "TMPDIR", "TZ", "USER"];

/// One MCP server. A `${VAR}` in its command, arguments, variables, folder, address or headers is expanded at its start.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, expecting = "an object")]
pub struct McpServerConfig {
    /// `stdio` or `http`, and not needed. The older `sse` is not supported.
    #[serde(rename = "type", deserialize_with = "transport")]
    pub transport: Option<McpTransport>,
    /// A program that speaks MCP on standard input and output. No shell runs it.
    pub command: Option<String>,
    /// The program's arguments.
    #[serde(deserialize_with = "text_list")]
    pub args: Vec<String>,
    /// More variables for the program.
    #[serde(deserialize_with = "text_map")]
    pub env: BTreeMap<String, String>,
    /// The program's folder.
    pub cwd: Option<String>,
    /// The address of a streamable HTTP server. Redirects are not followed.
    pub url: Option<String>,
    /// Headers for that server.
    #[serde(deserialize_with = "text_map")]
    pub headers: BTreeMap<String, String>,
    /// `true` keeps the entry without using it.
    pub disabled: bool,
    /// How long one call may take; 300 by default.
    pub timeout_seconds: Option<std::num::NonZeroU32>,
    /// The only tools of the server that are offered.
    pub include_tools: Option<Vec<String>>,
    /// Tools to leave out.
    pub exclude_tools: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum McpTransport {
    Stdio,
    Http,
    /// Known only so that a disabled entry may have it, and any other gets a helpful error.
    Sse,
}

impl McpServerConfig {
    /// Whether the entry lets this tool of the server's be offered.
    pub fn offers(&self, tool: &str) -> bool {
        let has = |names: &Vec<String>| names.iter().any(|name| name == tool);
        self.include_tools.as_ref().is_none_or(has) && !has(&self.exclude_tools)
    }

    /// The files that it draws on with `${file:PATH}`.
    pub fn secret_files(&self) -> impl Iterator<Item = &str> {
        let texts = self.env.values().chain(self.headers.values()).chain(&self.url).chain(&self.args);
        texts.chain(&self.command).flat_map(|text| named_files(text))
    }

    /// The variables that `env`, `headers` and `url` draw on, as those are where keys go.
    pub fn secret_variables(&self) -> impl Iterator<Item = &str> {
        secrets_named_in(self.env.values().chain(self.headers.values()).chain(&self.url))
    }
}

pub(crate) fn secrets_named_in<'a>(texts: impl Iterator<Item = &'a String>) -> impl Iterator<Item = &'a str> {
    let is_ordinary = |name: &str| ORDINARY_VARIABLES.contains(&name) || name.starts_with("XDG_");
    texts.flat_map(|text| named_variables(text)).filter(move |name| !is_ordinary(name))
}

fn transport<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<McpTransport>, D::Error> {
    match plain_spelling(&String::deserialize(deserializer)?).as_str() {
        "stdio" | "local" => Ok(Some(McpTransport::Stdio)),
        "http" | "streamablehttp" | "remote" => Ok(Some(McpTransport::Http)),
        "sse" => Ok(Some(McpTransport::Sse)),
        _ => Err(serde::de::Error::custom("expected `stdio` or `http`")),
    }
}

/// People write a port or a switch without quotes.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string")]
enum Scalar {
    Text(String),
    Number(serde_json::Number),
    Flag(bool),
}

impl Scalar {
    fn into_text(self) -> String {
        match self {
            Self::Text(text) => text,
            Self::Number(number) => number.to_string(),
            Self::Flag(flag) => flag.to_string(),
        }
    }
}

fn text_list<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Ok(Vec::<Scalar>::deserialize(deserializer)?.into_iter().map(Scalar::into_text).collect())
}

pub(crate) fn text_map<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, String>, D::Error> {
    let written = BTreeMap::<String, Scalar>::deserialize(deserializer)?;
    Ok(written.into_iter().map(|(name, value)| (name, value.into_text())).collect())
}
