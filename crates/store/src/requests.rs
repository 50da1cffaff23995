//! Requests to a model, stored so that each costs only what it adds to the one before.
//!
//! Every request repeats the chat so far. Even a list of digests for each would grow with the square of the chat, so
//! a list is a chain: each link names its element and the link before it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use skilldock_base::sha256_hex;
use sqlx::SqliteConnection;

use crate::contents::save_content;
use crate::request_images::{Images, image_places, put_image, without_images};
use crate::{Result, Store};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Field {
    Value(String),
    /// The first element stands apart: it is often the system prompt, which may change while the rest does not.
    List {
        first: String,
        rest: Option<String>,
    },
}

#[derive(Serialize, Deserialize)]
struct Link {
    previous: Option<String>,
    element: String,
}

struct Piece {
    digest: String,
    json: Vec<u8>,
}

impl Piece {
    fn of(value: &impl Serialize) -> Result<Self> {
        let json = serde_json::to_vec(value)?;
        Ok(Self { digest: sha256_hex(&json), json })
    }

    async fn save_content(&self, connection: &mut SqliteConnection, session_id: &str) -> Result<bool> {
        save_content(connection, session_id, &self.digest, &self.json).await
    }
}

impl Store {
    /// Gives the digest by which `request` finds it again.
    pub async fn save_request(&self, session_id: &str, body: &Map<String, Value>) -> Result<String> {
        let (mut fields, mut pieces, mut chains) = (BTreeMap::new(), Vec::new(), Vec::new());
        let mut images = Images::new();
        for (name, value) in body {
            let value = &without_images(value, &mut images);
            let list = value.as_array().and_then(|list| list.split_first());
            let piece = Piece::of(list.map_or(value, |(first, _)| first))?;
            let field = match list {
                Some((_, rest)) => {
                    let chain = chain_of(rest)?;
                    let rest = chain.last().map(|(link, _)| link.digest.clone());
                    chains.push(chain);
                    Field::List { first: piece.digest.clone(), rest }
                }
                None => Field::Value(piece.digest.clone()),
            };
            fields.insert(name, field);
            pieces.push(piece);
        }
        let whole = Piece::of(&fields)?;

        let mut transaction = self.writer.begin().await?;
        for (digest, bytes) in &images {
            save_content(&mut transaction, session_id, digest, bytes).await?;
        }
        for piece in pieces.iter().chain([&whole]) {
            piece.save_content(&mut transaction, session_id).await?;
        }
        for chain in &chains {
            for (link, element) in chain.iter().rev() {
                // A link that the session has came with all that lies before it.
                if !link.save_content(&mut transaction, session_id).await? {
                    break;
                }
                element.save_content(&mut transaction, session_id).await?;
            }
        }
        transaction.commit().await?;
        Ok(whole.digest)
    }

    pub async fn request(&self, session_id: &str, digest: &str) -> Result<Option<Value>> {
        let whole = self.content(session_id, digest).await?;
        let Some(fields) = whole.and_then(|json| serde_json::from_slice::<BTreeMap<String, Field>>(&json).ok()) else {
            return Ok(None);
        };
        let mut body = Map::new();
        for (name, field) in fields {
            let value = match field {
                Field::Value(digest) => self.piece(session_id, &digest).await?,
                Field::List { first, mut rest } => {
                    let mut elements = Vec::new();
                    while let Some(digest) = rest {
                        let link: Link = self.piece(session_id, &digest).await?;
                        elements.push(self.piece(session_id, &link.element).await?);
                        rest = link.previous;
                    }
                    elements.push(self.piece(session_id, &first).await?);
                    elements.reverse();
                    Value::Array(elements)
                }
            };
            body.insert(name, value);
        }
        let mut body = Value::Object(body);
        for (digest, place) in image_places(&mut body) {
            self.content(session_id, &digest).await?.into_iter().for_each(|bytes| put_image(place, &bytes));
        }
        Ok(Some(body))
    }

    async fn piece<T: serde::de::DeserializeOwned>(&self, session_id: &str, digest: &str) -> Result<T> {
        let json = self.content(session_id, digest).await?.ok_or(sqlx::Error::RowNotFound)?;
        Ok(serde_json::from_slice(&json)?)
    }
}

/// Each element's link, and the element.
fn chain_of(elements: &[Value]) -> Result<Vec<(Piece, Piece)>> {
    let mut chain: Vec<(Piece, Piece)> = Vec::with_capacity(elements.len());
    for element in elements {
        let element = Piece::of(element)?;
        let previous = chain.last().map(|(link, _)| link.digest.clone());
        chain.push((Piece::of(&Link { previous, element: element.digest.clone() })?, element));
    }
    Ok(chain)
}
