//! Checking a message's items, and putting them in the form in which they are stored.

use std::path::Path;

use base64::Engine;
use skilldock_base::sha256_hex;
use skilldock_protocol::limits::{MAX_INPUT_ITEMS, MAX_ITEM_NAME_CHARS};
use skilldock_protocol::{ApiError, ErrorCode, InputItem, Skill, TextInput};
use skilldock_skills::Library;

use super::SessionTask;
use super::attributes::why_unknown;
use crate::{Result, attachments, blocking, storage_error};

impl SessionTask {
    pub(super) async fn resolved_items(&self, items: Vec<InputItem>) -> Result<Vec<InputItem>> {
        if items.len() > MAX_INPUT_ITEMS || items.iter().any(|item| item.name().chars().count() > MAX_ITEM_NAME_CHARS) {
            let message = format!(
                "A message has at most {MAX_INPUT_ITEMS} items, with names of {MAX_ITEM_NAME_CHARS} characters."
            );
            return Err(ApiError::new(ErrorCode::TooLarge, message));
        }
        let (mut resolved, mut contents) = (Vec::new(), Vec::new());
        for item in items {
            let item = match item {
                InputItem::Skill { name, path } => self.resolved_skill(name, path)?,
                other => {
                    let (name, path, bytes) = self.bytes_of(other).await?;
                    let (media_type, bytes) = attachments::checked(&name, bytes)?;
                    let digest = Some(sha256_hex(&bytes));
                    contents.extend(digest.clone().zip(Some(bytes)));
                    match media_type {
                        attachments::TEXT => InputItem::File { name, text: None, path, digest },
                        _ => InputItem::Image { name, data: None, digest },
                    }
                }
            };
            if !resolved.contains(&item) {
                resolved.push(item);
            }
        }
        let contents: Vec<(&str, &[u8])> =
            contents.iter().map(|(digest, bytes)| (digest.as_str(), bytes.as_slice())).collect();
        self.sessions.store.save_contents(&self.record.id, &contents).await.map_err(storage_error)?;
        Ok(resolved)
    }

    /// An image's or file's name, its path if it came by one, and its content.
    async fn bytes_of(&self, item: InputItem) -> Result<(String, Option<String>, Vec<u8>)> {
        let named = |name: String, otherwise: &str| if name.trim().is_empty() { otherwise.to_owned() } else { name };
        match item {
            InputItem::Image { name, data: Some(data), .. } => {
                let encoded = data.split_once(";base64,").map_or(data.as_str(), |(_, encoded)| encoded).trim();
                let decoded = base64::prelude::BASE64_STANDARD.decode(encoded);
                let bytes =
                    decoded.map_err(|error| ApiError::invalid(format!("An image's data is not base64: {error}")))?;
                Ok((named(name, "image"), None, bytes))
            }
            InputItem::File { name, text: Some(text), .. } => Ok((named(name, "file"), None, text.into_bytes())),
            InputItem::File { name, path, digest: Some(digest), .. } => {
                Ok((named(name, "file"), path, self.sessions.open(&self.record.id).content(&digest).await?.1))
            }
            InputItem::Image { name, digest: Some(digest), .. } => {
                Ok((named(name, "image"), None, self.sessions.open(&self.record.id).content(&digest).await?.1))
            }
            InputItem::File { name, path: Some(path), .. } => {
                let (workspace, wanted) = (self.workspace(), path.clone());
                let read = blocking(move || skilldock_tools::read_mentioned_file(&workspace, &wanted)).await?;
                Ok((named(name, &path), Some(path), read.map_err(ApiError::invalid)?))
            }
            _ => Err(ApiError::invalid("An image needs `data` or `digest`, and a file `text`, `path` or `digest`.")),
        }
    }

    /// The skill that a message invokes by starting with `/name`. A panel's command comes first.
    pub(super) async fn slash_skill(&self, input: &TextInput) -> Option<InputItem> {
        let library = self.library.last_scan()?;
        let skill = library.resolve(slash_name(&input.text)?).filter(|skill| !skill.disable_user_invocation)?;
        let is_command = self.command_in(input, &self.record.attributes).await.is_some();
        (!is_command).then(|| InputItem::Skill { name: skill.id.clone(), path: Some(skill.skill_path.clone()) })
    }

    fn resolved_skill(&self, name: String, path: Option<String>) -> Result<InputItem> {
        if let Some(reason) = self.agent()?.skills_unavailable() {
            return Err(ApiError::new(ErrorCode::SkillsUnavailable, format!("Cannot use `{name}`. {reason}")));
        }
        let library = self.library.last_scan();
        let skill = library.as_ref().and_then(|library| find_skill(library, &name, path.as_deref()).cloned());
        let why = library.and_then(|library| why_unknown(&library, &name)).unwrap_or_default();
        match (skill, path) {
            (Some(skill), _) if skill.disable_user_invocation => Err(ApiError::invalid(format!(
                "`{name}` has user-invocable: false. Select it, and the model can use it."
            ))),
            (Some(skill), _) => Ok(InputItem::Skill { name: skill.id, path: Some(skill.skill_path) }),
            (None, Some(path)) => {
                Err(ApiError::new(ErrorCode::UnknownSkill, format!("Unknown skill: `{name}` at {path}.{why}")))
            }
            (None, None) => Err(ApiError::new(ErrorCode::UnknownSkill, format!("Unknown skill: `{name}`.{why}"))),
        }
    }
}

/// By `path` if there is one, which must be the file or folder of a skill on offer; else by id, key or name.
pub(super) fn find_skill<'a>(library: &'a Library, name: &str, path: Option<&str>) -> Option<&'a Skill> {
    let Some(path) = path.map(Path::new) else {
        return library.resolve(name);
    };
    let is_at = |file: &Path| file == path || file.parent() == Some(path);
    let mut copies =
        library.copies().filter(|(copy, _)| is_at(copy.skill.skill_path.as_ref()) || is_at(&copy.real_path));
    copies.find_map(|(copy, _)| library.find(&copy.skill.key))
}

pub(super) fn slash_name(text: &str) -> Option<&str> {
    let word = text.split_whitespace().next()?;
    word.strip_prefix('/').filter(|name| !name.is_empty() && name.len() <= MAX_ITEM_NAME_CHARS && !name.contains('/'))
}
