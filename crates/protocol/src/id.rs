//! Ids and paths that check their own length as they are read, so that no request can carry a longer one.
//!
//! A request's fields have these types, and so do some stored records: messages, jobs and evals. The limits must
//! therefore never be lowered, or such a record might not open. What is found on disk keeps plain strings.

use std::borrow::Borrow;
use std::ffi::OsStr;
use std::fmt;
use std::ops::Deref;
use std::path::Path;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use crate::limits::{MAX_ID_BYTES, MAX_PATH_BYTES};

/// In the message for a value that is too long. serde passes on nothing of an error but its text.
pub(crate) const TOO_LONG: &str = "may have at most";

fn read_at_most<'de, D: Deserializer<'de>>(reader: D, what: &str, limit: usize) -> Result<String, D::Error> {
    let text = String::deserialize(reader)?;
    if text.len() > limit {
        return Err(Error::custom(format_args!("{what} {TOO_LONG} {limit} bytes")));
    }
    Ok(text)
}

/// Declares each type as `Name("what a message calls it", limit);`.
macro_rules! bounded_strings {
    ($($(#[$doc:meta])* $name:ident($what:literal, $limit:expr);)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        #[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
        #[serde(transparent)]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
                read_at_most(reader, $what, $limit).map(Self)
            }
        }

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl Borrow<str> for $name {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(formatter)
            }
        }

        impl From<String> for $name {
            fn from(text: String) -> Self {
                Self(text)
            }
        }

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self(text.to_owned())
            }
        }

        impl From<$name> for String {
            fn from(id: $name) -> Self {
                id.0
            }
        }

        impl PartialEq<str> for $name {
            fn eq(&self, other: &str) -> bool {
                self.0 == other
            }
        }

        impl PartialEq<&str> for $name {
            fn eq(&self, other: &&str) -> bool {
                self.0 == *other
            }
        }

        impl PartialEq<String> for $name {
            fn eq(&self, other: &String) -> bool {
                self.0 == *other
            }
        }

        impl PartialEq<$name> for String {
            fn eq(&self, other: &$name) -> bool {
                *self == other.0
            }
        }
    )*};
}

bounded_strings! {
    /// The id of a session.
    SessionId("a session's id", MAX_ID_BYTES);
    /// The id of an agent.
    AgentId("an agent's id", MAX_ID_BYTES);
    /// A skill's id, or the key that names one copy of it.
    SkillId("a skill's id", MAX_ID_BYTES);
    /// The id of a panel.
    PanelId("a panel's id", MAX_ID_BYTES);
    /// The SHA-256 by which something is stored.
    Digest("a digest", MAX_ID_BYTES);
    /// What names a preview that the server holds for a while.
    Ticket("a ticket", MAX_ID_BYTES);
    /// Any other id or name, such as that of a model, a preset or a tool call.
    Name("a name or an id", MAX_ID_BYTES);
    /// A path as it was written.
    PathText("a path", MAX_PATH_BYTES);
}

impl AsRef<OsStr> for PathText {
    fn as_ref(&self) -> &OsStr {
        self.0.as_ref()
    }
}

impl AsRef<Path> for PathText {
    fn as_ref(&self) -> &Path {
        self.0.as_ref()
    }
}

/// Converts each item of a list, such as from strings to ids.
pub fn all_into<T, U: From<T>>(items: impl IntoIterator<Item = T>) -> Vec<U> {
    items.into_iter().map(U::from).collect()
}
