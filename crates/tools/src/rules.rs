//! What the config's rules say of a call.

use skilldock_config::{Rule, Rules};
use skilldock_protocol::{ApprovalRequest, Preview, Ruling};
use wildmatch::WildMatch;

use crate::prefix::Prefix;

const SEPARATORS: [char; 10] = [';', '&', '|', '(', ')', '`', '\n', '\r', '{', '}'];
/// What follows one of these, somewhere, is a command too.
const LEADERS: [&str; 22] = [
    "!", "bash", "command", "do", "doas", "elif", "else", "env", "eval", "exec", "find", "if", "nice", "nohup", "sh",
    "sudo", "then", "time", "timeout", "while", "xargs", "zsh",
];
/// Past this many words after a leader, none is taken for a command's start.
const MAX_LEADING_WORDS: usize = 16;

/// The strictest rule that matches. An allowing one never covers a call that comes with a caution.
pub fn ruling_on<'a>(rules: &'a Rules, request: &ApprovalRequest) -> Option<(Ruling, &'a str)> {
    rules.all().find(|(ruling, rule)| {
        let allows = *ruling == Ruling::Allow;
        let is_match = match (Rule::parse(rule), &request.preview) {
            (Some(Rule::Command(pattern)), Preview::Command { command, .. }) if allows => {
                let is_covered = |words: Vec<String>| fits(pattern, &words.join(" "));
                let is_simple = Prefix::of(command).is_some() && shlex::split(command).is_some_and(is_covered);
                request.is_contained && (pattern == "*" || is_simple)
            }
            (Some(Rule::Command(pattern)), Preview::Command { command, .. }) => {
                parts(command).any(|part| fits(pattern, &part))
            }
            (Some(Rule::Host(pattern)), Preview::Fetch { url, .. }) => {
                let host = reqwest::Url::parse(url).ok().and_then(|url| url.host_str().map(str::to_owned));
                host.is_some_and(|host| WildMatch::new_case_insensitive(pattern).matches(host.trim_end_matches('.')))
            }
            (Some(Rule::McpTool(pattern)), Preview::Arguments { server, tool }) => {
                // Claude Code writes a whole server as `mcp__SERVER`.
                let whole_server = (pattern.matches("__").count() == 1).then(|| format!("{pattern}__"));
                [&format!("mcp__{server}__{tool}"), &request.name].into_iter().any(|name| {
                    WildMatch::new(pattern).matches(name)
                        || whole_server.as_ref().is_some_and(|it| name.starts_with(it))
                })
            }
            _ => false,
        };
        is_match && !(allows && request.caution.is_some())
    })
}

/// `git push *` also fits `git push`, and quotes make no difference.
fn fits(pattern: &str, command: &str) -> bool {
    let (pattern, command) = (pattern.replace(['"', '\''], ""), command.replace(['"', '\''], ""));
    WildMatch::new(&pattern).matches(&command)
        || pattern.strip_suffix(" *").is_some_and(|bare| WildMatch::new(bare).matches(&command))
}

/// The whole line, and every simple command that can be seen in it, also by its program's bare name.
fn parts(command: &str) -> impl Iterator<Item = String> {
    let simple = command.split(SEPARATORS).flat_map(|part| {
        let words: Vec<&str> = part.split_whitespace().map(|word| word.trim_matches(['"', '\'', '\\'])).collect();
        let bare = |word: &'_ str| word.rsplit('/').next().unwrap_or_default().to_owned();
        let is_led = words.first().is_some_and(|first| first.contains('=') || LEADERS.contains(&bare(first).as_str()));
        let starts = 0..words.len().min(if is_led { MAX_LEADING_WORDS } else { 1 });
        let spellings = |at: usize| {
            [words[at..].join(" "), format!("{} {}", bare(words[at]), words[at + 1..].join(" ")).trim().to_owned()]
        };
        starts.flat_map(spellings).collect::<Vec<_>>()
    });
    std::iter::once(command.trim().to_owned()).chain(simple)
}
