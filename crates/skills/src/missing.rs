//! Why a library does not offer a skill.

use std::path::{Path, PathBuf};

use skilldock_protocol::{Severity, Skill, copy_of};

use crate::Library;

/// Why a skill cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Missing {
    /// With the other tool's settings that switch it off, if that is how.
    Disabled(Option<PathBuf>),
    NotOffered,
    Unreadable(String),
    Gone,
}

impl Missing {
    /// What follows "is" or "are".
    pub fn state(&self) -> &'static str {
        match self {
            Self::Disabled(_) => "disabled",
            Self::NotOffered => "not offered by this agent",
            Self::Unreadable(_) => "unreadable",
            Self::Gone => "no longer on disk",
        }
    }

    /// The way to fix it, as a sentence.
    pub fn advice(&self) -> String {
        match self {
            Self::Disabled(None) => "Enable it in the Library.".to_owned(),
            Self::Disabled(Some(file)) => format!("Switch it on in {}.", file.display()),
            Self::NotOffered => "Choose another agent, or change this one's skills in Settings.".to_owned(),
            Self::Unreadable(cause) => format!("{cause} Fix its file in the Library."),
            Self::Gone => "Put it back, or untick it.".to_owned(),
        }
    }
}

impl Library {
    /// Why [`find`](Self::find) gives nothing for this id or key.
    pub fn why_missing(&self, entry: &str) -> Missing {
        let is_meant =
            |skill: &Skill| skill.id == entry || copy_of(entry).is_some_and(|it| copy_of(&skill.key) == Some(it));
        let copies = self.copies().map(|(copy, _)| copy).filter(|copy| is_meant(&copy.skill));
        if let Some(copy) = copies.min_by_key(|copy| copy.skill.disabled) {
            return if copy.skill.disabled {
                Missing::Disabled(copy.switched_off_in.clone())
            } else {
                Missing::NotOffered
            };
        }
        let label = skilldock_protocol::skill_label(entry);
        let in_plugin_off = self.plugins_off.iter().find(|(plugin, _)| {
            let name = label.strip_prefix(&format!("{}:", plugin.name)).unwrap_or(label);
            !name.contains(['/', '.']) && plugin.folder.join("skills").join(name).join("SKILL.md").is_file()
        });
        if let Some((_, settings)) = in_plugin_off {
            return Missing::Disabled(Some(settings.clone()));
        }
        let file = self.unloaded().iter().find(|skill| is_meant(skill)).map(|skill| Path::new(&skill.skill_path));
        // A file that could not even be opened is known by its problem alone.
        let is_about = |path: &Path| match file {
            Some(file) => path == file,
            None => path.parent().is_some_and(|folder| folder.ends_with(label)),
        };
        let mut errors = self.problems().iter().filter(|problem| problem.finding.severity == Severity::Error);
        errors
            .find(|problem| is_about(&problem.path))
            .map_or(Missing::Gone, |problem| Missing::Unreadable(problem.finding.message.clone()))
    }
}
