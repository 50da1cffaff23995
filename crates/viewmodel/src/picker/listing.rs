//! The flat list of rows that the dropdown scrolls through.

use std::collections::HashSet;
use std::sync::Arc;

use skilldock_protocol::{AttributesPatch, Skill};

use super::selection::removal;
use super::{Checked, Picker, Search, Selection};

/// What the person has hidden, besides by searching.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Filter {
    pub folded: HashSet<String>,
    pub selected_only: bool,
}

/// The listed skills of one folder.
#[derive(Debug, Clone, PartialEq)]
pub struct Group {
    /// Empty for skills that lie directly in a root.
    pub folder: String,
    pub folded: bool,
    pub selected: usize,
    members: Vec<usize>,
}

impl Group {
    pub fn count(&self) -> usize {
        self.members.len()
    }

    pub fn checked(&self) -> Checked {
        match self.selected {
            0 => Checked::None,
            selected if selected == self.count() => Checked::All,
            _ => Checked::Some,
        }
    }
}

/// A row of the dropdown's list.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Row<'a> {
    /// A selected id or key that the catalogue no longer offers.
    Missing(&'a str),
    Group(&'a Group),
    /// A `shadowed` copy has lost to another with its id, and is listed only while it is selected.
    Skill {
        skill: &'a Skill,
        group: &'a Group,
        shadowed: bool,
    },
}

/// Names a row across changes to the list.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum RowId {
    Missing(String),
    Group(String),
    Skill(String),
}

impl Row<'_> {
    pub fn id(&self) -> RowId {
        match self {
            Row::Missing(entry) => RowId::Missing((*entry).to_owned()),
            Row::Group(group) => RowId::Group(group.folder.clone()),
            Row::Skill { skill, .. } => RowId::Skill(skill.key.clone()),
        }
    }

    fn has_id(&self, id: &RowId) -> bool {
        match (self, id) {
            (Row::Missing(entry), RowId::Missing(wanted)) => entry == wanted,
            (Row::Group(group), RowId::Group(wanted)) => group.folder == *wanted,
            (Row::Skill { skill, .. }, RowId::Skill(wanted)) => skill.key == *wanted,
            _ => false,
        }
    }
}

enum Slot {
    Missing(String),
    Group(usize),
    Skill { number: usize, group: usize },
}

/// The rows of the list: vanished selections, then each group and its skills. In a search, the best group leads.
pub struct Listing {
    picker: Arc<Picker>,
    groups: Vec<Group>,
    slots: Vec<Slot>,
    /// The positions of the groups' rows, in order.
    group_rows: Vec<usize>,
}

impl Listing {
    /// Lists what a search found. `search` and `selection` must come from `picker`.
    pub fn new(picker: Arc<Picker>, search: &Search, selection: &Selection, filter: &Filter) -> Self {
        let mut groups: Vec<Group> = Vec::new();
        let mut group_of_folder = vec![None; picker.folders.len()];
        for &number in &search.hits {
            let selected = selection.flags[number];
            if !selected && (filter.selected_only || picker.is_hidden[number]) {
                continue;
            }
            let folder = picker.folder_of[number];
            let group = *group_of_folder[folder].get_or_insert_with(|| {
                let folder = picker.folders[folder].clone();
                groups.push(Group {
                    folded: filter.folded.contains(&folder),
                    folder,
                    selected: 0,
                    members: Vec::new(),
                });
                groups.len() - 1
            });
            groups[group].members.push(number);
            groups[group].selected += usize::from(selected);
        }

        let (mut slots, mut group_rows) = (Vec::new(), Vec::new());
        let mut order: Vec<usize> = (0..groups.len()).collect();
        if search.is_blank() {
            slots.extend(selection.missing().iter().cloned().map(Slot::Missing));
            order = group_of_folder.into_iter().flatten().collect();
        }
        for group in order {
            group_rows.push(slots.len());
            slots.push(Slot::Group(group));
            if !groups[group].folded {
                slots.extend(groups[group].members.iter().map(|&number| Slot::Skill { number, group }));
            }
        }
        Self { picker, groups, slots, group_rows }
    }

    pub fn row_count(&self) -> usize {
        self.slots.len()
    }

    /// How many skills are listed, those in folded groups too.
    pub fn skill_count(&self) -> usize {
        self.groups.iter().map(Group::count).sum()
    }

    pub fn row(&self, position: usize) -> Option<Row<'_>> {
        Some(match *self.slots.get(position)? {
            Slot::Missing(ref entry) => Row::Missing(entry),
            Slot::Group(group) => Row::Group(&self.groups[group]),
            Slot::Skill { number, group } => Row::Skill {
                skill: self.picker.skill(number),
                group: &self.groups[group],
                shadowed: self.picker.is_shadowed(number),
            },
        })
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        (0..self.slots.len()).filter_map(|position| self.row(position))
    }

    /// How many rows before this one are groups, if it is one, or else are not.
    pub fn ordinal(&self, position: usize) -> usize {
        self.group_rows.binary_search(&position).unwrap_or_else(|groups_before| position - groups_before)
    }

    /// The top of each row, then the bottom of the last.
    pub fn edges(&self, group_height: i32, skill_height: i32) -> Vec<i32> {
        let bottoms = self.slots.iter().scan(0, |bottom, slot| {
            *bottom += if matches!(slot, Slot::Group(_)) { group_height } else { skill_height };
            Some(*bottom)
        });
        std::iter::once(0).chain(bottoms).collect()
    }

    pub fn position(&self, id: &RowId) -> Option<usize> {
        self.rows().position(|row| row.has_id(id))
    }

    /// What ticking a row's checkbox does. A group's acts on its listed skills alone.
    pub fn toggle(&self, row: Row, selection: &Selection) -> AttributesPatch {
        match row {
            Row::Missing(entry) => removal(vec![entry.to_owned()]),
            Row::Group(group) => {
                selection.toggle(&group.members.iter().map(|&number| self.picker.skill(number)).collect::<Vec<_>>())
            }
            Row::Skill { skill, .. } => selection.toggle(&[skill]),
        }
    }
}
