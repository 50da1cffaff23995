//! One of the agent's tool calls, which is told in parts that replace each other field by field.

use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use skilldock_agent::{ToolOutput, ToolSpec};
use skilldock_base::diff::file_diff;
use skilldock_base::text::decode;
use skilldock_tools::{Access, Permissions};

use super::endpoint::SERVER_NAME;
use super::messages::{CallContent, CallUpdate, Diff};
use crate::DelegatedTurn;
use crate::peer::list;

const MAX_OLD_TEXT_BYTES: u64 = 2 << 20;
const MAX_PRINTED_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Call {
    pub title: String,
    pub input: Value,
    kind: String,
    status: String,
    texts: Vec<String>,
    diffs: Vec<Diff>,
    locations: Vec<PathBuf>,
    raw_output: Value,
    printed: String,
    exit_code: Option<i64>,
    is_mcp: bool,
    pub has_result: bool,
}

impl Call {
    /// Takes in an update, and gives what its command has newly printed.
    pub fn merge(&mut self, update: CallUpdate) -> Option<String> {
        replace(&mut self.title, update.title);
        replace(&mut self.kind, update.kind);
        replace(&mut self.status, update.status);
        // A request for permission may blank what an earlier update told.
        replace(&mut self.input, update.raw_input.filter(|input| *input != json!({})));
        replace(&mut self.raw_output, update.raw_output);
        let locations = update.locations.filter(|all| !all.is_empty());
        replace(&mut self.locations, locations.map(|all| all.into_iter().filter_map(|it| it.path).collect()));
        if let Some(parts) = update.content {
            let mut diffs = Vec::new();
            self.texts.clear();
            for part in parts {
                match part {
                    CallContent::Content { content } => self.texts.extend(content.text),
                    CallContent::Diff(diff) => diffs.push(diff),
                    CallContent::Other => {}
                }
            }
            // A result's content may replace the diff that it confirms.
            replace(&mut self.diffs, Some(diffs).filter(|diffs| !diffs.is_empty()));
        }
        let meta = &update.meta;
        self.is_mcp |= meta["is_mcp_tool_call"] == true;
        self.exit_code = meta["terminal_exit"]["exit_code"].as_i64().or(self.exit_code);
        let delta = ["terminal_output_delta", "terminal_output"].iter().find_map(|name| meta[name]["data"].as_str())?;
        self.printed.push_str(delta);
        if self.printed.len() > 2 * MAX_PRINTED_BYTES {
            self.printed = crate::words::shortened(&self.printed, MAX_PRINTED_BYTES);
        }
        Some(delta.to_owned())
    }

    /// Claude Code tells a write as a new file, which would hide what is overwritten, and an edit by one place alone.
    /// Call it before the change.
    pub fn read_old_texts(&mut self, permissions: &Permissions) {
        let places = if self.input["replace_all"] == true { usize::MAX } else { 1 };
        for diff in &mut self.diffs {
            let checked = permissions.locate(&diff.path, Access::Read).ok().filter(|checked| !checked.is_secret);
            let (file, mut bytes) = (checked.and_then(|checked| checked.open_file().ok()), Vec::new());
            if file.is_none_or(|file| file.take(MAX_OLD_TEXT_BYTES).read_to_end(&mut bytes).is_err()) {
                continue;
            }
            let whole = decode(&bytes).into_text().unwrap_or_else(|| "[Binary content]\n".to_owned());
            match diff.old_text.as_deref() {
                None => {}
                Some(part) if self.input["old_string"] == part && !part.is_empty() && whole.contains(part) => {
                    diff.new_text = Some(whole.replacen(part, diff.new_text.as_deref().unwrap_or_default(), places));
                }
                Some(_) => continue,
            }
            diff.old_text = Some(whole);
        }
    }

    pub fn is_read(&self) -> bool {
        self.kind == "read"
    }

