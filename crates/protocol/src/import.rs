//! What can be brought over from other tools, and the rules that may come with it.

use serde::{Deserialize, Serialize};

/// What other tools' settings hold that could be imported.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ImportOffer {
    pub items: Vec<ImportItem>,
    /// The files that could not be read, each with its cause.
    pub problems: Vec<String>,
}

impl ImportOffer {
    /// Those that have something that is not here yet.
    pub fn tools(&self) -> Vec<String> {
        let new = self.items.iter().filter(|item| item.state == ImportState::Suggested);
        new.map(|item| item.tool.clone()).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }
}

/// One server, rule or file of instructions from another tool.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ImportItem {
    /// It changes with the content, so that only what was shown is brought over.
    pub id: String,
    /// Such as `Claude Code`.
    pub tool: String,
    pub kind: ImportKind,
    pub title: String,
    pub detail: String,
    pub state: ImportState,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ImportKind {
    Server,
    Instructions,
    Rule,
}

impl ImportKind {
    pub fn heading(self) -> &'static str {
        match self {
            Self::Server => "MCP servers",
            Self::Instructions => "Personal instructions",
            Self::Rule => "Rules",
        }
    }
}

/// Whether an item can be imported, and whether that is suggested.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ImportState {
    /// It is ticked at first.
    Suggested,
    Optional,
    Present,
    /// The detail says why.
    NoEqual,
}

impl ImportState {
    pub fn can_be_chosen(self) -> bool {
        matches!(self, Self::Suggested | Self::Optional)
    }
}

/// What a rule says of the calls that it matches. Where several match, the first of these wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ruling {
    Deny,
    Ask,
    Allow,
}

impl Ruling {
    /// Its key in the config.
    pub fn key(self) -> &'static str {
        match self {
            Self::Deny => "deny",
            Self::Ask => "ask",
            Self::Allow => "allow",
        }
    }
}
