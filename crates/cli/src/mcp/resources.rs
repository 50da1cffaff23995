//! Each skill's SKILL.md and bundled files, as resources.

use std::iter;

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::ErrorData;
use rmcp::model::{ListResourcesResult, ReadResourceResult, Resource, ResourceContents, SKILL_MD};
use skilldock_skills::read_bundled_bytes;

use super::entry_file;
use super::listing::shortened;
use super::served::{ServedSkill, ServedSkills};

const PAGE_RESOURCES: usize = 500;
const DESCRIPTION_CHARS: usize = 300;
const MARKDOWN: &str = "text/markdown";

/// The cursor is `SKILL:FILE`, the two positions at which a page starts.
pub fn list(all_served: &ServedSkills, cursor: Option<&str>) -> Result<ListResourcesResult, ErrorData> {
    let positions = |(skill, file): (&str, &str)| Some((skill.parse::<usize>().ok()?, file.parse::<usize>().ok()?));
    let start = cursor.unwrap_or("0:0").split_once(':').and_then(positions).ok_or_else(bad_cursor)?;
    let mut page = ListResourcesResult::default();
    for (skill_index, served) in all_served.skills.iter().enumerate().skip(start.0) {
        let files = iter::once(SKILL_MD.to_owned()).chain(all_served.bundled(served));
        for (file_index, file) in files.enumerate().filter(|(index, _)| (skill_index, *index) >= start) {
            if page.resources.len() == PAGE_RESOURCES {
                page.next_cursor = Some(format!("{skill_index}:{file_index}"));
                return Ok(page);
            }
            page.resources.push(describe(served, &file));
        }
    }
    Ok(page)
}

pub fn read(all_served: &ServedSkills, uri: &str) -> Result<ReadResourceResult, ErrorData> {
    let (served, file) = all_served
        .locate(uri)
        .filter(|(served, file)| file == SKILL_MD || all_served.is_bundled(served, file))
        .ok_or_else(|| ErrorData::resource_not_found(format!("No file is served at {uri}."), None))?;
    let bytes = match file.as_str() {
        SKILL_MD => entry_file::read(served).map(|entry| entry.text.into_bytes()),
        _ => read_bundled_bytes(served.folder(), &file),
    };
    let bytes = bytes.map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
    let guess = mime_guess::from_path(&file).first_raw();
    // Either form gives back the exact bytes, which the extension's digests are of.
    let contents = match std::str::from_utf8(&bytes) {
        Ok(text) if !text.contains('\0') => {
            let is_text =
                |guess: &&str| guess.starts_with("text/") || guess.ends_with("json") || guess.ends_with("xml");
            ResourceContents::text(text, uri).with_mime_type(guess.filter(is_text).unwrap_or("text/plain"))
        }
        _ => ResourceContents::blob(BASE64_STANDARD.encode(&bytes), uri)
            .with_mime_type(guess.unwrap_or("application/octet-stream")),
    };
    Ok(ReadResourceResult::new(vec![contents]))
}

pub fn bad_cursor() -> ErrorData {
    ErrorData::invalid_params("The cursor is not one that this server gave.", None)
}

fn describe(served: &ServedSkill, file: &str) -> Resource {
    let resource = Resource::new(served.uri(file), format!("{}/{file}", served.name));
    match file {
        SKILL_MD => resource
            .with_description(shortened(&served.copy.skill.description, DESCRIPTION_CHARS))
            .with_mime_type(MARKDOWN),
        _ => resource,
    }
}
