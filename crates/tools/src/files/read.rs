use std::io::{self, ErrorKind, Read};
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;
use skilldock_agent::{ToolOutput, ToolSpec};
use skilldock_base::text::decode;
use skilldock_protocol::image_media_type;
use skilldock_protocol::limits::MAX_IMAGE_BYTES;

use super::change::MAX_FILE_BYTES;
use super::lines::Lines;
use super::seen::seen_file;
use super::{MAX_RESULT_BYTES, near_matches};
use crate::toolbox::tool_spec;
use crate::{Access, CheckedPath, Permissions, ReachableSkills};

pub(crate) const NAME: &str = "read";
const DEFAULT_LINES: usize = 2000;

#[derive(Deserialize)]
pub(crate) struct Arguments {
    path: PathBuf,
    offset: Option<usize>,
    limit: Option<usize>,
}

pub(crate) fn spec(working_dir: &str) -> ToolSpec {
    let description =
        format!("Read a text file or look at an image in the project folder, {working_dir}, or in a skill's folder.");
    let properties = json!({
        "path": { "type": "string", "description": "Absolute, or from the project folder." },
        "offset": { "type": "integer", "description": "The first line to read, from 1." },
        "limit": { "type": "integer", "description": format!("How many lines. Default {DEFAULT_LINES}.") },
    });
    tool_spec(NAME, &description, properties, &["path"])
}

/// A read whose path has passed the check. A secret file still needs the person's consent.
pub(crate) struct PlannedRead {
    pub checked: CheckedPath,
    first: usize,
    limit: usize,
}

pub(crate) fn plan(
    permissions: &Permissions,
    Arguments { path, offset, limit }: Arguments,
) -> Result<PlannedRead, String> {
    let checked = permissions.locate(&path, Access::Read)?;
    match checked.open_file() {
        Err(error) if error.kind() == ErrorKind::NotFound => Err(near_matches::missing(permissions, &checked)),
        Err(error) => Err(checked.explain(&error)),
        Ok(_) => {
            let limit = limit.filter(|limit| *limit > 0).unwrap_or(DEFAULT_LINES);
            Ok(PlannedRead { checked, first: offset.unwrap_or(1).max(1), limit })
        }
    }
}

impl PlannedRead {
    pub fn run(self, skills: &ReachableSkills) -> Result<ToolOutput, String> {
        let Self { checked, first, limit } = self;
        // First, so that a change in between makes the digest stale, and never the page.
        let mut whole = Vec::new();
        let read = checked
            .open_file()
            .and_then(|file| file.take(MAX_FILE_BYTES.max(MAX_IMAGE_BYTES + 1) as u64).read_to_end(&mut whole));
        if read.is_ok() && image_media_type(&whole).is_some() {
            return match whole.len() {
                ..=MAX_IMAGE_BYTES => {
                    let text = format!("`{}` is an image.", checked.shown);
                    Ok(ToolOutput { images: vec![whole], ..ToolOutput::success(text) })
                }
                _ => Err(format!(
                    "`{}` is an image of over {} MB. Make a smaller copy.",
                    checked.shown,
                    MAX_IMAGE_BYTES >> 20
                )),
            };
        }
        let text = read.and_then(|_| page(&checked, first, limit)).map_err(|error| checked.explain(&error))?;
        let seen = Some(seen_file(&checked.real, &decode(&whole).text));
        Ok(ToolOutput { seen, skill_read: skills.holding(&checked.real), ..ToolOutput::success(text) })
    }
}

fn page(checked: &CheckedPath, first: usize, limit: usize) -> io::Result<String> {
    let mut lines = Lines::new(checked.open_file()?)?;
    let (mut text, mut number) = (String::new(), 0);
    while let Some(line) = lines.next_line()? {
        number += 1;
        if number < first {
            continue;
        }
        if number - first == limit || (number > first && text.len() + line.len() > MAX_RESULT_BYTES) {
            return Ok(format!("{text}[These are lines {first} to {}. Read on with offset {number}.]", number - 1));
        }
        text.push_str(&line[..line.floor_char_boundary(MAX_RESULT_BYTES)]);
        text.push_str(if line.len() > MAX_RESULT_BYTES { " [The rest of this line is left out.]\n" } else { "\n" });
    }
    match number {
        0 => Ok("[The file is empty.]".to_owned()),
        _ if number < first => Err(io::Error::other(format!("offset {first} is past its last line, {number}"))),
        _ => Ok(text),
    }
}
