//! The shape of every value in the frontmatter. A scan keeps only the few that it uses.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::finding::Position;

pub(super) enum Value {
    Empty,
    Text(String),
    /// A number or a boolean, which tools read as short text.
    Scalar,
    List,
    Map(Vec<(String, Value)>),
}

pub(super) struct Entries<'a> {
    text: &'a str,
    values: Vec<(String, Value)>,
}

impl<'a> Entries<'a> {
    /// Frontmatter that is misplaced or not valid YAML has no values here; the scan has reported it.
    pub fn read(text: &'a str) -> Self {
        let yaml = text.strip_prefix("---").and_then(|rest| rest.split_once("\n---")).map(|(yaml, _)| yaml);
        let options = serde_saphyr::options! {
            non_finite_float_policy: serde_saphyr::NonFiniteFloatPolicy::AsString,
            strict_booleans: true,
            with_snippet: false,
        };
        match yaml.map(|yaml| serde_saphyr::from_str_with_options(&format!("{yaml}\n"), options)) {
            Some(Ok(Value::Map(values))) => Self { text, values },
            _ => Self { text, values: Vec::new() },
        }
    }

    pub fn get(&self, key: &str) -> Option<(Position, &Value)> {
        let (_, value) = self.values.iter().find(|(known, _)| known == key)?;
        Some((self.position(key), value))
    }

    pub fn position(&self, key: &str) -> Position {
        let has_key = |line: &str| {
            line.split_once(':').is_some_and(|(start, _)| start.trim_end().trim_matches(['"', '\'']) == key)
        };
        Position::line(self.text.lines().position(has_key).unwrap_or(0) + 1)
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_unit<E: Error>(self) -> Result<Value, E> {
        Ok(Value::Empty)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        Ok(Value::Text(text.to_owned()))
    }

    fn visit_bool<E: Error>(self, _: bool) -> Result<Value, E> {
        Ok(Value::Scalar)
    }

    fn visit_i64<E: Error>(self, _: i64) -> Result<Value, E> {
        Ok(Value::Scalar)
    }

    fn visit_u64<E: Error>(self, _: u64) -> Result<Value, E> {
        Ok(Value::Scalar)
    }

    fn visit_f64<E: Error>(self, _: f64) -> Result<Value, E> {
        Ok(Value::Scalar)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Value, A::Error> {
        IgnoredAny.visit_seq(items).map(|_| Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Value::Map)
    }
}
