use wildmatch::WildMatch;

use crate::{BACKGROUND, FIND_SKILLS, READ_SKILL, SHELL};

/// Which tools exist for an agent. It comes from the config alone: no skill can widen it.
#[derive(Debug, Clone, Default)]
pub struct ToolPolicy {
    /// None allows every tool.
    pub allowlist: Option<Vec<String>>,
    pub denylist: Vec<String>,
}

impl ToolPolicy {
    pub fn allows(&self, tool: &str) -> bool {
        let named_in = |patterns: &[String]| patterns.iter().any(|p| WildMatch::new_case_insensitive(p).matches(tool));
        // Finding a skill is part of reading one, and a command's log is part of running it.
        let is_listed = match tool {
            FIND_SKILLS => self.allows(READ_SKILL),
            BACKGROUND => self.allows(SHELL),
            _ => self.allowlist.as_deref().is_none_or(named_in),
        };
        is_listed && !named_in(&self.denylist)
    }
}
