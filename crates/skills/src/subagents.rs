//! Claude Code's subagents: Markdown files in a folder named `agents`.

use std::fs;
use std::path::Path;

use crate::commands::is_command_file;
use crate::read::{read_bytes, text_of};
use crate::{Library, parse_skill, split_frontmatter};

const MAX_FILES_A_FOLDER: usize = 500;

/// A kind of subagent.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Subagent {
    pub name: String,
    pub prompt: String,
    /// The only tools that it has, by Claude Code's names. None for all.
    pub tools: Option<Vec<String>>,
    pub denied_tools: Vec<String>,
}

impl Library {
    /// Reads those of a trusted project, the user, the plugins in force and `other_plugins`, the strongest first.
    pub fn subagents(&self, other_plugins: &[&Path]) -> Vec<Subagent> {
        let others = other_plugins.iter().map(|plugin| plugin.join("agents"));
        let folders = self.subagent_folders.iter().cloned().chain(others);
        let entries =
            folders.filter_map(|it| fs::read_dir(it).ok()).flat_map(|it| it.flatten().take(MAX_FILES_A_FOLDER));
        entries.filter(|entry| is_command_file(&entry.file_name())).filter_map(|entry| read(&entry.path())).collect()
    }
}

fn read(file: &Path) -> Option<Subagent> {
    let bytes = read_bytes(file).ok()?;
    let (text, name) =
        (text_of(&bytes, file).ok()?, parse_skill(&bytes, file.file_stem()?.to_str()?).frontmatter?.name);
    let (frontmatter, body) = split_frontmatter(&text);
    let denied_tools = names(frontmatter, "disallowedTools:").unwrap_or_default();
    Some(Subagent { name, prompt: body.trim().to_owned(), tools: names(frontmatter, "tools:"), denied_tools })
}

/// A list that is written with commas, or in either of YAML's ways. These files are often not valid YAML.
fn names(frontmatter: &str, key: &str) -> Option<Vec<String>> {
    let mut lines = frontmatter.lines().skip_while(|line| !line.starts_with(key));
    let first = &lines.next()?[key.len()..];
    let value = std::iter::once(first).chain(lines.take_while(|line| line.starts_with([' ', '-'])));
    let words = value.flat_map(|line| line.split(|letter: char| letter.is_whitespace() || ",[]\"'".contains(letter)));
    let names: Vec<String> = words.filter(|word| !matches!(*word, "" | "-")).map(str::to_owned).collect();
    (!names.is_empty() || first.contains('[')).then_some(names)
}
