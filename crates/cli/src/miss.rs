//! Says why a name leads to no skill.

use std::path::Path;

use anyhow::anyhow;
use skilldock_protocol::Severity;
use skilldock_skills::{Hidden, Library, NameError, Problem};

use crate::output::{place, plain};

pub fn explain(error: &NameError, library: &Library) -> anyhow::Error {
    let message = match error {
        NameError::NotFound { hidden: Some(Hidden::Disabled), .. } => format!("{error} Add --all to include it."),
        NameError::NotFound { name, hidden: None, .. } => match skipped(library, name) {
            Some(Problem { path, finding, .. }) => {
                format!("`{name}` failed to load. {}: {}", place(path, finding.position), finding.message)
            }
            None => error.to_string(),
        },
        _ => error.to_string(),
    };
    anyhow!(plain(&message))
}

fn skipped<'a>(library: &'a Library, name: &str) -> Option<&'a Problem> {
    let id = name.rsplit(':').next()?;
    let is_in_folder = |path: &Path| path.parent().and_then(Path::file_name).is_some_and(|folder| folder == id);
    library.problems().iter().find(|problem| problem.finding.severity == Severity::Error && is_in_folder(&problem.path))
}
