use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;
use skilldock_agent::{ToolOutput, ToolSpec};

use super::{MAX_RESULT_BYTES, walk};
use crate::toolbox::tool_spec;
use crate::{Access, Permissions};

pub(crate) const NAME: &str = "list";
const MAX_ENTRIES: usize = 1000;

#[derive(Deserialize)]
pub(crate) struct Arguments {
    path: Option<PathBuf>,
}

pub(crate) fn spec(working_dir: &str) -> ToolSpec {
    let properties = json!({
        "path": { "type": "string", "description": format!("Default: the project folder, {working_dir}.") },
    });
    tool_spec(NAME, "List a folder. The name of a folder ends in /, and that of a link in @.", properties, &[])
}

pub(crate) fn call(permissions: &Permissions, Arguments { path }: Arguments) -> Result<ToolOutput, String> {
    let checked = permissions.locate(&path.unwrap_or_default(), Access::Read)?;
    let entries = checked.open_folder().and_then(|folder| walk::entries(permissions, &folder, &checked.real));
    let entries = entries.map_err(|error| checked.explain(&error))?;
    let mut text = if entries.is_empty() { "[The folder is empty.]".to_owned() } else { String::new() };
    for (listed, (name, kind)) in entries.iter().enumerate() {
        if listed == MAX_ENTRIES || text.len() > MAX_RESULT_BYTES {
            text.push_str(&format!("[And {} more.]", entries.len() - listed));
            break;
        }
        text.push_str(&name.to_string_lossy().replace('\n', "\\n"));
        text.push_str(match kind {
            kind if kind.is_dir() => "/\n",
            kind if kind.is_symlink() => "@\n",
            _ => "\n",
        });
    }
    Ok(ToolOutput::success(text))
}
