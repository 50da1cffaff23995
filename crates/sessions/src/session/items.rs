//! Checking a message's items, and putting them in the form in which they are stored.

use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use skilldock_agent_registry::Agent;
use skilldock_base::sha256_hex;
use skilldock_protocol::limits::{MAX_INPUT_ITEMS, MAX_ITEM_NAME_CHARS};
use skilldock_protocol::{ApiError, Digest, ErrorCode, InputItem, MentionKind, PathText, Skill, TextInput, mentions};
use skilldock_skills::Library;

use super::SessionTask;
use super::attributes::why_unknown;
use crate::{Result, attachments, blocking};

const MAX_LOOKED_UP_MENTIONS: usize = 100;

/// What an image or a file comes to.
enum Content {
    /// With its path, if it came by one.
    Bytes { name: String, path: Option<PathText>, bytes: Vec<u8> },
    /// It cannot go with a message, so the model is told where it is.
    OnDisk(InputItem),
}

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
                other => match self.content_of(other).await? {
                    Content::OnDisk(item) => item,
                    Content::Bytes { name, path, bytes } => match attachments::checked(&name, bytes) {
                        Ok((media_type, bytes)) => {
                            let digest = Digest::from(sha256_hex(&bytes));
                            contents.push((digest.clone(), bytes));
                            match media_type {
                                attachments::TEXT => InputItem::File { name, text: None, path, digest: Some(digest) },
                                _ => InputItem::Image { name, data: None, digest: Some(digest) },
                            }
                        }
                        Err(_) if path.is_some() => InputItem::File { name, text: None, path, digest: None },
                        Err(error) => return Err(error),
                    },
                },
            };
            if !resolved.contains(&item) {
                resolved.push(item);
            }
        }
        let contents: Vec<(&str, &[u8])> =
            contents.iter().map(|(digest, bytes)| (digest.as_str(), bytes.as_slice())).collect();
        self.sessions.store.save_contents(&self.record.id, &contents).await?;
        Ok(resolved)
    }

    async fn content_of(&self, item: InputItem) -> Result<Content> {
        let named = |name: String, otherwise: &str| if name.trim().is_empty() { otherwise.to_owned() } else { name };
        let (name, path, digest) = match item {
            InputItem::Image { name, data: Some(data), .. } => {
                let encoded = data.split_once(";base64,").map_or(data.as_str(), |(_, encoded)| encoded).trim();
                let decoded = base64::prelude::BASE64_STANDARD.decode(encoded);
                let bytes =
                    decoded.map_err(|error| ApiError::invalid(format!("An image's data is not base64: {error}")))?;
                return Ok(Content::Bytes { name: named(name, "image"), path: None, bytes });
            }
            InputItem::File { name, text: Some(text), .. } => {
                return Ok(Content::Bytes { name: named(name, "file"), path: None, bytes: text.into_bytes() });
            }
            InputItem::File { name, path, digest: Some(digest), .. } => (named(name, "file"), path, digest),
            InputItem::Image { name, digest: Some(digest), .. } => (named(name, "image"), None, digest),
            InputItem::File { name, path: Some(path), .. } => {
                let (workspace, wanted) = (self.workspace(), path.clone());
                let read = blocking(move || skilldock_tools::read_mentioned_file(&workspace, &wanted)).await?;
                let (name, path) = (named(name, &path), Some(path));
                return Ok(match read.map_err(ApiError::invalid)? {
                    Some(bytes) => Content::Bytes { name, path, bytes },
                    None => Content::OnDisk(InputItem::File { name, text: None, path, digest: None }),
                });
            }
            _ => {
                return Err(ApiError::invalid(
                    "An image needs `data` or `digest`, and a file `text`, `path` or `digest`.",
                ));
            }
        };
        match self.sessions.open(&self.record.id).content(&digest).await {
            Ok((_, bytes)) => Ok(Content::Bytes { name, path, bytes }),
            Err(_) if self.sessions.upload_file(&self.record.id, &digest).is_some_and(|file| file.exists()) => {
                Ok(Content::OnDisk(InputItem::File { name, text: None, path: None, digest: Some(digest) }))
            }
            Err(error) => Err(error),
        }
    }

    /// The files that a message names in full with `@`, and that are not among its items.
    pub(super) async fn mentioned_files(&self, input: &TextInput) -> Result<Vec<InputItem>> {
        let is_item = |wanted: &str| {
            let is_it = |item: &InputItem| matches!(item, InputItem::File { path: Some(path), .. } if path == wanted);
            input.items.iter().any(|item| item.name() == wanted || is_it(item))
        };
        let named = mentions(&input.text).into_iter().filter(|it| it.kind == MentionKind::File && !is_item(it.name));
        let paths: Vec<String> = named.map(|it| it.name.to_owned()).take(MAX_LOOKED_UP_MENTIONS).collect();
        let may_read = |agent: Arc<Agent>| agent.tool_policy().allows("read") && !agent.info().is_external;
        if paths.is_empty() || input.intent.is_some() || !self.agent().is_ok_and(may_read) {
            return Ok(Vec::new());
        }
        let workspace = self.workspace();
        let files = blocking(move || skilldock_tools::attachable_files(&workspace, paths)).await?.into_iter();
        Ok(files.take(MAX_INPUT_ITEMS.saturating_sub(input.items.len())).map(file_item).collect())
    }

    /// The skill that a message invokes by starting with `/name`.
    pub(super) fn slash_skill(&self, text: &str) -> Option<InputItem> {
        let library = self.library.last_scan()?;
        let name = slash_name(text)?;
        match library.resolve_reference(name) {
            Some(skill) if skill.disable_user_invocation => None,
            Some(skill) => {
                Some(InputItem::Skill { name: skill.id.clone(), path: Some(skill.skill_path.clone().into()) })
            }
            // So that the message is refused with the reason.
            None => why_unknown(&library, name).map(|_| InputItem::Skill { name: name.to_owned(), path: None }),
        }
    }

    fn resolved_skill(&self, name: String, path: Option<PathText>) -> Result<InputItem> {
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
            (Some(skill), _) => Ok(InputItem::Skill { name: skill.id, path: Some(skill.skill_path.into()) }),
            (None, Some(path)) => {
                Err(ApiError::new(ErrorCode::UnknownSkill, format!("Unknown skill: `{name}` at {path}.{why}")))
            }
            (None, None) => Err(ApiError::new(ErrorCode::UnknownSkill, format!("Unknown skill: `{name}`.{why}"))),
        }
    }
}

/// The item for a file that is yet to be read.
pub(crate) fn file_item(path: String) -> InputItem {
    InputItem::File { name: String::new(), text: None, path: Some(path.into()), digest: None }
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
