//! What the git applets show and do. Files are named from the folder that is shown.

use serde::{Deserialize, Serialize};

use crate::{DiffHunk, PathText};

/// What a git applet shows, or why it has nothing to show.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GitView<T> {
    Ready(T),
    NoRepository,
    /// The repository keeps its history or its files in this folder, which is not permitted.
    Elsewhere(String),
}

/// What is checked out, and how far that is from its upstream.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GitHead {
    /// None when detached.
    pub branch: Option<String>,
    /// None before the first commit.
    pub commit: Option<String>,
    pub upstream: Option<String>,
    /// Commits ahead of the upstream and behind it. None if the upstream is gone.
    pub distance: Option<(usize, usize)>,
}

/// A repository's head and its changed files.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RepoStatus {
    pub folder: String,
    pub root: String,
    pub head: GitHead,
    /// `merge`, `rebase`, `cherry-pick` or `revert`, while one is in progress.
    pub operation: Option<String>,
    /// Each section is cut to `MAX_GIT_LISTED_FILES`.
    pub files: Vec<GitFile>,
    /// The full size of each section, in the order of `GitSection::ALL`.
    pub totals: [usize; 4],
    /// Staged files that are private or outside `folder`. They stop a commit.
    pub hidden_staged: usize,
}

impl RepoStatus {
    /// Those that are listed.
    pub fn staged_files(&self) -> Vec<GitFile> {
        self.files.iter().filter(|file| file.section == GitSection::Staged).cloned().collect()
    }

    pub fn total(&self, section: GitSection) -> usize {
        self.totals[section as usize]
    }
}

/// The part of a status in which a file is listed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GitSection {
    Conflicted,
    Staged,
    Changed,
    Untracked,
}

impl GitSection {
    pub const ALL: [Self; 4] = [Self::Conflicted, Self::Staged, Self::Changed, Self::Untracked];
}

/// What happened to a file, or how it conflicts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GitChange {
    Added,
    Modified,
    Deleted,
    Renamed,
    TypeChanged,
    BothModified,
    BothAdded,
    BothDeleted,
    AddedByUs,
    AddedByThem,
    DeletedByUs,
    DeletedByThem,
}

/// A row of a status.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct GitFile {
    pub path: String,
    /// The name before a rename.
    pub from: Option<String>,
    pub section: GitSection,
    pub change: GitChange,
}

/// A change that the page makes to a repository.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GitAction {
    /// Unstages from the staged section, and stages from any other. Without a file, the whole section moves.
    Move { section: GitSection, file: Option<String> },
    /// `staged` is how many staged files the person saw, and `listed` those of them that were listed.
    Commit { message: String, staged: usize, listed: Vec<GitFile> },
}

/// How an action ended. A refusal by git or a hook is an ordinary outcome, told in their words.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GitOutcome {
    pub done: bool,
    pub words: String,
}

/// Which of a repository's changes to show.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct GitDiffQuery {
    pub path: PathText,
    /// A file or a folder, from `path` or absolute. Without it, all files.
    pub file: Option<String>,
    pub staged: bool,
    /// The version that the page has, which need not be coloured and sent again.
    pub known: Option<String>,
}

/// The answer to a [`GitDiffQuery`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RepoDiff {
    pub folder: String,
    pub version: String,
    pub files: Vec<GitFileDiff>,
    /// Changed files beyond those listed.
    pub left_out: usize,
    /// How many files differ on the side that was not asked for, staged or unstaged.
    pub on_other_side: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GitFileDiff {
    pub file: GitFile,
    /// What the lines cannot show, or why there are none.
    pub notes: Vec<String>,
    pub hunks: Vec<DiffHunk>,
}
