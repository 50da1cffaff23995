//! The start of a command by which a rule allows it, such as `npm test`.

/// These run what their arguments say, so nothing shorter than the whole command tells what they do.
#[rustfmt::skip]
const WRAPPERS: &[&str] = &[
    ".", "awk", "builtin", "command", "curl", "doas", "env", "eval", "exec", "find", "nice", "nohup", "rm", "rsync",
    "scp", "sed", "setsid", "source", "ssh", "stdbuf", "sudo", "time", "timeout", "watch", "wget", "xargs",
];
/// After one of these, the third word names what runs.
const RUNNING_WORDS: &[&str] = &["-m", "compose", "dlx", "exec", "pip", "run", "run-script", "tool", "x"];
/// Outside single quotes, these join commands, redirect, or expand into more words.
const OPERATORS: &str = ";&|<>()$`\\\n\r{}#";

/// What a rule would allow: every simple command that starts with some words, or else this very command.
pub(crate) struct Prefix {
    /// The same for all commands that one rule allows.
    pub key: String,
    /// Completes "Allow …".
    pub covers: String,
}

impl Prefix {
    /// None for anything but one simple command, so that no other can ride on its rule.
    pub fn of(command: &str) -> Option<Self> {
        let command = command.trim();
        let command = command.strip_suffix(" 2>&1").unwrap_or(command);
        let mut quote = None;
        for letter in command.chars() {
            match (quote, letter) {
                (None, '\'' | '"') => quote = Some(letter),
                (Some(open), _) if open == letter => quote = None,
                (Some('"'), '$' | '`' | '\\') => return None,
                (None, _) if OPERATORS.contains(letter) => return None,
                _ => {}
            }
        }
        let words = shlex::split(command)?;
        let program = words.first().filter(|word| !word.contains('='))?.rsplit('/').next()?;
        let length = if words.get(1).is_some_and(|word| RUNNING_WORDS.contains(&&**word)) { 3 } else { 2 };
        let start = words.get(..length).filter(|start| {
            let last = &start[length - 1];
            let is_vague = last.starts_with('-') || last.contains(['*', '?', '[']) || RUNNING_WORDS.contains(&&**last);
            !is_vague && !WRAPPERS.contains(&program) && !WRAPPERS.contains(&&**last)
        });
        let Some(start) = start else {
            return Some(Self { key: format!("whole:{command}"), covers: format!("“{command}”") });
        };
        let start = shlex::try_join(start.iter().map(String::as_str)).ok()?;
        Some(Self { key: format!("start:{start}"), covers: format!("“{start} …”") })
    }
}
