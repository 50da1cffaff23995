use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;
use skilldock_agent::ToolSpec;

use super::change::{Change, with_line_ends_of};
use crate::Permissions;

pub(crate) const NAME: &str = "write";

#[derive(Deserialize)]
pub(crate) struct Arguments {
    path: PathBuf,
    content: String,
}

pub(crate) fn spec(working_dir: &str) -> ToolSpec {
    ToolSpec {
        name: NAME.to_owned(),
        description: format!("Create or replace a text file in the working folder, {working_dir}."),
        parameters: json!({
            "type": "object",
            "properties": {
                "path": { "type": "string", "description": "Missing folders are made." },
                "content": { "type": "string", "description": "The whole file." },
            },
            "required": ["path", "content"],
        }),
    }
}

pub(crate) fn plan(permissions: &Permissions, Arguments { path, content }: Arguments) -> Result<Change, String> {
    Change::plan(permissions, &path, |old| Ok(with_line_ends_of(old.unwrap_or_default(), &content)))
}
