//! A person's message with its skills, files and images, as a model gets it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use skilldock_protocol::{InputItem, TextInput, image_media_type};

use crate::markup::{attribute, block, escape_line};
use crate::{Image, UserContent};

const MAX_NAME_BYTES: usize = 200;
const DIGEST_CHARS: usize = 12;

/// The content of a chat's files and images, by digest.
#[derive(Default)]
pub struct Attachments {
    texts: HashMap<String, String>,
    images: HashMap<String, Image>,
    /// Where they are for a model that has tools.
    pub(crate) folder: Option<PathBuf>,
}

/// Where an attachment lies within `folder`. Its name is kept, since programs go by the extension.
pub fn attachment_path(folder: &Path, digest: &str, name: &str) -> PathBuf {
    let is_plain = |letter: char| letter.is_alphanumeric() || "._-+".contains(letter);
    let name = name.rsplit(['/', '\\']).next().unwrap_or_default().replace(|letter| !is_plain(letter), "_");
    let name =
        name[name.ceil_char_boundary(name.len().saturating_sub(MAX_NAME_BYTES))..].trim_start_matches(['.', '-']);
    folder.join(digest.get(..DIGEST_CHARS).unwrap_or(digest)).join(if name.is_empty() { "file" } else { name })
}

impl Attachments {
    pub fn new(contents: HashMap<String, Vec<u8>>, folder: Option<PathBuf>) -> Self {
        let mut attachments = Self { folder, ..Self::default() };
        contents.into_iter().for_each(|(digest, bytes)| attachments.add(digest, bytes));
        attachments
    }

    pub(crate) fn add(&mut self, digest: String, bytes: Vec<u8>) {
        if let Some(media_type) = image_media_type(&bytes) {
            self.images.insert(digest.clone(), Image { media_type, base64: BASE64_STANDARD.encode(&bytes).into() });
        }
        if let Ok(text) = String::from_utf8(bytes) {
            self.texts.insert(digest, text);
        }
    }

    pub(crate) fn image(&self, digest: &str) -> Option<Image> {
        self.images.get(digest).cloned()
    }

    /// The person's own words come last, after all that they may refer to.
    pub fn content_of(&self, input: &TextInput, with_images: bool) -> UserContent {
        let (mut paragraphs, mut images) = (Vec::new(), Vec::new());
        for item in &input.items {
            let (name, digest) = (attribute(item.name()), item.digest().unwrap_or_default());
            let place = match item {
                InputItem::File { path: Some(path), .. } => Some(PathBuf::from(path)).filter(|_| digest.is_empty()),
                _ if digest.is_empty() => None,
                _ => self.folder.as_ref().map(|folder| attachment_path(folder, digest, item.name())),
            };
            let place = place.map(|path| escape_line(&format!("[The file \"{name}\" is saved at {}]", path.display())));
            paragraphs.push(match item {
                InputItem::Skill { .. } => format!("[The skill \"{name}\" was invoked for this message.]"),
                InputItem::File { path, .. } => match self.texts.get(digest) {
                    Some(text) => block("file", path.as_deref().unwrap_or(item.name()), text),
                    None if place.is_some() => format!("[The file \"{name}\" is attached. Use your tools on it.]"),
                    None => format!("[The file \"{name}\" was attached, but cannot be shown to you.]"),
                },
                InputItem::Image { .. } => match self.images.get(digest).filter(|_| with_images) {
                    Some(image) => {
                        images.push(image.clone());
                        format!("[The image \"{name}\" is attached.]")
                    }
                    None => format!("[The image \"{name}\" was attached, but cannot be shown to you.]"),
                },
            });
            paragraphs.extend(place);
        }
        if paragraphs.is_empty() || !input.text.trim().is_empty() {
            paragraphs.push(input.text.clone());
        }
        UserContent { text: paragraphs.join("\n\n"), images }
    }
}