    /// A call may be announced before its input has streamed in, and ours cannot change once shown.
    pub fn is_ready(&self) -> bool {
        !matches!(self.status.as_str(), "" | "pending") || self.input.as_object().is_some_and(|it| !it.is_empty())
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.status.as_str(), "completed" | "failed")
    }

    /// An MCP call as `mcp__SERVER__TOOL`, where the agent tells as much.
    pub fn mcp_name(&self) -> Option<String> {
        if self.is_mcp {
            return Some(format!("mcp__{}__{}", self.input["server"].as_str()?, self.input["tool"].as_str()?));
        }
        Some(self.title.as_str()).filter(|title| self.is_plain() && title.starts_with("mcp__")).map(str::to_owned)
    }

    /// The title of any other kind may be of the model's choosing.
    fn is_plain(&self) -> bool {
        matches!(self.kind.as_str(), "" | "other")
    }

    /// Whether it goes to our endpoint, which shows it and asks for it. Each agent names such a call in its own way.
    pub fn is_ours(&self, specs: &[ToolSpec]) -> bool {
        let mcp_name = self.mcp_name();
        specs.iter().any(|ToolSpec { name, .. }| {
            let titles = [format!("{name} ({SERVER_NAME} MCP Server)"), format!("{SERVER_NAME}_{name}")];
            mcp_name == Some(format!("mcp__{SERVER_NAME}__{name}")) || (self.is_plain() && titles.contains(&self.title))
        })
    }

    pub fn command(&self) -> Option<String> {
        match &self.input["command"] {
            _ if self.is_mcp || self.kind != "execute" => None,
            Value::String(command) => Some(command.clone()),
            Value::Array(words) => shlex::try_join(words.iter().filter_map(Value::as_str)).ok(),
            _ => None,
        }
    }

    /// Every file that it names, once.
    pub fn paths(&self) -> Vec<&Path> {
        let paths = self.diffs.iter().map(|diff| &diff.path).chain(&self.locations);
        let mut paths: Vec<&Path> = paths.map(PathBuf::as_path).collect();
        paths.sort();
        paths.dedup();
        paths
    }

    pub fn shown_paths(&self, folder: &Path) -> String {
        self.paths().into_iter().map(|path| shown(path, folder)).collect::<Vec<_>>().join(", ")
    }

    /// Its name and arguments, as those of our own tool where there is a like one.
    pub fn shape(&self, folder: &Path) -> (String, Value) {
        let (kind, path) = (self.kind.as_str(), self.shown_paths(folder));
        let input = if self.is_mcp { &self.input["arguments"] } else { &self.input };
        let mut arguments = input.as_object().cloned().unwrap_or_default();
        let name = if let Some(name) = self.mcp_name() {
            name
        } else if let Some(command) = self.command() {
            return ("shell".to_owned(), json!({ "command": command }));
        } else if matches!(kind, "read" | "edit") && !path.is_empty() {
            arguments.insert("path".to_owned(), path.into());
            kind.to_owned()
        } else {
            // The page tells a call with one of these names by a field that this one may lack.
            let is_taken = self.is_plain() || matches!(kind, "read" | "edit" | "search");
            arguments.entry("title").or_insert_with(|| self.title.as_str().into());
            if is_taken { "tool" } else { kind }.to_owned()
        };
        (name, arguments.into())
    }

    pub fn diff(&self, folder: &Path) -> Option<String> {
        let diffs = self.diffs.iter().map(|Diff { path, old_text, new_text }| {
            file_diff(&shown(path, folder), old_text.as_deref(), new_text.as_deref().unwrap_or_default())
        });
        Some(diffs.collect::<String>()).filter(|diff| !diff.is_empty())
    }

    pub fn output(&self, turn: &DelegatedTurn) -> ToolOutput {
        let ok = self.status == "completed" && self.exit_code.is_none_or(|code| code == 0);
        let mut text = if self.printed.is_empty() { self.said() } else { self.printed.clone() };
        if let Some(code) = self.exit_code.filter(|code| *code != 0) {
            text = format!("{text}\n[Exit status {code}]").trim_start().to_owned();
        }
        let read_paths = if self.is_read() { self.paths() } else { Vec::new() };
        let skills = &turn.reachable_skills;
        let mut skill_files = read_paths.into_iter().filter(|path| path.ends_with("SKILL.md"));
        let skill_read = skill_files.find_map(|path| skills.holding(path)).or_else(|| {
            let command = self.input["command"].to_string();
            skills.printed_by(&command, &turn.working_dir, &text)
        });
        let diff = self.diff(&turn.working_dir).filter(|_| ok);
        ToolOutput { ok, text, skill_read, diff, ..ToolOutput::default() }
    }

    fn said(&self) -> String {
        let raw = &self.raw_output;
        let mut parts: Vec<&str> = self.texts.iter().map(String::as_str).collect();
        if parts.is_empty() {
            parts.extend(list(&raw["result"]["content"]).iter().filter_map(|part| part["text"].as_str()));
        }
        match raw {
            _ if !parts.is_empty() => parts.join("\n"),
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            _ => format!("{raw:#}"),
        }
    }
}

fn shown(path: &Path, folder: &Path) -> String {
    path.strip_prefix(folder).unwrap_or(path).display().to_string()
}

fn replace<T>(field: &mut T, new: Option<T>) {
    if let Some(new) = new {
        *field = new;
    }
}
