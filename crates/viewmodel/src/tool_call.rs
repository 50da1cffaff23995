//! A tool call as the page and the terminal name it.

use serde_json::Value;
use skilldock_protocol::{ASK_USER, Block, Decision, PANEL_INTENT, TASK, TODO, ToolCall};

use crate::format::{capitalised, counted};

const SUBJECT_CHARS: usize = 160;

/// What a call is about, in a few words.
pub fn subject(ToolCall { name, arguments, .. }: &ToolCall) -> String {
    let texts = |names: &[&str]| names.iter().filter_map(|name| arguments.get(name)?.as_str()).collect::<Vec<_>>();
    let subject = match name.as_str() {
        "read" | "write" | "edit" | "list" => texts(&["path"]).concat(),
        "search" => texts(&["pattern", "path"]).join(" in "),
        "shell" => texts(&["command"]).concat(),
        "read_skill" => texts(&["id", "file"]).join(" "),
        "task" => texts(&["description", "prompt"]).first().copied().unwrap_or_default().to_owned(),
        _ => {
            let values = arguments.as_object().into_iter().flat_map(|arguments| arguments.values());
            values.filter_map(Value::as_str).collect::<Vec<_>>().join(" ")
        }
    };
    let mut characters = subject.chars();
    let start: String = characters.by_ref().take(SUBJECT_CHARS).collect();
    if characters.next().is_some() { start + "…" } else { start }
}

/// Whether a block may be folded into a run of calls: it is over, and has nothing of its own to show.
pub fn is_routine(block: &Block) -> bool {
    match block {
        Block::Tool { call, result, .. } => {
            result.is_some() && ![ASK_USER, PANEL_INTENT, TASK, TODO].contains(&&*call.name)
        }
        Block::Thinking { .. } => true,
        _ => false,
    }
}

/// A run of calls in one line, such as `Read 12 files, ran 3 commands`.
pub fn run_summary(blocks: &[Block]) -> String {
    const DEEDS: [(&[&str], &str, &str); 7] = [
        (&["read_skill"], "read", "skill file"),
        (&["read"], "read", "file"),
        (&["list", "search", "find_skills"], "made", "look-up"),
        (&["write", "edit"], "made", "edit"),
        (&["shell"], "ran", "command"),
        (&["web_fetch"], "fetched", "page"),
        (&[], "made", "other call"),
    ];
    let (mut counts, mut denied, mut failed) = ([0; DEEDS.len()], 0, 0);
    for block in blocks {
        match block {
            Block::Tool { approval: Some(approval), .. } if approval.decision == Some(Decision::Deny) => denied += 1,
            Block::Tool { result: Some(result), .. } if !result.ok => failed += 1,
            Block::Tool { call, .. } => {
                counts[DEEDS.iter().position(|(names, ..)| names.contains(&&*call.name)).unwrap_or(DEEDS.len() - 1)] +=
                    1;
            }
            _ => {}
        }
    }
    let done = DEEDS.iter().zip(counts).filter(|(_, count)| *count > 0);
    let mut parts: Vec<String> =
        done.map(|((_, verb, noun), count)| format!("{verb} {}", counted(count, noun))).collect();
    parts.extend((denied > 0).then(|| format!("{} denied", counted(denied, "call"))));
    parts.extend((failed > 0).then(|| format!("{} failed", counted(failed, "call"))));
    capitalised(&parts.join(", "))
}
