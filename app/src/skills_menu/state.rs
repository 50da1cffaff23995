//! The dropdown's signals, and what can be done to them.

use std::collections::HashSet;
use std::sync::Arc;

use leptos::html::{Div, Input};
use leptos::prelude::*;
use skilldock_protocol::{Attributes, AttributesPatch, Catalog, SkillMode};
use skilldock_viewmodel::picker::{Filter, Listing, Picker, Row, RowId, Search, Selection};

use super::changes::SkillChanges;
use crate::ui::focus;

/// What outlives the open dropdown.
#[derive(Clone, Copy)]
pub struct SkillChoices {
    pub loaded: Memo<bool>,
    /// Empty until the catalogue has loaded.
    pub picker: Memo<Arc<Picker>>,
    pub selection: Memo<Selection>,
    pub auto: Memo<bool>,
    pub inline: Memo<bool>,
    pub always_inline: Memo<bool>,
    pub on_change: Callback<AttributesPatch>,
    pub changes: SkillChanges,
    folded: RwSignal<HashSet<String>>,
}

impl SkillChoices {
    pub fn new(
        attributes: Signal<Attributes>,
        catalog: Signal<Option<Arc<Catalog>>>,
        picker: Memo<Arc<Picker>>,
        always_inline: Memo<bool>,
        on_change: Callback<AttributesPatch>,
        changes: SkillChanges,
    ) -> Self {
        let attributes = Memo::new(move |_| match always_inline.get() {
            true => Attributes { skill_mode: SkillMode::Inline, ..attributes.get() },
            false => attributes.get(),
        });
        Self {
            loaded: Memo::new(move |_| catalog.read().is_some()),
            picker,
            selection: Memo::new(move |_| picker.get().selection(&attributes.read())),
            auto: Memo::new(move |_| attributes.read().auto_skills),
            inline: Memo::new(move |_| attributes.read().skill_mode == SkillMode::Inline),
            always_inline,
            on_change,
            changes,
            folded: RwSignal::default(),
        }
    }
}

/// The open dropdown.
#[derive(Clone, Copy)]
pub struct SkillsMenuState {
    pub choices: SkillChoices,
    pub query: RwSignal<String>,
    /// With a number that tells it from earlier searches, whose rows hold other texts and marks.
    pub search: Memo<(usize, Arc<Search>)>,
    pub selected_only: RwSignal<bool>,
    pub listing: Memo<Arc<Listing>>,
    /// The position of the row that keys act on.
    pub active: Memo<Option<usize>>,
    /// Fires when the active row should be scrolled into view.
    pub reveal: Trigger,
    pub input: NodeRef<Input>,
    pub list: NodeRef<Div>,
    cursor: RwSignal<Option<RowId>>,
    /// Each search has folds of its own, so that an earlier fold never hides a match.
    folded_in_search: RwSignal<HashSet<String>>,
}

impl SkillsMenuState {
    pub fn new(choices: SkillChoices) -> Self {
        let query = RwSignal::new(String::new());
        let selected_only = RwSignal::new(false);
        let cursor = RwSignal::new(None);
        let folded_in_search = RwSignal::new(HashSet::new());
        let search = uncompared(move |last: Option<&(usize, Arc<Search>)>| {
            (last.map_or(0, |(number, _)| number + 1), Arc::new(choices.picker.get().search(&query.read())))
        });
        let listing = uncompared(move |_| {
            let (_, search) = search.get();
            let folded = if search.is_blank() { choices.folded } else { folded_in_search };
            let filter = Filter { folded: folded.get(), selected_only: selected_only.get() };
            Arc::new(Listing::new(choices.picker.get(), &search, &choices.selection.read(), &filter))
        });
        let active = Memo::new(move |last: Option<&Option<usize>>| {
            let listing = listing.get();
            let end = listing.row_count().checked_sub(1)?;
            match &*cursor.read() {
                // Where a row has gone, its neighbour takes over.
                Some(id) => listing.position(id).or_else(|| Some(last.copied().flatten()?.min(end))),
                None => listing.rows().position(|row| !matches!(row, Row::Group(_))).or(Some(0)),
            }
        });
        let (reveal, input, list) = (Trigger::new(), NodeRef::new(), NodeRef::new());
        Self { choices, query, search, selected_only, listing, active, reveal, input, list, cursor, folded_in_search }
    }

    /// Searches for what is in the box now, and goes to the best match.
    pub fn apply_query(self) {
        let Some(text) = self.input.get_untracked().map(|input| input.value()) else { return };
        if text != self.query.get_untracked() {
            self.query.set(text);
            self.folded_in_search.set(HashSet::new());
            self.go_to_start();
        }
    }

    /// Lists every skill again.
    pub fn show_all(self) {
        if let Some(input) = self.input.get_untracked() {
            input.set_value("");
        }
        self.selected_only.set(false);
        self.apply_query();
        self.focus_search();
    }

    pub fn focus_search(self) {
        focus(self.input);
    }

    pub fn go_to_start(self) {
        self.cursor.set(None);
        self.reveal.notify();
    }

    fn point_at(self, position: usize) {
        self.cursor.set(self.listing.get_untracked().row(position).map(|row| row.id()));
    }

    pub fn go_to(self, position: usize) {
        self.point_at(position.min(self.listing.get_untracked().row_count().saturating_sub(1)));
        self.reveal.notify();
    }

    pub fn toggle(self, position: usize) {
        let listing = self.listing.get_untracked();
        if let Some(row) = listing.row(position) {
            self.point_at(position);
            let patch = listing.toggle(row, &self.choices.selection.read_untracked());
            self.choices.on_change.run(patch);
        }
    }

    pub fn toggle_pin(self, position: usize) {
        if let Some(Row::Skill { skill, .. }) = self.listing.get_untracked().row(position) {
            self.point_at(position);
            let patch = self.choices.selection.read_untracked().toggle_pin(skill);
            self.choices.on_change.run(patch);
        }
    }

    pub fn set_folded(self, folder: &str, fold: bool) {
        let folded = if self.search.get_untracked().1.is_blank() { self.choices.folded } else { self.folded_in_search };
        self.cursor.set(Some(RowId::Group(folder.to_owned())));
        folded.update(|folded| {
            if fold {
                folded.insert(folder.to_owned());
            } else {
                folded.remove(folder);
            }
        });
    }

    pub fn row_element_id(self, position: usize) -> String {
        format!("skills-row-{}-{position}", self.search.get_untracked().0)
    }

    pub fn active_element_id(self) -> Option<String> {
        self.search.track();
        self.active.get().map(|position| self.row_element_id(position))
    }
}

/// A memo of a value that costs more to compare than to pass on.
fn uncompared<T: Send + Sync + 'static>(compute: impl Fn(Option<&T>) -> T + Send + Sync + 'static) -> Memo<T> {
    Memo::new_with_compare(compute, |_, _| true)
}
