//! Plain facts about a skill's files that are easy to miss. None of them says that a skill is safe or harmful.

use std::collections::BTreeSet;

const MAX_LINES: usize = 3;
const MAX_HOSTS: usize = 10;
const QUOTE_BYTES: usize = 120;
const DOWNLOADERS: [&str; 6] = ["curl", "invoke-restmethod", "invoke-webrequest", "irm", "iwr", "wget"];
const RUNNERS: [&str; 9] = ["bash", "eval", "iex", "invoke-expression", "node", "python", "python3", "sh", "zsh"];

/// A sentence each, about the lines of the file `name` that `before` did not have.
pub(super) fn facts_about(name: &str, text: &str, before: &str) -> Vec<String> {
    let known: BTreeSet<&str> = before.lines().collect();
    let lines = || (1..).zip(text.lines()).filter(|(_, line)| !known.contains(line));
    let hidden = lines().filter_map(|(number, line)| {
        Some(format!("{name}, line {number}, has an invisible character, U+{:04X}.", u32::from(hidden_in(line)?)))
    });
    let runs = lines().filter(|(_, line)| downloads_and_runs(line)).map(|(number, line)| {
        format!(
            "{name}, line {number}, downloads something and runs it: {}",
            &line.trim()[..line.trim().floor_char_boundary(QUOTE_BYTES)]
        )
    });
    let is_skill_file = name.eq_ignore_ascii_case("SKILL.md");
    let outside = lines().find(|(_, line)| is_skill_file && ["(../../", "`../../"].iter().any(|it| line.contains(it)));
    let outside = outside.map(|(number, _)| {
        format!("{name}, line {number}, names a file outside the skill, which does not come with it.")
    });
    let pointer = text
        .starts_with("version https://git-lfs")
        .then(|| format!("{name} is only a Git LFS pointer, and not the file itself."));
    hidden.take(MAX_LINES).chain(runs.take(MAX_LINES)).chain(outside).chain(pointer).collect()
}

/// A joiner or a direction mark is ordinary beside the emoji and scripts that need one.
fn hidden_in(line: &str) -> Option<char> {
    let mut letters = [' '].into_iter().chain(line.chars()).zip(line.chars());
    letters.find_map(|(before, letter)| match letter {
        '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e01ef}' => {
            Some(letter)
        }
        '\u{200c}'..='\u{200f}' if before.is_ascii() => Some(letter),
        _ => None,
    })
}

fn downloads_and_runs(line: &str) -> bool {
    let line = line.to_lowercase();
    let has = |text: &str, names: &[&str]| {
        text.split(|it: char| !it.is_alphanumeric() && it != '-').any(|word| names.contains(&word))
    };
    let starts_runner = |rest: &str| {
        let mut words = rest
            .split([' ', '`', ')', '"', '\''])
            .filter(|word| !matches!(*word, "" | "sudo") && !word.starts_with('-'));
        words.next().is_some_and(|program| RUNNERS.contains(&program.rsplit('/').next().unwrap_or_default()))
    };
    let piped = line.rsplit_once('|').is_some_and(|(before, after)| has(before, &DOWNLOADERS) && starts_runner(after));
    piped
        || line.split_once('(').is_some_and(|(before, inside)| {
            has(before, &RUNNERS) && DOWNLOADERS.iter().any(|it| inside.starts_with(it))
        })
}

/// The hosts of the web addresses in `text`.
pub(super) fn hosts_in(text: &str) -> BTreeSet<String> {
    let authorities = text
        .split("://")
        .skip(1)
        .filter_map(|rest| rest.split(|it: char| !it.is_alphanumeric() && !".-:@_".contains(it)).next());
    let hosts =
        authorities.filter_map(|it| it.rsplit('@').next()?.split(':').next()).map(|host| host.trim_end_matches('.'));
    hosts.filter(|host| host.contains('.')).map(str::to_lowercase).collect()
}

pub(super) fn new_hosts(hosts: &BTreeSet<String>) -> Option<String> {
    let named: Vec<&str> = hosts.iter().take(MAX_HOSTS).map(String::as_str).collect();
    let more = (hosts.len() > MAX_HOSTS).then(|| format!(" and {} more", hosts.len() - MAX_HOSTS));
    (!named.is_empty()).then(|| format!("It adds addresses at {}{}.", named.join(", "), more.unwrap_or_default()))
}

/// By its name or its first line.
pub fn is_script(name: &str, bytes: &[u8]) -> bool {
    const EXTENSIONS: &str = "sh bash zsh fish py js mjs cjs ts rb pl php lua ps1 bat cmd r";
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    bytes.starts_with(b"#!") || EXTENSIONS.split(' ').any(|known| extension.eq_ignore_ascii_case(known))
}
