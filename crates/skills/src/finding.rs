use std::path::{Path, PathBuf};

use skilldock_protocol::{Severity, SkillProblem};

/// A place in a file. Both count from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub(crate) fn line(line: usize) -> Self {
        Self { line, column: 1 }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum FindingKind {
    MissingRoot,
    /// In a record, manifest or setting of Claude's plugins.
    Plugin,
    Unreadable,
    DanglingLink,
    LinkLoop,
    NotAFile,
    TooLarge,
    FileName,
    ExtraSkillFile,
    ByteOrderMark,
    Encoding,
    NoFrontmatter,
    TextBeforeFrontmatter,
    Fence,
    InvalidYaml,
    YamlTooComplex,
    DuplicateKey,
    MissingName,
    NameMismatch,
    InvalidName,
    MissingDescription,
    DescriptionTooLong,
    InvalidFlag,
}

/// One thing wrong with a file or folder.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Finding {
    pub kind: FindingKind,
    pub severity: Severity,
    pub message: String,
    pub position: Option<Position>,
}

impl Finding {
    pub(crate) fn error(kind: FindingKind, message: impl Into<String>) -> Self {
        Self { kind, severity: Severity::Error, message: message.into(), position: None }
    }

    pub(crate) fn warning(kind: FindingKind, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(kind, message) }
    }

    pub(crate) fn at(self, position: Position) -> Self {
        Self { position: Some(position), ..self }
    }

    pub(crate) fn about(self, path: &Path) -> Problem {
        Problem { path: path.to_owned(), finding: self, disabled: false }
    }
}

/// A finding and the file or folder that it is about.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Problem {
    pub path: PathBuf,
    pub finding: Finding,
    /// It concerns a disabled skill, so the catalogue leaves it out.
    pub disabled: bool,
}

impl From<&Problem> for SkillProblem {
    fn from(Problem { path, finding, .. }: &Problem) -> Self {
        Self {
            path: path.to_string_lossy().into_owned(),
            message: match finding.position {
                Some(Position { line, .. }) => format!("Line {line}: {}", finding.message),
                None => finding.message.clone(),
            },
            severity: finding.severity,
        }
    }
}
