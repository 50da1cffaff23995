//! Reads the servers in a text that was pasted from a README or another tool's config.

use serde_json::{Map, Value, json};

use super::{McpServerConfig, read_entry_value};
use crate::MAX_CONFIG_BYTES;

const ENTRY_KEYS: [&str; 4] = ["command", "url", "serverUrl", "httpUrl"];
/// A bare command line is not run, since in a README it often installs the server into another tool.
const NOT_AN_ENTRY: &str =
    r#"Paste a server's entry as JSON or TOML, or its address. For a command, write {"command": "the command"}."#;

/// The entries beneath whichever key a tool keeps them.
pub(crate) fn servers_in(config: &Value) -> Option<&Map<String, Value>> {
    ["/mcpServers", "/mcp_servers", "/mcp/servers", "/servers", "/mcp"]
        .into_iter()
        .find_map(|path| config.pointer(path)?.as_object())
}

/// It may be JSON, with or without its outer braces, Codex's TOML, or an address. `name` is for an entry that has none.
pub fn read_snippet(text: &str, name: &str) -> Result<Vec<(String, McpServerConfig)>, String> {
    if text.len() as u64 > MAX_CONFIG_BYTES {
        return Err("A snippet may have 1 MB.".to_owned());
    }
    let lines: Vec<&str> =
        text.trim_start_matches('\u{feff}').lines().filter(|line| !line.trim_start().starts_with("```")).collect();
    let text = lines.join("\n");
    let text = text.trim();
    let json = |text: &str| jsonc_parser::parse_to_serde_value::<Value>(text, &Default::default());
    let value =
        match text.lines().map(str::trim).find(|line| !line.starts_with(['#', '/'])).and_then(|it| it.chars().next()) {
            _ if text.starts_with("http://") || text.starts_with("https://") => Ok(json!({ "url": text })),
            Some('[') => toml::from_str(text).map_err(|error| format!("This is not valid TOML: {}.", error.message())),
            Some(first @ ('{' | '"')) => json(&if first == '{' { text.to_owned() } else { format!("{{{text}\n}}") })
                .map_err(|error| format!("Line {} is not valid JSON: {}.", error.line_display(), error.kind())),
            _ => Err(NOT_AN_ENTRY.to_owned()),
        }?;
    let entries = match (ENTRY_KEYS.iter().any(|key| value.get(key).is_some_and(|it| !it.is_object())), name.trim()) {
        (true, "") => return Err("This entry has no name. Give it one.".to_owned()),
        (true, name) => Map::from_iter([(name.to_owned(), value)]),
        (false, _) => servers_in(&value).or(value.as_object()).cloned().unwrap_or_default(),
    };
    let own_name = Some(name.trim()).filter(|name| entries.len() == 1 && !name.is_empty());
    let read = |(name, entry): (&String, &Value)| match read_entry_value(entry) {
        Ok((server, _)) => Ok((own_name.unwrap_or(name).to_owned(), server)),
        Err(cause) => Err(format!("{name}: {cause}.")),
    };
    if entries.is_empty() { Err("There is no server in this.".to_owned()) } else { entries.iter().map(read).collect() }
}
