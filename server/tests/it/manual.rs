//! The parts of the manual that are made from the code. With `UPDATE_MANUAL=1`, these tests write them.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

const START: &str = "<!-- generated -->\n";
const END: &str = "<!-- /generated -->";

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn assert_generated(page: &str, text: &str) {
    let old = fs::read_to_string(in_repository(page)).unwrap();
    let new = format!("{}{START}{text}\n{}", &old[..old.find(START).unwrap()], &old[old.find(END).unwrap()..]);
    if std::env::var_os("UPDATE_MANUAL").is_some() {
        return fs::write(in_repository(page), new).unwrap();
    }
    assert!(old == new, "{page} is out of date. Run this test again with UPDATE_MANUAL=1.");
}

/// Each argument or option of a page of `--help`, with the first paragraph about it.
fn arguments(page: &str) -> Vec<(String, String)> {
    let mut rows: Vec<(String, String)> = Vec::new();
    for line in page.lines().filter(|line| line.starts_with("  ")) {
        let (name, about) = line.trim().split_once("  ").unwrap_or((line.trim(), ""));
        match rows.last_mut() {
            Some((_, about)) if line.starts_with("        ") && about.is_empty() => *about = line.trim().to_owned(),
            _ if line.starts_with("        ") => {}
            _ => rows.push((name.to_owned(), about.trim().to_owned())),
        }
    }
    rows.retain(|(name, _)| !["--color", "--no-color", "-h,", "-V,"].iter().any(|common| name.starts_with(common)));
    rows
}

#[tokio::test]
async fn the_reference_has_every_command_and_option() {
    let (mut text, mut described) = (String::new(), HashSet::new());
    for page in &crate::help::pages().await[1..] {
        let usage = page.lines().find_map(|line| line.strip_prefix("Usage: ")).unwrap().replace(" [OPTIONS]", "");
        text += &format!("\n### `{usage}`\n\n{}.\n\n", page.lines().next().unwrap());
        let mut again = Vec::new();
        for (name, about) in arguments(page) {
            let short = name.split(' ').find(|word| word.starts_with("--")).unwrap_or(&name).to_owned();
            match described.insert((short.clone(), about.clone())) {
                true => text += &format!("- `{name}`: {}\n", about.replace('*', "\\*")),
                false => again.push(format!("`{short}`")),
            }
        }
        if !again.is_empty() {
            text += &format!("- As above: {}\n", again.join(", "));
        }
    }
    assert_generated("docs/reference/commands.md", &text);
}

/// A line for each field of a struct, with its key and its comment.
fn keys(file: &str, name: &str) -> String {
    let source = fs::read_to_string(in_repository(&format!("crates/config/src/{file}"))).unwrap();
    let body = source.split_once(&format!("pub struct {name} {{")).unwrap().1.split_once("\n}").unwrap().0;
    let (mut text, mut about, mut renamed) = (String::new(), String::new(), None);
    for line in body.lines().map(str::trim) {
        if let Some(comment) = line.strip_prefix("///") {
            about += comment;
        } else if let Some((_, rest)) = line.split_once("rename = \"") {
            renamed = rest.split('"').next().map(str::to_owned);
        } else if let Some((field, _)) = line.strip_prefix("pub ").and_then(|rest| rest.split_once(':')) {
            assert!(!about.is_empty(), "{name}::{field} needs a comment for the manual");
            let capital = |(place, word): (usize, &str)| match place {
                0 => word.to_owned(),
                _ => word[..1].to_uppercase() + &word[1..],
            };
            let key = renamed.take().unwrap_or_else(|| field.split('_').enumerate().map(capital).collect());
            text += &format!("- `{key}`:{}\n", std::mem::take(&mut about));
        }
    }
    text
}

#[test]
fn the_reference_has_every_key_of_the_config() {
    let parts = [
        ("The top level", "schema.rs", "Config"),
        ("An agent", "schema.rs", "AgentConfig"),
        ("An agent's `chat`", "schema.rs", "ChatConfig"),
        ("An MCP server", "mcp/mod.rs", "McpServerConfig"),
    ];
    let parts = parts.map(|(title, file, name)| format!("\n### {title}\n\n{}", keys(file, name)));
    assert_generated("docs/reference/configuration.md", &parts.concat());
}
