//! The skills dropdown without its view: search, groups, rows and the selection.

mod index;
mod listing;
mod places;
mod search;
mod selection;
pub(crate) mod term;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use skilldock_protocol::{Catalog, Skill, copy_of};

pub use listing::{Filter, Group, Listing, Row, RowId};
pub use search::{Marked, Marks, Search, ranked};
pub use selection::{Checked, Selection, reference_tokens};

/// An index of one catalogue.
///
/// A skill is known here by its number: the catalogue's skills come first, then the shadowed copies.
pub struct Picker {
    catalog: Arc<Catalog>,
    /// Ids, and keys without their providers.
    numbers: HashMap<String, usize>,
    /// In alphabetical order, so that the top level, which is empty, comes first.
    folders: Vec<String>,
    folder_of: Vec<usize>,
    /// Whether a skill is disabled or shadowed, and so listed only while it is selected.
    is_hidden: Vec<bool>,
    /// Filled later, so that opening the dropdown does not wait for it.
    index: Mutex<index::Index>,
}

impl Picker {
    pub fn new(catalog: Arc<Catalog>) -> Self {
        let mut numbers = HashMap::new();
        let mut members: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (number, skill) in catalog.skills.iter().chain(&catalog.shadowed).enumerate() {
            let folder = skill.relative_path.rsplit_once('/').map_or("", |(folder, _)| folder);
            let folder = skill.source.as_deref().unwrap_or(folder);
            members.entry(folder).or_default().push(number);
            if !skill.disabled {
                numbers.insert(copy_of(&skill.key).unwrap_or(&skill.key).to_owned(), number);
                if number < catalog.skills.len() {
                    numbers.entry(skill.id.clone()).or_insert(number);
                }
            }
        }
        let mut folder_of = vec![0; catalog.skills.len() + catalog.shadowed.len()];
        for (folder, skills) in members.values().enumerate() {
            skills.iter().for_each(|&number| folder_of[number] = folder);
        }
        let folders = members.into_keys().map(str::to_owned).collect();
        let is_hidden =
            catalog.skills.iter().map(|skill| skill.disabled).chain(catalog.shadowed.iter().map(|_| true)).collect();
        Self { catalog, numbers, folders, folder_of, is_hidden, index: Mutex::default() }
    }

    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    fn skills(&self) -> impl Iterator<Item = &Skill> {
        self.catalog.skills.iter().chain(&self.catalog.shadowed)
    }

    fn len(&self) -> usize {
        self.folder_of.len()
    }

    fn skill(&self, number: usize) -> &Skill {
        let winners = &self.catalog.skills;
        winners.get(number).unwrap_or_else(|| &self.catalog.shadowed[number - winners.len()])
    }

    fn is_shadowed(&self, number: usize) -> bool {
        number >= self.catalog.skills.len()
    }
}

/// What a row calls a skill.
pub fn display_name(skill: &Skill) -> &str {
    if skill.name.trim().is_empty() { &skill.id } else { &skill.name }
}
