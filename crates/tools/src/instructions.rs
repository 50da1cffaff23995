//! A project's AGENTS.md or CLAUDE.md files, and those that they import, for the prompt.

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use skilldock_base::project::project_root;
use skilldock_base::text::{decode, decode_start};

use crate::{CheckedPath, Permissions};

const NAMES: [(&str, &str); 3] = [("", "AGENTS.md"), ("", "CLAUDE.md"), (".claude", "CLAUDE.md")];
const MAX_FILES: usize = 20;
const MAX_IMPORT_DEPTH: usize = 5;
const MAX_KILOBYTES: usize = 64;
const MAX_BYTES: usize = MAX_KILOBYTES * 1024;

#[derive(Debug, Default, PartialEq)]
pub struct Instructions {
    pub text: Option<String>,
    /// What the person should know about a file that was cut or left out.
    pub notice: Option<String>,
}

/// One file for each folder from the repository's root down to the project folder, each followed by its imports.
pub fn project_instructions(permissions: &Permissions) -> Instructions {
    let bound = project_root(&permissions.working_dir);
    let mut folders: Vec<&Path> = permissions.working_dir.ancestors().take_while(|it| it.starts_with(&bound)).collect();
    folders.reverse();
    let mut joined =
        Joined { permissions, bound: &bound, seen: HashSet::new(), parts: Vec::new(), notices: Vec::new() };
    for folder in folders {
        let mut files = NAMES.into_iter().filter_map(|(inner, name)| find_in_any_case(&folder.join(inner), name));
        files.any(|file| joined.add(&file, 0));
        // One that imports the first was written to add to it.
        let adds = |file: &PathBuf| {
            read_within(permissions, file, &bound)
                .is_ok_and(|(text, _)| imports(&text).any(|it| it.ends_with("AGENTS.md")))
        };
        for file in files.filter(adds).chain(find_in_any_case(folder, "CLAUDE.local.md")) {
            joined.add(&file, 0);
        }
    }
    let join = |parts: Vec<String>, gap| (!parts.is_empty()).then(|| parts.join(gap));
    joined.notices.dedup();
    Instructions { text: join(joined.parts, "\n\n"), notice: join(joined.notices, " ") }
}

struct Joined<'a> {
    permissions: &'a Permissions,
    bound: &'a Path,
    seen: HashSet<PathBuf>,
    parts: Vec<String>,
    notices: Vec<String>,
}

impl Joined<'_> {
    /// Whether the model now has the file.
    fn add(&mut self, file: &Path, depth: usize) -> bool {
        let real = file.canonicalize().unwrap_or_else(|_| file.to_owned());
        if self.seen.contains(&real) {
            return true;
        }
        if depth > 0 && self.parts.len() >= MAX_FILES {
            self.notices
                .push(format!("The project's instructions import over {MAX_FILES} files. The rest were left out."));
            return false;
        }
        let shown = self.shown(if depth == 0 { file } else { &real });
        let read = read_within(self.permissions, file, self.bound);
        let read = read.map_err(|error| self.notices.push(format!("{shown} was left out: {error}.")));
        let Some((text, is_cut)) = read.ok().filter(|(text, _)| !text.is_empty()) else { return false };
        if is_cut {
            self.notices.push(format!("{shown} is over {MAX_KILOBYTES} KB, so the model got only its start."));
        }
        self.parts.push(format!("# Project instructions from {shown}\n\n{text}"));
        self.seen.insert(real.clone());
        for name in imports(&text).filter(|_| depth < MAX_IMPORT_DEPTH) {
            let imported = match (name.strip_prefix("~/"), &self.permissions.home) {
                (Some(rest), Some(home)) => home.join(rest),
                _ => real.with_file_name(name),
            };
            // Any other word after an @ is a person's or a package's name.
            if imported.is_file() {
                self.add(&imported, depth + 1);
            }
        }
        true
    }

    /// From the project folder.
    fn shown(&self, file: &Path) -> String {
        let mut above =
            self.permissions.working_dir.ancestors().take_while(|it| it.starts_with(self.bound)).enumerate();
        let inside = above.find_map(|(height, folder)| Some(("../".repeat(height), file.strip_prefix(folder).ok()?)));
        let (up, rest) = inside.unwrap_or((String::new(), file));
        format!("{up}{}", rest.display())
    }
}

/// The words that start with `@`, outside code.
fn imports(text: &str) -> impl Iterator<Item = &str> {
    let prose = text.split("```").step_by(2).flat_map(str::lines).flat_map(|line| line.split('`').step_by(2));
    let names =
        prose.flat_map(str::split_whitespace).filter_map(|word| word.trim_start_matches(['(', '*']).strip_prefix('@'));
    names
        .filter_map(|name| name.split('#').next())
        .map(|name| name.trim_end_matches(['.', ',', ';', ':', ')', '!', '?', '*']))
}

fn find_in_any_case(folder: &Path, name: &str) -> Option<PathBuf> {
    let exact = folder.join(name);
    if exact.symlink_metadata().is_ok() {
        return Some(exact);
    }
    let entries = folder.read_dir().ok()?.flatten();
    entries.filter(|entry| entry.file_name().eq_ignore_ascii_case(name)).map(|entry| entry.path()).min()
}

/// The text, and whether there was more.
fn read_within(permissions: &Permissions, file: &Path, bound: &Path) -> io::Result<(String, bool)> {
    let target = file.canonicalize()?;
    if !target.starts_with(bound) {
        return Err(io::Error::other("it leads out of the project"));
    }
    if permissions.is_private(&target) || permissions.is_secret_file(&target) {
        return Err(io::Error::other("it leads to a file that may hold secrets"));
    }
    if !target.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    // A pipe or a link may have taken the file's place since, which this refuses.
    let opened = CheckedPath::within(bound, String::new(), target)?.open_file()?;
    let mut bytes = Vec::new();
    opened.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    let is_cut = bytes.len() > MAX_BYTES;
    bytes.truncate(MAX_BYTES);
    let text = if is_cut { decode_start(&bytes) } else { decode(&bytes) }.text.replace("\r\n", "\n");
    // The cut may fall inside a letter.
    Ok((text.trim_end_matches(char::REPLACEMENT_CHARACTER).trim().to_owned(), is_cut))
}
