//! Finding the one item that a name or position stands for.

use serde_json::{Value, json};

use super::{Failure, Outcome, schema, text_field, text_param};
use crate::limits::URL_CHARS;
use crate::text::{clipped, folded};

const CHOICES_NAMED: usize = 10;
const NAME_SHOWN_CHARS: usize = 80;

/// How much of a name has to be given.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fit {
    Part,
    /// For what cannot be taken back.
    Whole,
}

pub(super) struct Choice<'a> {
    pub number: i64,
    pub name: &'a str,
    pub href: Option<&'a str>,
}

pub(super) fn name_or_position_schema() -> Value {
    let position = json!({ "type": "integer", "title": "Position", "minimum": 1 });
    let mut schema = schema(json!({ "name": text_field("Name", URL_CHARS), "position": position }), &[]);
    schema["minProperties"] = 1.into();
    schema
}

/// The index of the choice that `name` or `position` asks for.
pub(super) fn by_name_or_position(choices: &[Choice<'_>], noun: &str, params: &Value, fit: Fit) -> Outcome<usize> {
    match (params.get("name"), params.get("position")) {
        (Some(_), None) => by_field(choices, noun, params, "name", fit),
        (None, Some(_)) => by_field(choices, noun, params, "position", fit),
        _ => Err(Failure::Invalid(format!("Give either a name or a position. {}", what_there_is(choices, noun)))),
    }
}

/// A whole address or name comes first, then a number, then a part of a name.
pub(super) fn by_field(choices: &[Choice<'_>], noun: &str, params: &Value, field: &str, fit: Fit) -> Outcome<usize> {
    let matching = |test: &dyn Fn(&Choice<'_>) -> bool| -> Vec<usize> {
        (0..choices.len()).filter(|index| test(&choices[*index])).collect()
    };
    let (wanted, found) = if let Some(number) = params[field].as_f64() {
        (params[field].to_string(), matching(&|choice| choice.number as f64 == number))
    } else {
        let text = text_param(params, field)?;
        let name = folded(&text);
        let number = name.trim_start_matches('#').parse::<i64>().ok();
        let rounds = [
            matching(&|choice| choice.href.is_some() && choice.href == params[field].as_str()),
            matching(&|choice| folded(choice.name) == name),
            matching(&|choice| {
                let is_part = || fit == Fit::Part && folded(choice.name).contains(&name);
                number.map_or_else(is_part, |number| choice.number == number)
            }),
            matching(&|choice| {
                fit == Fit::Part
                    && number.is_none()
                    && choice.href.is_some_and(|href| href.contains("://") && folded(href).contains(&name))
            }),
        ];
        (
            format!("“{}”", clipped(&text, NAME_SHOWN_CHARS)),
            rounds.into_iter().find(|found| !found.is_empty()).unwrap_or_default(),
        )
    };
    match found[..] {
        [only] => Ok(only),
        [] => Err(Failure::Invalid(format!("No {noun} fits {wanted}. {}", what_there_is(choices, noun)))),
        _ => {
            let candidates = listed(found.iter().map(|index| &choices[*index]));
            Err(Failure::Invalid(format!("Several {noun}s fit {wanted}: {candidates}. Give its number.")))
        }
    }
}

fn what_there_is(choices: &[Choice<'_>], noun: &str) -> String {
    if choices.is_empty() {
        format!("There are no {noun}s.")
    } else {
        format!("The {noun}s are: {}.", listed(choices.iter()))
    }
}

fn listed<'a>(choices: impl ExactSizeIterator<Item = &'a Choice<'a>>) -> String {
    let rest = choices.len().saturating_sub(CHOICES_NAMED);
    let name = |choice: &Choice<'_>| format!("#{} {}", choice.number, clipped(choice.name, NAME_SHOWN_CHARS));
    let named = choices.take(CHOICES_NAMED).map(name).collect::<Vec<_>>().join(", ");
    if rest == 0 { named } else { format!("{named} and {rest} more") }
}
