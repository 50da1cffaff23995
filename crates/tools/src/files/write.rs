use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;
use skilldock_agent::ToolSpec;

use super::SeenFiles;
use super::change::{Change, Existing, with_line_ends_of};
use super::seen::Knowledge;
use crate::Permissions;
use crate::toolbox::tool_spec;

pub(crate) const NAME: &str = "write";

#[derive(Deserialize)]
pub(crate) struct Arguments {
    path: PathBuf,
    content: String,
}

pub(crate) fn spec(working_dir: &str) -> ToolSpec {
    let description =
        format!("Create a text file in the project folder, {working_dir}, or replace one that you have read.");
    let properties = json!({
        "path": { "type": "string", "description": "Missing folders are made." },
        "content": { "type": "string", "description": "The whole file." },
    });
    tool_spec(NAME, &description, properties, &["path", "content"])
}

pub(crate) fn plan(permissions: &Permissions, seen: &SeenFiles, arguments: Arguments) -> Result<Change, String> {
    Change::plan(permissions, seen, &arguments.path, |checked, existing| {
        let Some(Existing { text, knowledge }) = existing else { return Ok(arguments.content) };
        let new_text = with_line_ends_of(text, &arguments.content);
        let why = match knowledge {
            _ if text.is_empty() || text == new_text => return Ok(new_text),
            Knowledge::Current => return Ok(new_text),
            Knowledge::Unread => "exists, and you have not read it",
            Knowledge::Stale => "has changed since you last read it",
        };
        Err(format!("`{}` {why}, so nothing was written. Read it first, so that nothing in it is lost.", checked.shown))
    })
}
