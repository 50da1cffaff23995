//! The rows of the completion list.

use std::cmp::Reverse;

use skilldock_protocol::{InputItem, McpPrompt, Skill};

use super::items::{is_amount, is_invocable, skill_item};
use crate::picker::Marked;
use crate::picker::term::Term;

const MAX_SUGGESTIONS: usize = 8;
/// No folder has a longer name.
const MAX_QUERY_BYTES: usize = 255;

/// A row of the completion list.
#[derive(Debug, Clone, PartialEq)]
pub struct Suggestion {
    /// What follows the `$` or `@` once it is chosen.
    pub name: String,
    pub item: InputItem,
    pub label: Marked,
    /// A skill's description, or a file's folder.
    pub detail: String,
    /// What a skill's text costs.
    pub tokens: Option<u32>,
}

fn term(query: &str) -> Option<Term> {
    (1..=MAX_QUERY_BYTES).contains(&query.len()).then(|| Term::new(&query.to_lowercase(), false))
}

fn label(text: &str, term: &mut Option<Term>) -> Marked {
    let mut ranges = Vec::new();
    if let Some(term) = term {
        term.mark_name(text, &mut ranges);
    }
    Marked::new(text, ranges)
}

/// The prompts whose name holds `query`.
pub fn suggest_prompts(prompts: &[McpPrompt], query: &str) -> Vec<Suggestion> {
    let (mut term, query) = (term(query), query.to_lowercase());
    let suggestion = |McpPrompt { name, about }: &McpPrompt| Suggestion {
        name: name.clone(),
        item: InputItem::File { name: name.clone(), text: None, path: None, digest: None },
        label: label(name, &mut term),
        detail: about.clone(),
        tokens: None,
    };
    let fitting = prompts.iter().filter(|prompt| prompt.name.to_lowercase().contains(&query));
    fitting.take(MAX_SUGGESTIONS).map(suggestion).collect()
}

/// The skills whose id fits `query`, the best first. Descriptions do not count: any `$word` would find one.
pub fn suggest_skills(skills: &[Skill], query: &str) -> Vec<Suggestion> {
    if is_amount(query) {
        return Vec::new();
    }
    // `$HOME`, `$5k` and `$(date)` must start an id as they stand.
    let is_loose = query.starts_with(char::is_alphabetic)
        && (query.contains(char::is_lowercase) || !query.contains(char::is_uppercase));
    let mut term = term(query);
    let mut hits = Vec::new();
    for (number, skill) in skills.iter().enumerate().filter(|(_, skill)| is_invocable(skill)) {
        let score = match &mut term {
            _ if skill.id.starts_with(query) => Some(u32::MAX),
            Some(term) if is_loose => term.score_name(&skill.id),
            _ => None,
        };
        let length = if query.is_empty() { 0 } else { skill.id.len() };
        hits.extend(score.map(|score| (Reverse(score), length, number)));
    }
    hits.sort_unstable();
    let suggestion = |skill: &Skill| Suggestion {
        name: skill.id.clone(),
        item: skill_item(skill),
        label: label(&skill.id, &mut term),
        detail: skill.description.clone(),
        tokens: Some(skill.tokens),
    };
    hits.iter().take(MAX_SUGGESTIONS).map(|&(.., number)| &skills[number]).map(suggestion).collect()
}

/// Rows for the paths that the server found for `query`, in their order.
pub fn suggest_files(paths: &[String], query: &str) -> Vec<Suggestion> {
    let mut term = term(query.rsplit('/').next().unwrap_or_default());
    let suggestion = |path: &String| {
        let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
        Suggestion {
            name: path.clone(),
            item: InputItem::File { name: String::new(), text: None, path: Some(path.clone().into()), digest: None },
            label: label(file, &mut term),
            detail: folder.to_owned(),
            tokens: None,
        }
    };
    paths.iter().take(MAX_SUGGESTIONS).map(suggestion).collect()
}
