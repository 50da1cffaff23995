//! The only file that knows the YAML library.

use std::fmt;

use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_saphyr::{Error, Location, NonFiniteFloatPolicy, Options, Spanned, UserMessageFormatter};

use super::{Field, TEXT_KEYS};
use crate::finding::{Finding, FindingKind, Position};
use crate::read::MAX_FILE_BYTES;

const MAX_NODES: usize = 10_000;
const MAX_ALIASES: usize = 100;
const MAX_DEPTH: usize = 32;

pub(super) fn fields(source: &str, first_line: usize) -> Result<Vec<Field>, Finding> {
    let position = |location: Location| Position {
        line: first_line + (location.line() as usize).saturating_sub(1),
        column: (location.column() as usize).max(1),
    };
    match serde_saphyr::from_str_with_options::<Option<Entries>>(source, options()) {
        Ok(entries) => Ok(entries
            .into_iter()
            .flat_map(|entries| entries.0)
            .map(|(key, text)| Field { position: position(key.referenced), key: key.value, text })
            .collect()),
        Err(error) => Err(describe(&error).at(error.location().map_or(Position::line(first_line), position))),
    }
}

fn options() -> Options {
    serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_nodes: MAX_NODES,
            max_aliases: MAX_ALIASES,
            max_depth: MAX_DEPTH,
            max_total_scalar_bytes: 2 * MAX_FILE_BYTES as usize,
        },
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MAX_NODES },
        emit_comments: false,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        strict_booleans: true,
        with_snippet: false,
    }
}

fn describe(error: &Error) -> Finding {
    match error.original_error() {
        Error::Budget { .. }
        | Error::AliasReplayLimitExceeded { .. }
        | Error::AliasExpansionLimitExceeded { .. }
        | Error::AliasReplayStackDepthExceeded { .. } => Finding::error(
            FindingKind::YamlTooComplex,
            format!(
                "The frontmatter is too complex. With its aliases expanded it may hold \
                 {MAX_NODES} values and {MAX_ALIASES} aliases, {MAX_DEPTH} levels deep."
            ),
        ),
        cause => {
            let kind = match cause {
                Error::DuplicateMappingKey { .. } => FindingKind::DuplicateKey,
                _ => FindingKind::InvalidYaml,
            };
            let cause = serde_saphyr::MessageFormatter::format_message(&UserMessageFormatter, cause);
            Finding::error(kind, format!("The frontmatter is not valid YAML: {cause}."))
        }
    }
}

struct Entries(Vec<(Spanned<String>, Option<String>)>);

impl<'de> Deserialize<'de> for Entries {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Entries(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("lines of `key: value`")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(key) = map.next_key::<Spanned<String>>()? {
            // Asking for a string keeps `1.10` and `007` as they are written.
            let text = if TEXT_KEYS.contains(&key.value.as_str()) {
                map.next_value()?
            } else {
                map.next_value::<IgnoredAny>()?;
                None
            };
            self.0.push((key, text));
        }
        Ok(self)
    }
}
