//! The list of every skill: searched, filtered and cut into pages.

mod entries;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use skilldock_protocol::limits::SHELF_ROWS_PER_PAGE;
use skilldock_protocol::{Catalog, Severity, ShelfChoice, ShelfPage, ShelfQuery, ShelfRow};
use skilldock_skills::Library;
use skilldock_viewmodel::picker::{Marked, Picker};

const INDEXES_KEPT: usize = 4;
/// A library's version misses an edit of a bundled file, so an index lasts only this many times what it took to make.
const LIFETIME_PER_COST: u32 = 100;

/// Keeps the indexes of the libraries that were last asked about.
#[derive(Default)]
pub struct SkillList(Mutex<Vec<Arc<Index>>>);

struct Index {
    picker: Picker,
    /// In the picker's order, each with its values for the four filters.
    rows: Vec<(ShelfRow, [Vec<String>; 4])>,
    good_until: Instant,
}

impl SkillList {
    /// Leaves `working_dir` for the caller to fill.
    pub fn page(&self, library: &Library, query: &ShelfQuery) -> ShelfPage {
        self.index(library).page(query)
    }

    fn index(&self, library: &Library) -> Arc<Index> {
        let mut kept = self.0.lock();
        kept.retain(|index| index.good_until > Instant::now());
        if let Some(index) = kept.iter().find(|index| index.picker.catalog().version == library.version()) {
            return index.clone();
        }
        let index = Arc::new(Index::new(library));
        kept.insert(0, index.clone());
        kept.truncate(INDEXES_KEPT);
        index
    }
}

impl Index {
    fn new(library: &Library) -> Self {
        let started = Instant::now();
        let with_values = |(row, skill)| {
            let values = filter_values(&row);
            ((row, values), skill)
        };
        let (rows, skills) = entries::entries(library).into_iter().map(with_values).unzip();
        let catalog = Catalog { version: library.version().to_owned(), skills, ..Catalog::default() };
        let picker = Picker::new(Arc::new(catalog));
        Self { picker, rows, good_until: started + started.elapsed() * LIFETIME_PER_COST }
    }

    fn page(&self, query: &ShelfQuery) -> ShelfPage {
        let search = self.picker.search(&query.text);
        // A search with a slash may also be a part of a skill's whole path.
        let mut hits = search.hits().to_vec();
        if query.text.contains('/') {
            let is_within =
                |&number: &usize| self.rows[number].0.path.contains(query.text.trim().trim_start_matches('~'));
            hits.retain(|number| !is_within(number));
            hits.splice(..0, (0..self.rows.len()).filter(is_within));
        }
        let wanted = [&query.provider, &query.location, &query.state, &query.problems];
        let mut counts: [BTreeMap<&str, usize>; 4] = Default::default();
        let mut matching = Vec::new();
        for number in hits {
            let values = &self.rows[number].1;
            let fits: [bool; 4] = std::array::from_fn(|at| wanted[at].is_empty() || values[at].contains(wanted[at]));
            let misses = fits.iter().filter(|fits| !**fits).count();
            // A filter's own choice does not narrow its counts.
            for at in (0..4).filter(|&at| misses == usize::from(!fits[at])) {
                values[at].iter().for_each(|value| *counts[at].entry(value).or_default() += 1);
            }
            matching.extend((misses == 0).then_some(number));
        }
        let page = query.page.min(matching.len().saturating_sub(1) / SHELF_ROWS_PER_PAGE);
        let row = |&number: &usize| {
            let marks = search.marks(&self.picker.catalog().skills[number]);
            ShelfRow {
                name: pieces(&marks.name),
                description: pieces(&marks.description),
                ..self.rows[number].0.clone()
            }
        };
        let choice = |(value, count): (&str, usize)| ShelfChoice { value: value.to_owned(), count };
        ShelfPage {
            working_dir: String::new(),
            rows: matching.iter().skip(page * SHELF_ROWS_PER_PAGE).take(SHELF_ROWS_PER_PAGE).map(row).collect(),
            page,
            matching: matching.len(),
            total: self.rows.len(),
            choices: counts.map(|counts| counts.into_iter().map(choice).collect()),
        }
    }
}

fn pieces(text: &Marked) -> Vec<(String, bool)> {
    text.pieces().into_iter().map(|(piece, matched)| (piece.to_owned(), matched)).collect()
}

fn filter_values(row: &ShelfRow) -> [Vec<String>; 4] {
    let those =
        |values: &[(&str, bool)]| values.iter().filter(|value| value.1).map(|value| value.0.to_owned()).collect();
    let severity = row.problem.as_ref().map(|(severity, _)| *severity);
    [
        row.providers.clone(),
        row.locations.iter().map(|location| location.name().to_owned()).collect(),
        those(&[
            ("enabled", row.disabled_copies < row.copies),
            ("disabled", row.disabled_copies > 0),
            ("shadowed", row.shadowed),
            ("differs", row.differs),
            ("installed", row.installed),
        ]),
        those(&[
            ("any", severity.is_some()),
            ("errors", severity == Some(Severity::Error)),
            ("warnings", severity == Some(Severity::Warning)),
            ("none", severity.is_none()),
        ]),
    ]
}
