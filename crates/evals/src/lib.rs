//! A skill's test cases, their runs with it and without, and the verdict.

mod assertion;
mod checks;
mod judge;
mod plan;
mod report;
mod run;
mod runner;
mod statistics;
mod suite;
mod suite_edit;

pub use judge::draft_assertions;
pub use plan::{TestedSkill, plan};
pub use runner::Runner;
pub use statistics::{Estimate, estimate};
pub use suite::{CASES_FILE, load_suite};
pub use suite_edit::{delete_case, save_case};
