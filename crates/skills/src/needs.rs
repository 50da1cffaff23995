//! What a skill asks for that this machine or Skilldock lacks, as far as its text and files show it.

use std::collections::BTreeSet;
use std::path::Path;

use crate::split_frontmatter;

/// Only these count, since the first word of a line of code may be anything.
const PROGRAMS: &str = "aws az bun cargo convert curl deno docker dot dotnet ffmpeg gcloud gh git go helm java jq \
    kubectl libreoffice magick make node npm npx pandoc pdftoppm pdftotext php pip pip3 pnpm psql pwsh python python3 \
    qpdf rg ruby soffice sqlite3 terraform tesseract uv uvx yarn";
const INTERPRETERS: [(&str, &str); 6] =
    [("cjs", "node"), ("js", "node"), ("mjs", "node"), ("ps1", "pwsh"), ("py", "python3"), ("rb", "ruby")];
/// A sentence for each. `files` are those of its folder, and `mcp_servers` the names of those that are set up.
pub fn unmet_needs<'a>(text: &str, files: impl Iterator<Item = &'a str>, mcp_servers: &[String]) -> Vec<String> {
    let (frontmatter, body) = split_frontmatter(text);
    let by_file = |file: &str| {
        let extension = Path::new(file).extension()?;
        INTERPRETERS.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)).map(|(_, program)| *program)
    };
    let scripts = files.filter(|file| file.starts_with("scripts/")).filter_map(by_file);
    let programs: BTreeSet<&str> = programs_in(body).chain(scripts).collect();
    let absent: Vec<&str> = programs.into_iter().filter(|program| which::which_global(program).is_err()).collect();

    let mut needs = Vec::new();
    if !absent.is_empty() {
        needs.push(format!("It runs programs that are not installed: {}.", absent.join(", ")));
    }
    let named = text.split("mcp__").skip(1).filter_map(|rest| Some(rest.split_once("__")?.0));
    let is_name = |name: &&str| name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
    let is_set_up = |name: &str| mcp_servers.iter().any(|server| server.eq_ignore_ascii_case(name));
    let servers: BTreeSet<&str> = named.filter(is_name).filter(|name| !is_set_up(name)).collect();
    if !servers.is_empty() {
        needs.push(format!("It calls MCP servers that are not set up: {}.", Vec::from_iter(servers).join(", ")));
    }
    if body.contains("WebSearch") {
        needs.push("It searches the web, which needs an MCP server for that.".to_owned());
    }
    if frontmatter.lines().any(|line| line.starts_with("hooks:")) {
        needs.push("It has hooks, which do not run here.".to_owned());
    }
    needs
}

/// The known programs that start a line of a shell's code block.
fn programs_in(body: &str) -> impl Iterator<Item = &str> {
    let mut language = None;
    body.lines().map(str::trim).filter_map(move |line| {
        if let Some(tag) = line.strip_prefix("```") {
            language = language.xor(Some(tag.trim()));
        }
        language.filter(|tag| matches!(*tag, "" | "!" | "bash" | "console" | "sh" | "shell" | "zsh"))?;
        let word = line.trim_start_matches("$ ").split_whitespace().next()?;
        PROGRAMS.split_whitespace().any(|known| known == word).then_some(word)
    })
}
