//! Tells which texts of an entry may be secrets, so that they are neither shown nor written into the config.

use std::convert::Infallible;
use std::ops::Range;

use url::Url;

use super::McpServerConfig;
use crate::variables::{Reference, references};

const TELLING_WORDS: [&str; 11] =
    ["_pat_", "auth", "bearer", "cookie", "credential", "header", "key", "pass", "pwd", "secret", "token"];
/// Words and versions are shorter.
const MIN_RANDOM_CHARS: usize = 20;
/// What may stand before a credential in a header.
const SCHEMES: [&str; 5] = ["apikey", "basic", "bearer", "bot", "token"];
/// Stands for a reference while the text around it is judged.
const MASK: char = '$';

/// Where a text stands, which decides what in it counts as a secret.
#[derive(Clone, Copy)]
enum Role {
    Plain,
    /// It follows a name such as `API_KEY` or `--token`.
    Credential,
    /// It starts with such a name, as `--token=…` does.
    NamedCredential,
    CommandLine,
}

impl McpServerConfig {
    /// Its command line or address, with what may be a secret left out.
    pub fn shown(&self) -> String {
        let mut shown = self.clone();
        let Ok(()) = shown.replace_secrets(|_| Ok::<_, Infallible>("${file:}".to_owned()));
        let host = self.url.as_deref().filter(|url| !url.contains("${")).and_then(origin_of);
        let hidden = |text: &String, start: &str| {
            if text.contains("${file:") { format!("{start}[hidden]") } else { text.clone() }
        };
        let url = shown
            .url
            .iter()
            .map(|url| hidden(url, host.as_deref().unwrap_or_else(|| url.split("${").next().unwrap_or_default())));
        shown.command.iter().chain(&shown.args).map(|word| hidden(word, "")).chain(url).collect::<Vec<_>>().join(" ")
    }

    /// Replaces each piece that is written out and may be or hold a secret. References stay.
    pub(crate) fn replace_secrets<E>(&mut self, mut replace: impl FnMut(&str) -> Result<String, E>) -> Result<(), E> {
        let origin = self.url.as_deref().and_then(origin_of);
        for (text, role) in self.texts_mut() {
            // An address keeps its host in sight.
            let kept = origin.as_deref().filter(|origin| text.starts_with(origin)).map_or(0, str::len);
            for place in secret_places(text, role).into_iter().rev() {
                // A file is trimmed when it is read, so the spaces around a piece stay here.
                let piece = text[place.start.max(kept).min(place.end)..place.end].trim_start();
                let (start, secret) = (place.end - piece.len(), piece.trim_end());
                if !secret.is_empty() {
                    let (end, replacement) = (start + secret.len(), replace(secret)?);
                    text.replace_range(start..end, &replacement);
                }
            }
        }
        Ok(())
    }

    fn texts_mut(&mut self) -> Vec<(&mut String, Role)> {
        let named = self.env.iter_mut().chain(&mut self.headers);
        let mut texts: Vec<_> =
            named.map(|(name, value)| (value, if is_telling(name) { Role::Credential } else { Role::Plain })).collect();
        let mut follows_telling_flag = false;
        for argument in &mut self.args {
            let masked = masked(argument, |_| None);
            let has_telling_name = masked.split_once(['=', ':']).is_some_and(|(name, _)| is_telling(name));
            let is_flag = argument.starts_with('-');
            let role = match (has_telling_name, follows_telling_flag && !is_flag) {
                (true, _) => Role::NamedCredential,
                (_, true) => Role::Credential,
                _ => Role::Plain,
            };
            follows_telling_flag = is_flag && !has_telling_name && is_telling(argument);
            texts.push((argument, role));
        }
        texts.extend(self.url.as_mut().map(|url| (url, Role::Plain)));
        texts.extend(self.command.as_mut().filter(|line| line.contains(' ')).map(|line| (line, Role::CommandLine)));
        texts
    }
}

impl Role {
    /// Whether a text with no reference may be or hold a secret.
    fn is_secret(self, text: &str) -> bool {
        match self {
            Self::Plain => holds_secret(text),
            Self::Credential | Self::NamedCredential => true,
            Self::CommandLine => line_holds_secret(text),
        }
    }

    /// Whether what is written around the references may hold one. `Bearer $` and `--token=$` do not.
    fn is_secret_around(self, masked: &str) -> bool {
        match self {
            Self::Plain => holds_secret_around(masked),
            Self::Credential => {
                let is_scheme = |word: &str| SCHEMES.iter().any(|scheme| scheme.eq_ignore_ascii_case(word));
                let after_scheme = masked.trim_start().split_once(' ').filter(|(word, _)| is_scheme(word));
                is_written(after_scheme.map_or(masked, |(_, rest)| rest))
            }
            Self::NamedCredential => {
                Self::Credential.is_secret_around(masked.split_once(['=', ':']).map_or(masked, |(_, value)| value))
            }
            Self::CommandLine => line_holds_secret(masked) || masked.split(' ').any(holds_secret_around),
        }
    }
}

