//! The assertions that need no model.

use std::io::Read;
use std::path::Path;

use regex::Regex;
use serde_json::Value;
use skilldock_base::blocking;
use skilldock_base::text::decode;
use skilldock_protocol::{Assertion, AssertionKind, Block, Grade, ToolCall, Turn};
use skilldock_tools::{Access, Permissions, Workspace, run_check};

const MAX_FILE_BYTES: u64 = 16 << 20;
const EVIDENCE_BYTES: usize = 300;

/// What the model said after its last call.
pub(crate) fn answer_of(turn: &Turn) -> String {
    let last = turn.blocks.rsplit(|block| matches!(block, Block::Tool { .. })).next().unwrap_or_default();
    let texts =
        last.iter().filter_map(|block| if let Block::Text { text, .. } = block { Some(text.as_str()) } else { None });
    texts.collect::<Vec<_>>().join("\n\n")
}

/// Each with whether it succeeded.
pub(crate) fn calls_of(turn: &Turn) -> impl Iterator<Item = (&ToolCall, bool)> {
    turn.blocks.iter().filter_map(|block| match block {
        Block::Tool { call, result, .. } => Some((call, result.as_ref().is_some_and(|it| it.ok))),
        _ => None,
    })
}

pub(crate) fn start_of(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// None if there is no such file. A link that the run left is not followed out of its folder.
pub(crate) async fn file_text(workspace: &Workspace, path: &str) -> Option<String> {
    let (workspace, path) = (workspace.clone(), path.to_owned());
    let read = move || {
        let (checked, mut bytes) =
            (Permissions::new(&workspace).locate(Path::new(&path), Access::Read).ok()?, Vec::new());
        checked.open_file().ok()?.take(MAX_FILE_BYTES).read_to_end(&mut bytes).ok()?;
        Some(decode(&bytes).text.into_owned())
    };
    blocking(read).await.ok()?
}

/// A sentence is left for the judge, with no grade.
pub(crate) async fn grade(assertion: &Assertion, turn: &Turn, workspace: &Workspace, suite_folder: &Path) -> Grade {
    let Assertion { kind, value, path, status } = assertion;
    let graded = |passed, evidence: String| Grade {
        passed,
        evidence: start_of(&evidence, EVIDENCE_BYTES).to_owned(),
        overruled: None,
    };
    let (place, text) = match path.as_str() {
        "" => ("The answer", Some(answer_of(turn))),
        path => (path, file_text(workspace, path).await),
    };
    let Some(text) = text else { return graded(Some(false), format!("There is no file {path}.")) };
    let (passed, evidence) = match kind {
        AssertionKind::Sentence => return Grade::default(),
        AssertionKind::Contains | AssertionKind::FileContains | AssertionKind::NotContains => {
            let is_there = text.replace("\r\n", "\n").contains(value);
            (
                is_there != (*kind == AssertionKind::NotContains),
                format!("{place} {} it.", if is_there { "has" } else { "lacks" }),
            )
        }
        AssertionKind::Regex => match Regex::new(value).ok().and_then(|regex| regex.find(&text)) {
            Some(found) => (true, format!("It matches: {}", found.as_str())),
            None => (false, format!("{place} has no match.")),
        },
        AssertionKind::ValidJson => {
            match serde_json::from_str::<Value>(if path.is_empty() { unfenced(&text) } else { &text }) {
                Ok(_) => (true, format!("{place} is valid JSON.")),
                Err(error) => (false, format!("{place} is not JSON: {error}.")),
            }
        }
        AssertionKind::FileExists => (true, format!("{path} is there.")),
        AssertionKind::ToolUsed => {
            let is_it = |name: &str| name.eq_ignore_ascii_case(value) || name == skilldock_tools::our_tool_name(value);
            let count = calls_of(turn).filter(|(call, _)| is_it(&call.name)).count();
            (count > 0, format!("Calls of it: {count}."))
        }
        AssertionKind::Command => match run_check(workspace.clone(), suite_folder.to_owned(), value.clone()).await {
            Ok((code, output)) => {
                let end = &output[output.ceil_char_boundary(output.len().saturating_sub(EVIDENCE_BYTES - 30))..];
                (code == *status, format!("Exit status {code}. {}", end.trim()))
            }
            Err(cause) => return graded(None, cause),
        },
    };
    graded(Some(passed), evidence)
}

/// The inside of an answer that is one code block, or else all of it.
fn unfenced(answer: &str) -> &str {
    let inside = answer.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```")?.split_once('\n'));
    inside.map_or(answer, |(_, code)| code)
}
