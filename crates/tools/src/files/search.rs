use std::io::{self, ErrorKind};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use cap_std::fs::File;
use ignore::overrides::{Override, OverrideBuilder};
use regex::Regex;
use serde::Deserialize;
use serde_json::json;
use skilldock_agent::{ToolOutput, ToolSpec};
use skilldock_base::permissions::open_regular;

use super::lines::Lines;
use super::{MAX_RESULT_BYTES, walk};
use crate::toolbox::tool_spec;
use crate::{Access, Permissions};

pub(crate) const NAME: &str = "search";
const MAX_MATCHES: usize = 200;
const MAX_EXCERPT_BYTES: usize = 300;
const TIME_LIMIT: Duration = Duration::from_secs(20);

#[derive(Deserialize)]
pub(crate) struct Arguments {
    pattern: String,
    path: Option<PathBuf>,
    glob: Option<String>,
}

pub(crate) fn spec(working_dir: &str) -> ToolSpec {
    let description = "Find the lines of text files that match a pattern. What .gitignore names is skipped.";
    let properties = json!({
        "pattern": { "type": "string", "description": "A regular expression. Start with (?i) for any case." },
        "path": {
            "type": "string",
            "description": format!("A folder or file. Default: the project folder, {working_dir}."),
        },
        "glob": { "type": "string", "description": "Only such files, as in *.rs or src/**/*.ts." },
    });
    tool_spec(NAME, description, properties, &["pattern"])
}

pub(crate) fn call(permissions: &Permissions, arguments: Arguments) -> Result<ToolOutput, String> {
    let Arguments { pattern, path, glob } = arguments;
    let pattern = Regex::new(&pattern).map_err(|error| format!("The pattern is not valid: {error}"))?;
    let checked = permissions.locate(&path.unwrap_or_default(), Access::Read)?;
    let wanted = file_filter(&checked.real, glob).map_err(|error| format!("The glob is not valid: {error}."))?;
    let mut search = Search { pattern, started: Instant::now(), matches: 0, text: String::new() };
    let mut secret_files = 0_usize;
    let searched = match checked.open_file() {
        Ok(_) if checked.is_secret => {
            secret_files += 1;
            Ok(())
        }
        Ok(file) => search.file(file, &checked.shown),
        Err(error) if error.kind() == ErrorKind::IsADirectory => {
            walk::walk(permissions, &checked, &mut |folder, name, real| {
                let is_wanted = !wanted.matched(real, false).is_ignore();
                if is_wanted && permissions.is_secret_file(real) {
                    secret_files += 1;
                } else if is_wanted {
                    // In a whole folder, binary and unreadable files are to be expected.
                    let _ = open_regular(folder, name).and_then(|file| search.file(file, &permissions.shown(real)));
                }
                if search.is_at_limit() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })
        }
        Err(error) => Err(error),
    };
    searched.map_err(|error| checked.explain(&error))?;
    if search.is_at_limit() {
        search.text.push_str("[The search stopped at its limit. Narrow the pattern, the path or the glob.]");
    } else if search.matches == 0 {
        search.text.push_str("[No line matches.]");
    }
    if secret_files > 0 {
        let line_end = if search.text.ends_with('\n') { "" } else { "\n" };
        let files = if secret_files == 1 { "file was" } else { "files were" };
        let why = "Files such as .env usually hold secrets, and only the read tool can ask the user for them";
        search.text.push_str(&format!("{line_end}[{secret_files} {files} skipped. {why}.]"));
    }
    Ok(ToolOutput::success(search.text))
}

fn file_filter(folder: &Path, glob: Option<String>) -> Result<Override, ignore::Error> {
    OverrideBuilder::new(folder).add(&glob.unwrap_or_default())?.build()
}

struct Search {
    pattern: Regex,
    started: Instant,
    matches: usize,
    text: String,
}

impl Search {
    fn is_at_limit(&self) -> bool {
        self.matches == MAX_MATCHES || self.text.len() > MAX_RESULT_BYTES || self.started.elapsed() > TIME_LIMIT
    }

    fn file(&mut self, file: File, shown: &str) -> io::Result<()> {
        let (mut lines, mut number) = (Lines::new(file)?, 0_u64);
        while !self.is_at_limit()
            && let Some(line) = lines.next_line()?
        {
            number += 1;
            if let Some(found) = self.pattern.find(&line) {
                self.matches += 1;
                self.text.push_str(&format!("{shown}:{number}:{}\n", excerpt(&line, found.start())));
            }
        }
        Ok(())
    }
}

fn excerpt(line: &str, around: usize) -> String {
    let latest_start = line.len().saturating_sub(MAX_EXCERPT_BYTES);
    let start = line.floor_char_boundary(around.saturating_sub(MAX_EXCERPT_BYTES / 3).min(latest_start));
    let end = line.ceil_char_boundary(start + MAX_EXCERPT_BYTES);
    let mark = |is_cut: bool| if is_cut { "…" } else { "" };
    format!("{}{}{}", mark(start > 0), &line[start..end], mark(end < line.len()))
}
