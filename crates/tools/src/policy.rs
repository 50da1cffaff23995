use wildmatch::WildMatch;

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
        self.allowlist.as_deref().is_none_or(named_in) && !named_in(&self.denylist)
    }
}
