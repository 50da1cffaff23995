//! What a library offers through its own filter: one skill an id, and the other copies by key.

use std::sync::OnceLock;

use skilldock_protocol::{Skill, copy_of};

use crate::copy::SkillCopy;
use crate::filter::Filter;
use crate::resolve::{one_path_a_file, winners};

#[derive(Debug)]
pub(crate) struct SkillIndex {
    /// Both are indexes of copies, in order.
    pub by_id: Vec<usize>,
    pub by_key_alone: Vec<usize>,
    /// For each copy, the one that its key gives: itself, or another path to its file.
    pub meaning: Vec<Option<usize>>,
    /// Sorted on first use, which a listing never comes to.
    sorted_ids: OnceLock<Vec<usize>>,
    sorted_keys: OnceLock<Vec<usize>>,
}

impl SkillIndex {
    pub fn new(copies: &[SkillCopy], filter: &Filter) -> Self {
        let selection = filter.apply(copies);
        // An id belongs to the earliest include that has it.
        let mut by_id: Vec<usize> = selection.by_include.iter().flat_map(|added| winners(copies, added)).collect();
        by_id.sort_by_key(|&index| (copies[index].id_number, copies[index].skill.disabled));
        by_id.dedup_by_key(|index| copies[*index].id_number);
        by_id.sort_unstable();

        let reachable: Vec<usize> = (0..copies.len()).filter(|&index| selection.reachable[index]).collect();
        let mut path_of_file = vec![None; copies.len()];
        for index in selection.selected().chain(one_path_a_file(copies, &reachable)) {
            path_of_file[copies[index].file_number].get_or_insert(index);
        }
        let mut meaning = vec![None; copies.len()];
        reachable.iter().for_each(|&index| meaning[index] = path_of_file[copies[index].file_number]);
        let mut by_key_alone = reachable;
        by_key_alone.retain(|&index| meaning[index] == Some(index) && by_id.binary_search(&index).is_err());
        Self { by_id, by_key_alone, meaning, sorted_ids: OnceLock::new(), sorted_keys: OnceLock::new() }
    }

    pub fn find(&self, copies: &[SkillCopy], id_or_key: &str) -> Option<usize> {
        let search = |cell: &OnceLock<Vec<usize>>, among: &dyn Fn() -> Vec<usize>, name: fn(&Skill) -> &str, wanted| {
            let sorted = cell.get_or_init(|| {
                let mut indexes = among();
                indexes.sort_by_key(|&index| name(&copies[index].skill));
                indexes
            });
            let found = sorted.binary_search_by(|&index| name(&copies[index].skill).cmp(wanted));
            self.meaning[sorted[found.ok()?]]
        };
        let reachable = || (0..copies.len()).filter(|&index| self.meaning[index].is_some()).collect();
        let by_key = copy_of(id_or_key).and_then(|copy| {
            search(&self.sorted_keys, &reachable, |skill| copy_of(&skill.key).unwrap_or_default(), copy)
        });
        by_key.or_else(|| search(&self.sorted_ids, &|| self.by_id.clone(), |skill| &skill.id, id_or_key))
    }
}
