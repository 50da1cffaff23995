use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;
use skilldock_agent::ToolSpec;

use super::change::{Change, check_size, with_line_ends_of};
use super::{SeenFiles, near_matches};
use crate::Permissions;
use crate::toolbox::tool_spec;

pub(crate) const NAME: &str = "edit";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Arguments {
    path: PathBuf,
    // Models that were trained on other tools slip into their names.
    #[serde(alias = "old_text", alias = "old_string")]
    old_text: String,
    #[serde(alias = "new_text", alias = "new_string")]
    new_text: String,
    #[serde(alias = "replace_all")]
    replace_all: Option<bool>,
}

pub(crate) fn spec(working_dir: &str) -> ToolSpec {
    let description = format!("Replace exact text in a file in the project folder, {working_dir}.");
    let properties = json!({
        "path": { "type": "string" },
        "oldText": { "type": "string", "description": "It must occur once, unless replaceAll is set." },
        "newText": { "type": "string" },
        "replaceAll": { "type": "boolean" },
    });
    tool_spec(NAME, &description, properties, &["path", "oldText", "newText"])
}

pub(crate) fn plan(permissions: &Permissions, seen: &SeenFiles, arguments: Arguments) -> Result<Change, String> {
    Change::plan(permissions, seen, &arguments.path, |checked, existing| {
        let missing = || format!("{} To create it, use write.", near_matches::missing(permissions, checked));
        edited(existing.ok_or_else(missing)?.text, &arguments)
    })
}

/// Matches whatever the line ends, and leaves every byte outside the matches as it was.
fn edited(text: &str, arguments: &Arguments) -> Result<String, String> {
    let (path, old) = (arguments.path.display(), arguments.old_text.replace("\r\n", "\n"));
    if old.is_empty() {
        return Err("oldText is empty. Give the text to replace.".to_owned());
    }
    let plain = text.replace("\r\n", "\n");
    let starts: Vec<usize> = plain.match_indices(&old).map(|(start, _)| start).collect();
    let Some(&first) = starts.first() else {
        return Err(format!("oldText is not in `{path}`. Read the file, and copy the text with its spaces."));
    };
    if arguments.replace_all != Some(true) && plain.rfind(&old) != Some(first) {
        return Err(format!("oldText occurs more than once in `{path}`. Add lines around it, or set replaceAll."));
    }
    let new = with_line_ends_of(text, &arguments.new_text);
    check_size(new.len().saturating_mul(starts.len()))?;

    let dropped_returns: Vec<usize> = text.match_indices("\r\n").enumerate().map(|(n, (at, _))| at - n).collect();
    let in_text = |offset: usize| offset + dropped_returns.partition_point(|&at| at < offset);
    let (mut result, mut copied) = (String::new(), 0);
    for start in starts {
        result.push_str(&text[copied..in_text(start)]);
        result.push_str(&new);
        copied = in_text(start + old.len());
    }
    result.push_str(&text[copied..]);
    Ok(result)
}
