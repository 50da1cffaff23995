//! `permissions`: the calls that are allowed, asked about or denied in every chat.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use skilldock_protocol::Ruling;

use crate::EditError;
use crate::edit::{edit_file, input, list_at, object_at};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, expecting = "an object")]
pub struct Rules {
    pub allow: Vec<String>,
    pub ask: Vec<String>,
    pub deny: Vec<String>,
}

/// What a rule is about, with a pattern in which `*` stands for any text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rule<'a> {
    Command(&'a str),
    Host(&'a str),
    /// Such as `mcp__notes__*`, or `mcp__notes` for the same.
    McpTool(&'a str),
}

impl Rules {
    /// The strictest first.
    pub fn all(&self) -> impl Iterator<Item = (Ruling, &str)> {
        let lists = [(Ruling::Deny, &self.deny), (Ruling::Ask, &self.ask), (Ruling::Allow, &self.allow)];
        lists.into_iter().flat_map(|(ruling, rules)| rules.iter().map(move |rule| (ruling, rule.as_str())))
    }
}

impl<'a> Rule<'a> {
    pub fn parse(rule: &'a str) -> Option<Self> {
        let rule = rule.trim();
        let call = rule.strip_suffix(')').and_then(|rule| rule.split_once('('));
        match call.map(|(tool, pattern)| (tool, pattern.trim())) {
            Some((_, "")) => None,
            Some(("shell", pattern)) => Some(Self::Command(pattern)),
            Some(("web_fetch", pattern)) => Some(Self::Host(pattern)),
            Some(_) => None,
            None => rule.starts_with("mcp__").then_some(Self::McpTool(rule)),
        }
    }
}

/// Adds the rules that are not there yet, and takes out others.
pub fn edit_rules(file: &Path, added: &[(Ruling, String)], removed: &[(Ruling, String)]) -> Result<(), EditError> {
    edit_file(file, |top| {
        let rules = object_at(top, "permissions");
        let changes = added.iter().map(|it| (true, it)).chain(removed.iter().map(|it| (false, it)));
        for (is_wanted, (ruling, rule)) in changes {
            let (list, rule) = (list_at(&rules, ruling.key()), Value::from(rule.as_str()));
            let same = list.elements().into_iter().filter(|it| it.to_serde_value().as_ref() == Some(&rule));
            same.for_each(|it| it.remove());
            if is_wanted {
                list.ensure_multiline();
                list.append(input(&rule));
            }
        }
    })
}
