//! What git would ignore.

use std::ffi::OsStr;
use std::path::Path;

use cap_std::fs::Dir;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use skilldock_base::permissions::open_regular;
use skilldock_base::project::project_root;

use super::lines::Lines;

/// The rules in force at one point of a walk. The later ones win.
pub(crate) struct IgnoreRules(Vec<Gitignore>);

impl IgnoreRules {
    /// The person's global rules, the repository's own, and those of each folder between its root and `folder`.
    /// `top` is the highest folder whose rules count where there is no repository.
    pub fn above(folder: &Path, top: &Path) -> Self {
        let root = project_root(if folder.starts_with(top) { top } else { folder });
        let global = GitignoreBuilder::new(&root).build_global().0;
        let mut rules = Self(vec![global, read(&root.join(".git/info"), "exclude", &root)]);
        let between: Vec<&Path> = folder.ancestors().skip(1).take_while(|above| above.starts_with(&root)).collect();
        between.into_iter().rev().for_each(|above| rules.enter(above));
        rules
    }

    /// Adds the rules of a folder's `.gitignore`, until [`Self::leave`].
    pub fn enter(&mut self, folder: &Path) {
        self.0.push(read(folder, ".gitignore", folder));
    }

    pub fn leave(&mut self) {
        self.0.pop();
    }

    pub fn is_ignored(&self, real: &Path, is_folder: bool) -> bool {
        let mut verdicts = self.0.iter().rev().map(|rules| rules.matched(real, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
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
