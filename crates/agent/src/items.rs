//! A person's message with its skills, files and images, as a model gets it.

use std::collections::HashMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use skilldock_protocol::{InputItem, TextInput, image_media_type};

use crate::markup::{attribute, block};
use crate::{Image, UserContent};

/// The content of a chat's files and images, by digest.
#[derive(Default)]
pub struct Attachments {
    texts: HashMap<String, String>,
    images: HashMap<String, Image>,
}

impl Attachments {
    pub fn new(contents: HashMap<String, Vec<u8>>) -> Self {
        let mut attachments = Self::default();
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
            paragraphs.push(match item {
                InputItem::Skill { .. } => format!("[The skill \"{name}\" was invoked for this message.]"),
                InputItem::File { path, .. } => match self.texts.get(digest) {
                    Some(text) => block("file", path.as_deref().unwrap_or(item.name()), text),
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
        }
        if paragraphs.is_empty() || !input.text.trim().is_empty() {
            paragraphs.push(input.text.clone());
        }
        UserContent { text: paragraphs.join("\n\n"), images }
    }
}
