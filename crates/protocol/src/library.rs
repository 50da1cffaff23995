//! The library page: every skill of every tool.

use serde::{Deserialize, Serialize};

use crate::{PathText, Severity, SkillLocation};

/// Whose project's skills are shown beside the user's.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LibraryScope {
    /// None means the default agent's project folder.
    pub working_dir: Option<PathText>,
}

/// What narrows the list. A filter is the `value` of a choice, or empty for any.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ShelfQuery {
    pub text: String,
    pub provider: String,
    pub location: String,
    pub state: String,
    pub problems: String,
    /// From 0. One past the end means the last.
    pub page: usize,
}

/// One page of the list.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ShelfPage {
    pub working_dir: String,
    pub rows: Vec<ShelfRow>,
    pub page: usize,
    /// How many rows fit the query, on all pages.
    pub matching: usize,
    pub total: usize,
    /// For provider, location, state and problems, in that order.
    pub choices: [Vec<ShelfChoice>; 4],
}

/// A filter's value, and how many rows it would leave under the search and the other filters.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ShelfChoice {
    pub value: String,
    pub count: usize,
}

/// The identical copies of a skill, or a file or folder that could not be loaded.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ShelfRow {
    /// None for what is no skill's file, such as a missing folder.
    pub key: Option<String>,
    /// In pieces, each with whether the search matched it.
    pub name: Vec<(String, bool)>,
    pub description: Vec<(String, bool)>,
    pub path: String,
    pub providers: Vec<String>,
    pub locations: Vec<SkillLocation>,
    pub plugin: Option<String>,
    pub tokens: u32,
    /// 0 for what could not be loaded.
    pub copies: usize,
    pub disabled_copies: usize,
    /// Its id means a copy with other content.
    pub shadowed: bool,
    /// Another row has the same id.
    pub differs: bool,
    /// A copy has the record of an install.
    pub installed: bool,
    /// Of its last eval, with whether its SKILL.md has changed since.
    pub verdict: Option<(crate::EvalVerdict, bool)>,
    /// The ids of the skills whose descriptions compete with its own.
    pub rivals: Vec<String>,
    pub problems: usize,
    /// The worst of them.
    pub problem: Option<(Severity, String)>,
}
