//! A skill's files as a plan found them, for a person to read before installing.

use std::sync::Arc;

use super::contents::Contents;
use super::error::Refusal;
use super::facts::facts_about;
use super::update::{Version, version};

/// Two are equal when they have the same files, links and run bits.
#[derive(Debug, Clone)]
pub struct Inventory(pub(super) Arc<Contents>);

impl Inventory {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.entries.keys().map(String::as_str)
    }

    /// What a reader could easily miss, a sentence each.
    pub fn facts(&self) -> Vec<String> {
        let of_file = |name| Some(facts_about(name, &self.read(name)?.ok()?.text()?, ""));
        self.names().filter_map(of_file).flatten().collect()
    }

    /// Fails if the file has changed since. None for a name that is not listed.
    pub fn read(&self, name: &str) -> Option<Result<Version, Refusal>> {
        self.0.entries.get(name).map(|entry| version(&self.0.path_of(name), name, &entry.into()))
    }
}

impl PartialEq for Inventory {
    fn eq(&self, other: &Self) -> bool {
        self.0.is_same_as(&other.0)
    }
}
