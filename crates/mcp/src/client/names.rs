//! The names under which a model sees servers' tools: `mcp__SERVER__TOOL`, in a form that every provider accepts.

use skilldock_agent::{MCP_TOOL_PREFIX, ToolPolicy};
use skilldock_base::sha256_hex;
use wildmatch::WildMatch;

const MAX_NAME_BYTES: usize = 64;
/// Leaves room for a tool's own name.
const MAX_SERVER_BYTES: usize = 32;

/// None when the policy rules the tool out, or the server lists it twice.
pub(super) fn offered_name(
    policy: &ToolPolicy,
    server: &str,
    tool: &str,
    is_taken: impl Fn(&str) -> bool,
) -> Option<String> {
    let whole = format!("{}{}", prefix(server), plain(tool));
    let mut name = whole.clone();
    if name.len() > MAX_NAME_BYTES || is_taken(&name) {
        let suffix = format!("_{:.8}", sha256_hex(format!("{server}\0{tool}").as_bytes()));
        name.truncate(MAX_NAME_BYTES - suffix.len());
        name.push_str(&suffix);
    }
    // A denial holds whichever spelling it was written for.
    let spellings = [whole, format!("{MCP_TOOL_PREFIX}{server}__{tool}")];
    let is_denied = policy.denylist.iter().any(|pattern| spellings.iter().any(|name| matches_pattern(pattern, name)));
    (policy.allows(&name) && !is_denied && !is_taken(&name)).then_some(name)
}

/// Whether starting the server could be of any use.
pub(super) fn may_offer_tools(policy: &ToolPolicy, server: &str) -> bool {
    let prefix = prefix(server);
    let denies_all = |pattern: &String| pattern.ends_with('*') && matches_pattern(pattern, &prefix);
    let allows_some = |pattern: &String| match pattern.split_once('*') {
        Some((start, _)) => agree(start, &prefix),
        None => pattern.len() > prefix.len() && agree(pattern, &prefix),
    };
    policy.allowlist.as_ref().is_none_or(|patterns| patterns.iter().any(allows_some))
        && !policy.denylist.iter().any(denies_all)
}

/// As far as both go.
fn agree(pattern: &str, text: &str) -> bool {
    pattern.chars().zip(text.chars()).all(|(wanted, letter)| wanted == '?' || wanted.eq_ignore_ascii_case(&letter))
}

fn matches_pattern(pattern: &str, name: &str) -> bool {
    WildMatch::new_case_insensitive(pattern).matches(name)
}

fn prefix(server: &str) -> String {
    format!("{MCP_TOOL_PREFIX}{:.MAX_SERVER_BYTES$}__", plain(server))
}

fn plain(name: &str) -> String {
    name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_")
}
