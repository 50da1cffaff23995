use skilldock_agent::{FIND_SKILLS, READ_SKILL, SHELL};
use wildmatch::WildMatch;

use crate::background;
use crate::files::{list, read, search};

/// Which tools exist for an agent. It comes from the config alone: no skill can widen it.
#[derive(Debug, Clone, Default)]
pub struct ToolPolicy {
    /// None allows every tool.
    pub allowlist: Option<Vec<String>>,
    pub denylist: Vec<String>,
}

impl ToolPolicy {
    /// Those of its tools that only read. What an MCP tool does is not known, so none is among them.
    pub fn reading_only(&self) -> Self {
        let reading = [READ_SKILL, read::NAME, list::NAME, search::NAME].into_iter().filter(|tool| self.allows(tool));
        Self { allowlist: Some(reading.map(str::to_owned).collect()), denylist: self.denylist.clone() }
    }

    pub fn allows(&self, tool: &str) -> bool {
        let named_in = |patterns: &[String]| patterns.iter().any(|p| WildMatch::new_case_insensitive(p).matches(tool));
        // Finding a skill is part of reading one, and a command's log is part of running it.
        let is_listed = match tool {
            FIND_SKILLS => self.allows(READ_SKILL),
            background::NAME => self.allows(SHELL),
            _ => self.allowlist.as_deref().is_none_or(named_in),
        };
        is_listed && !named_in(&self.denylist)
    }
}
