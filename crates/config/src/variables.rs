//! `${VAR}`, `${env:VAR}`, `${VAR:-default}` and `${file:PATH}` in a config's text. Any other `$` is plain text.
//!
//! A default may be one `${file:PATH}`, so that it too can be kept out of the config.

use std::ops::Range;

const FILE: &str = "file:";

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{}", .0.strip_prefix(FILE).map_or(format!("the variable {} is not set", .0), |it| format!("the file {it} cannot be read")))]
pub struct UnsetVariable(pub String);

/// One `${…}` in a text.
pub(crate) struct Reference<'a> {
    pub place: Range<usize>,
    pub name: &'a str,
    /// It ends just before the closing brace.
    pub default: Option<&'a str>,
}

/// What `look_up` gives is not expanded again.
pub fn expand_variables(text: &str, look_up: &dyn Fn(&str) -> Option<String>) -> Result<String, UnsetVariable> {
    let (mut expanded, mut done) = (String::new(), 0);
    for Reference { place, name, default } in references(text) {
        let value = match look_up(name).filter(|value| !value.is_empty() || default.is_none()) {
            Some(value) => value,
            None => expand_variables(default.ok_or_else(|| UnsetVariable(name.to_owned()))?, look_up)?,
        };
        expanded.extend([&text[done..place.start], &value]);
        done = place.end;
    }
    expanded.push_str(&text[done..]);
    Ok(expanded)
}

/// Expands with the server's own variables and files.
pub fn expand_environment(text: &str) -> Result<String, UnsetVariable> {
    expand_variables(text, &|name| match name.strip_prefix(FILE).map(crate::resolve_path) {
        Some(file) => crate::load::read_text(&file).ok().filter(|_| file.exists()).map(|text| text.trim().to_owned()),
        None => std::env::var(name).ok(),
    })
}

pub(crate) fn named_variables(text: &str) -> impl Iterator<Item = &str> {
    references(text).map(|reference| reference.name).filter(|name| !name.starts_with(FILE))
}

pub(crate) fn named_files(text: &str) -> impl Iterator<Item = &str> {
    let defaults = references(text).filter_map(|reference| reference.default).flat_map(references);
    references(text).chain(defaults).filter_map(|reference| reference.name.strip_prefix(FILE))
}

pub(crate) fn references(text: &str) -> impl Iterator<Item = Reference<'_>> {
    let mut end = 0;
    text.split_inclusive('}').filter_map(move |piece| {
        let start = end;
        end += piece.len();
        let opening_before = |at: usize| Some(start + text[start..at].rfind("${")?);
        let inner = reference_at(text, opening_before(end)?..end)?;
        let may_be_default = inner.name.starts_with(FILE) && text[end..].starts_with('}');
        let outer = opening_before(inner.place.start)
            .filter(|_| may_be_default)
            .and_then(|opening| reference_at(text, opening..end + 1))
            .filter(|outer| outer.default == Some(&text[inner.place.clone()]));
        outer.or(Some(inner))
    })
}

fn reference_at(text: &str, place: Range<usize>) -> Option<Reference<'_>> {
    let inside = text[place.clone()].strip_prefix("${")?.strip_suffix('}')?;
    let inside = inside.strip_prefix("env:").unwrap_or(inside);
    let (name, default) = inside.split_once(":-").map_or((inside, None), |(name, rest)| (name, Some(rest)));
    let is_name = name.starts_with(|letter: char| !letter.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    (is_name || name.starts_with(FILE)).then_some(Reference { place, name, default })
}
