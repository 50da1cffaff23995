//! Other tools' rules, in our words.

use serde_json::Value;
use skilldock_protocol::Ruling;

use crate::Rule;

/// A rule's ruling, how the other tool says it, and ours or why there is none.
type Translated = (Ruling, String, Result<String, &'static str>);

const NO_FILE_RULES: &str =
    "There are no rules for files here. Tools stay in the project folder, and ask before they read a secret.";
const NO_SUCH_TOOL: &str = "Rules here are about commands, web hosts and MCP tools.";
const MAX_ALTERNATIVES: usize = 100;

/// For the `Tool(pattern)` of Claude Code, Cursor and Gemini CLI.
pub(super) fn translated(theirs: &str) -> Result<String, &'static str> {
    let (tool, pattern) =
        theirs.trim().strip_suffix(')').and_then(|it| it.split_once('(')).unwrap_or((theirs.trim(), "*"));
    let ours = match (tool, pattern.strip_suffix(":*")) {
        ("Bash", Some(start)) => format!("shell({start} *)"),
        ("Bash", None) => format!("shell({pattern})"),
        ("Shell" | "run_shell_command" | "ShellTool", _) if pattern == "*" => "shell(*)".to_owned(),
        ("Shell", _) if pattern.contains(':') => format!("shell({})", pattern.replacen(':', " ", 1)),
        ("Shell" | "run_shell_command" | "ShellTool", _) => format!("shell({pattern} *)"),
        ("WebFetch" | "web_fetch", _) => format!("web_fetch({})", pattern.trim_start_matches("domain:")),
        ("Mcp", _) => format!("mcp__{}", pattern.replacen(':', "__", 1)),
        ("Read" | "Edit" | "Write" | "MultiEdit" | "read_file" | "write_file" | "replace", _) => {
            return Err(NO_FILE_RULES);
        }
        _ => match tool.strip_prefix("mcp__").filter(|_| pattern == "*") {
            Some(name) if name.contains("__") || name.ends_with('*') => tool.to_owned(),
            Some(_) => format!("{tool}__*"),
            None => return Err(NO_SUCH_TOOL),
        },
    };
    Rule::parse(&ours).is_some().then_some(ours).ok_or("Its pattern is empty.")
}

/// Its last match wins, while here a denial does. So a denial of everything would undo the exceptions to it.
pub(super) fn of_opencode(permission: &Value) -> Vec<Translated> {
    let pairs = |value: &Value| match value {
        Value::Object(pairs) => pairs.clone().into_iter().collect(),
        Value::Null => Vec::new(),
        one => vec![("*".to_owned(), one.clone())],
    };
    let mut rules = Vec::new();
    for (tool, patterns) in pairs(permission) {
        let patterns = pairs(&patterns);
        for (pattern, word) in &patterns {
            let Ok(ruling) = serde_json::from_value::<Ruling>(word.clone()) else { continue };
            let ours = match (tool.as_str(), ruling, pattern.as_str()) {
                // Asking is what happens anyway.
                (_, Ruling::Ask, "*") => continue,
                ("bash", Ruling::Deny, "*") if patterns.len() > 1 => Err("A denial here has no exceptions."),
                ("bash", ..) if !pattern.trim().is_empty() => Ok(format!("shell({pattern})")),
                ("webfetch", _, "*") => Ok("web_fetch(*)".to_owned()),
                ("read" | "edit" | "external_directory", ..) => Err(NO_FILE_RULES),
                _ => Err(NO_SUCH_TOOL),
            };
            rules.push((ruling, format!("{tool}: {pattern}"), ours));
        }
    }
    rules
}

/// Reads the `prefix_rule` calls that are written out, and runs nothing.
pub(super) fn of_codex(text: &str) -> Vec<Translated> {
    let text = text.lines().filter(|line| !line.trim_start().starts_with('#')).collect::<Vec<_>>().join("\n");
    let mut rules = Vec::new();
    for call in text.split("prefix_rule(").skip(1) {
        let ruling = match argument(call, "decision").map(|rest| rest.split(['"', '\'']).nth(1)) {
            None | Some(Some("allow")) => Ruling::Allow,
            Some(Some("forbidden")) => Ruling::Deny,
            _ => Ruling::Ask,
        };
        match argument(call, "pattern").and_then(commands) {
            Some(commands) => rules.extend(commands.into_iter().map(|command| {
                let ours = if command.contains(['*', '?']) {
                    Err("Its * or ? would match any text here.")
                } else {
                    Ok(format!("shell({command} *)"))
                };
                (ruling, command, ours)
            })),
            None => {
                let start: String = skilldock_base::text::one_line(call).chars().take(80).collect();
                let why = "Its pattern is not a short list that is written out.";
                rules.push((ruling, format!("prefix_rule({start}"), Err(why)));
            }
        }
    }
    rules
}

/// The text from an argument's value on.
fn argument<'a>(call: &'a str, name: &str) -> Option<&'a str> {
    call.match_indices(name).find_map(|(at, _)| call[at + name.len()..].trim_start().strip_prefix('='))
}

/// A word of the pattern may be a list of alternatives.
fn commands(from_pattern: &str) -> Option<Vec<String>> {
    let mut ends = from_pattern.match_indices(']').take(MAX_ALTERNATIVES);
    let words: Vec<Value> =
        ends.find_map(|(end, _)| jsonc_parser::parse_to_serde_value(&from_pattern[..=end], &Default::default()).ok())?;
    let mut commands = vec![String::new()];
    for word in &words {
        let alternatives = word.as_array().map_or(std::slice::from_ref(word), Vec::as_slice);
        let alternatives: Vec<&str> = alternatives.iter().map(Value::as_str).collect::<Option<_>>()?;
        commands = commands
            .iter()
            .flat_map(|start| alternatives.iter().map(move |word| format!("{start} {word}").trim().to_owned()))
            .collect();
        (commands.len() <= MAX_ALTERNATIVES).then_some(())?;
    }
    commands.iter().all(|command| !command.is_empty()).then_some(commands)
}
