//! The images in a stored request. Each is only named there, since the session has it already.

use std::collections::HashMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use skilldock_base::sha256_hex;
use skilldock_protocol::image_media_type;

/// The one key of the object that stands for an image. Its value is what came before the base64, and the digest.
const MARK: &str = "\0image";
const MIN_BASE64_BYTES: usize = 256;

/// By digest.
pub(crate) type Images = HashMap<String, Vec<u8>>;

/// A copy of `value` whose images have gone into `images`.
pub(crate) fn without_images(value: &Value, images: &mut Images) -> Value {
    match value {
        Value::String(text) if text.len() >= MIN_BASE64_BYTES => {
            let (start, encoded) =
                text.split_at(text.find(',').filter(|_| text.starts_with("data:")).map_or(0, |at| at + 1));
            let Some(bytes) = BASE64_STANDARD.decode(encoded).ok().filter(|it| image_media_type(it).is_some()) else {
                return value.clone();
            };
            let digest = sha256_hex(&bytes);
            images.insert(digest.clone(), bytes);
            json!({ MARK: [start, digest] })
        }
        Value::Array(items) => items.iter().map(|item| without_images(item, images)).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(key, field)| (key.clone(), without_images(field, images))).collect()
        }
        _ => value.clone(),
    }
}

/// Each place where an image was, with its digest.
pub(crate) fn image_places(value: &mut Value) -> Vec<(String, &mut Value)> {
    if let Some(digest) = value.get(MARK).and_then(|mark| mark[1].as_str()) {
        return vec![(digest.to_owned(), value)];
    }
    match value {
        Value::Array(items) => items.iter_mut().flat_map(image_places).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(image_places).collect(),
        _ => Vec::new(),
    }
}

pub(crate) fn put_image(place: &mut Value, bytes: &[u8]) {
    *place = format!("{}{}", place[MARK][0].as_str().unwrap_or_default(), BASE64_STANDARD.encode(bytes)).into();
}
