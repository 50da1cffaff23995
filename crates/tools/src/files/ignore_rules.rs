//! What git would ignore.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::sync::Arc;

use cap_std::fs::Dir;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use skilldock_base::permissions::open_regular;
use skilldock_base::project::project_root;

use super::lines::Lines;

const FILE_NAME: &str = ".gitignore";

/// The rules in force in one folder of a walk. The later ones win.
#[derive(Clone, Default)]
pub(crate) struct IgnoreRules(Vec<Arc<Gitignore>>);

impl IgnoreRules {
    /// The person's global rules, the repository's own, and those of each folder between its root and `folder`.
    /// `top` is the highest folder whose rules count where there is no repository.
    pub fn above(folder: &Path, top: &Path) -> Self {
        let root = project_root(if folder.starts_with(top) { top } else { folder });
        let global = GitignoreBuilder::new(&root).build_global().0;
        let rules = Self::default().with(global).with(read(&root.join(".git/info"), "exclude", &root));
        let between: Vec<&Path> = folder.ancestors().skip(1).take_while(|above| above.starts_with(&root)).collect();
        between.into_iter().rev().fold(rules, |rules, above| rules.inside(above))
    }

    /// These rules and those of a folder's own `.gitignore`.
    pub fn inside(&self, folder: &Path) -> Self {
        self.clone().with(read(folder, FILE_NAME, folder))
    }

    /// The same for a folder whose entries have been listed, which mostly shows that there is nothing to read.
    pub fn inside_listed<'a>(&self, folder: &Path, mut names: impl Iterator<Item = &'a OsString>) -> Self {
        if names.any(|name| name.eq_ignore_ascii_case(FILE_NAME)) { self.inside(folder) } else { self.clone() }
    }

    pub fn is_ignored(&self, real: &Path, is_folder: bool) -> bool {
        let mut verdicts = self.0.iter().rev().map(|rules| rules.matched(real, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }

    fn with(mut self, rules: Gitignore) -> Self {
        self.0.extend((!rules.is_empty()).then(|| Arc::new(rules)));
        self
    }
}

fn read(folder: &Path, name: &str, base: &Path) -> Gitignore {
    let opened = Dir::open_ambient_dir(folder, cap_std::ambient_authority());
    let Ok(mut lines) = opened.and_then(|folder| open_regular(&folder, OsStr::new(name))).and_then(Lines::new) else {
        return Gitignore::empty();
    };
    let mut rules = GitignoreBuilder::new(base);
    while let Ok(Some(line)) = lines.next_line() {
        // Like git, pass over a pattern that makes no sense.
        let _ = rules.add_line(None, &line);
    }
    rules.build().unwrap_or_else(|_| Gitignore::empty())
}
