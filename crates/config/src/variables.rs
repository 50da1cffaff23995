//! `${VAR}`, `${env:VAR}`, `${VAR:-default}` and `${file:PATH}` in a config's text. Any other `$` is plain text.

use std::ops::Range;

const FILE: &str = "file:";

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{}", .0.strip_prefix(FILE).map_or(format!("the variable {} is not set", .0), |it| format!("the file {it} cannot be read")))]
pub struct UnsetVariable(pub String);

struct Reference<'a> {
    place: Range<usize>,
    name: &'a str,
    default: Option<&'a str>,
}

/// What `look_up` gives is not expanded again.
pub fn expand_variables(text: &str, look_up: impl Fn(&str) -> Option<String>) -> Result<String, UnsetVariable> {
    let (mut expanded, mut done) = (String::new(), 0);
    for Reference { place, name, default } in references(text) {
        let value = look_up(name).filter(|value| !value.is_empty() || default.is_none());
        expanded.push_str(&text[done..place.start]);
        expanded.push_str(value.as_deref().or(default).ok_or_else(|| UnsetVariable(name.to_owned()))?);
        done = place.end;
    }
    expanded.push_str(&text[done..]);
    Ok(expanded)
}

/// Expands with the server's own variables and files.
pub fn expand_environment(text: &str) -> Result<String, UnsetVariable> {
    expand_variables(text, |name| match name.strip_prefix(FILE).map(crate::resolve_path) {
        Some(file) => crate::load::read_text(&file).ok().filter(|_| file.exists()).map(|text| text.trim().to_owned()),
        None => std::env::var(name).ok(),
    })
}

pub(crate) fn named_variables(text: &str) -> impl Iterator<Item = &str> {
    references(text).map(|reference| reference.name).filter(|name| !name.starts_with(FILE))
}

pub(crate) fn named_files(text: &str) -> impl Iterator<Item = &str> {
    references(text).filter_map(|reference| reference.name.strip_prefix(FILE))
}

fn references(text: &str) -> impl Iterator<Item = Reference<'_>> {
    let mut end = 0;
    text.split_inclusive('}').filter_map(move |piece| {
        end += piece.len();
        let (before, inside) = piece.strip_suffix('}')?.rsplit_once("${")?;
        let inside = inside.strip_prefix("env:").unwrap_or(inside);
        let (name, default) = inside.split_once(":-").map_or((inside, None), |(name, rest)| (name, Some(rest)));
        let is_name = name.starts_with(|letter: char| !letter.is_ascii_digit())
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        (is_name || name.starts_with(FILE)).then_some(Reference {
            place: end - piece.len() + before.len()..end,
            name,
            default,
        })
    })
}