/// The pieces of `text` that may be secrets, in order: the whole, or what stands beside references, and their defaults.
fn secret_places(text: &str, role: Role) -> Vec<Range<usize>> {
    if references(text).next().is_none() {
        return Vec::from_iter(role.is_secret(text).then_some(0..text.len()));
    }
    let hides_text = role.is_secret_around(&masked(text, |_| None));
    let hides_defaults = role.is_secret_around(&masked(text, written_default));
    let beside = |place: Range<usize>| Some(place).filter(|place| hides_text && is_written(&text[place.clone()]));
    let (mut places, mut done) = (Vec::new(), 0);
    for reference in references(text) {
        let is_secret = |default: &&str| hides_defaults || is_telling(reference.name) || holds_secret(default);
        let closing = reference.place.end - 1;
        places.extend(beside(done..reference.place.start));
        places.extend(written_default(&reference).filter(is_secret).map(|default| closing - default.len()..closing));
        done = reference.place.end;
    }
    places.extend(beside(done..text.len()));
    places
}

fn written_default<'a>(reference: &Reference<'a>) -> Option<&'a str> {
    reference.default.filter(|default| !default.is_empty() && references(default).next().is_none())
}

/// `text` with each reference as what `value_of` gives, or else as [`MASK`].
fn masked<'a>(text: &'a str, value_of: impl Fn(&Reference<'a>) -> Option<&'a str>) -> String {
    let (mut masked, mut done) = (String::new(), 0);
    for reference in references(text) {
        masked.push_str(&text[done..reference.place.start]);
        match value_of(&reference) {
            Some(value) => masked.push_str(value),
            // So that a path is still taken for one.
            None if reference.name == "HOME" && reference.place.start == 0 => masked.push('/'),
            None => masked.push(MASK),
        }
        done = reference.place.end;
    }
    masked + &text[done..]
}

/// Whether it has more than references and what parts them.
fn is_written(masked: &str) -> bool {
    masked.contains(|letter| ![MASK, ' ', ':', '/'].contains(&letter))
}

fn origin_of(url: &str) -> Option<String> {
    Some(Url::parse(url).ok()?.origin().ascii_serialization() + "/")
}

/// Whether a command line has a word that may be a secret.
pub(crate) fn line_holds_secret(line: &str) -> bool {
    let words: Vec<&str> = line.split_whitespace().map(|word| word.trim_matches(['"', '\'', '(', ')'])).collect();
    let is_given = |value: &str| !value.trim_matches([':', '*']).is_empty() && !value.starts_with('$');
    let is_named = |name: &str| {
        name.eq_ignore_ascii_case("bearer") || (name.starts_with('-') || name.ends_with(':')) && is_telling(name)
    };
    words.iter().any(|word| {
        holds_secret(word) || word.split_once('=').is_some_and(|(name, value)| is_telling(name) && is_given(value))
    }) || words.windows(2).any(|pair| is_named(pair[0]) && is_given(pair[1]))
}

fn is_telling(name: &str) -> bool {
    let name = format!("_{name}_").to_lowercase().replace("max_tokens", "");
    TELLING_WORDS.iter().any(|word| name.contains(word))
}

fn is_random(part: &str) -> bool {
    part.len() >= MIN_RANDOM_CHARS && part.contains(|it: char| it.is_ascii_digit())
}

fn holds_secret(text: &str) -> bool {
    match Url::parse(text).ok().filter(Url::has_host) {
        Some(url) => {
            !url.username().is_empty()
                || url.password().is_some()
                || url.query().is_some()
                || url.path().split('/').any(is_random)
        }
        None => !text.starts_with(['/', '~', '.', '@']) && text.split(['/', ' ', '@']).any(is_random),
    }
}

/// The same for a masked text. It is taken apart by hand, since a reference may stand for an address's scheme or port.
fn holds_secret_around(masked: &str) -> bool {
    let (address, query) = masked.split_once('?').unwrap_or((masked, ""));
    let (authority, path) = match address.split_once("://") {
        Some((_, rest)) => rest.split_once('/').unwrap_or((rest, "")),
        None if address.starts_with(['/', '~', '.', '@']) => return false,
        None => ("", address),
    };
    let user = authority.rsplit_once('@').map_or("", |(user, _)| user);
    let has_value = |pair: &str, sign: char| is_written(pair.split_once(sign).map_or(pair, |(_, value)| value));
    has_value(user, ':')
        || query.split('&').any(|pair| has_value(pair, '='))
        || path.split(['/', ' ', '@']).chain([user]).any(is_random)
}
