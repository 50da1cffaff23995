//! A fast path for the frontmatter that most skills have: one-line values, shallow maps or lists
//! of them, and evenly indented blocks of text. It declines whatever it is not sure that the YAML parser reads the same way.

use super::{Field, TEXT_KEYS, split_key};
use crate::finding::Position;

/// Keeps the search for repeated keys cheap, and the input within the YAML budgets.
const MAX_LINES: usize = 64;
const MAX_KEY_BYTES: usize = 64;
const MAX_LEVELS: usize = 3;
const MAX_LIST_BYTES: usize = 256;

pub(super) fn fields(source: &str, first_line: usize) -> Option<Vec<Field>> {
    let mut fields: Vec<Field> = Vec::new();
    let mut lines = source.lines().enumerate().peekable();
    while let Some((index, line)) = lines.next() {
        if index >= MAX_LINES {
            return None;
        }
        if line.is_empty() {
            continue;
        }
        let (key, rest) = entry(line)?;
        if fields.iter().any(|field| field.key == key) {
            return None;
        }
        let wanted = TEXT_KEYS.contains(&key);
        let nested = std::iter::from_fn(|| lines.next_if(|(index, line)| *index < MAX_LINES && line.starts_with("  ")));
        let nested = nested.map(|(_, line)| &line[2..]);
        let text = match rest {
            "" if !wanted => check_collection(&nested.collect::<Vec<_>>(), MAX_LEVELS).map(|()| None)?,
            " |" | " |-" | " >" | " >-" => Some(block(rest, nested)?).filter(|_| wanted),
            _ if wanted => Some(scalar(rest)?.to_owned()),
            _ => check_value(rest).map(|()| None)?,
        };
        fields.push(Field { key: key.to_owned(), text, position: Position::line(first_line + index) });
    }
    Some(fields)
}

fn check_collection(mut lines: &[&str], levels: usize) -> Option<()> {
    let mut keys = Vec::new();
    let mut has_items = false;
    while let Some(line) = lines.split_off_first() {
        if let Some(item) = line.strip_prefix('-') {
            has_items = true;
            scalar(item)?;
            continue;
        }
        let (key, rest) = entry(line).filter(|(key, _)| !keys.contains(key))?;
        keys.push(key);
        if rest.is_empty() {
            let nested: Vec<&str> = lines.iter().map_while(|line| line.strip_prefix("  ")).collect();
            lines = &lines[nested.len()..];
            check_collection(&nested, levels.checked_sub(1)?)?;
        } else {
            check_value(rest)?;
        }
    }
    (!has_items || keys.is_empty()).then_some(())
}

/// A scalar, or a list of simple ones in brackets.
fn check_value(rest: &str) -> Option<()> {
    let Some(items) = rest.strip_prefix(" [").and_then(|list| list.strip_suffix(']')) else {
        return scalar(rest).map(drop);
    };
    let is_simple =
        |item: &str| !item.contains(['[', ']', '{', '}', ':', '#', '?']) && scalar(&format!(" {item}")).is_some();
    (items.is_empty() || items.len() <= MAX_LIST_BYTES && items.split(',').all(is_simple)).then_some(())
}

/// The text of the lines beneath `|` or `>`.
fn block<'a>(header: &str, lines: impl Iterator<Item = &'a str>) -> Option<String> {
    let lines: Vec<&str> = lines.collect();
    let is_even = |line: &&str| !line.is_empty() && !line.starts_with(' ') && !has_special(line);
    let (joint, end) = (if header.contains('|') { "\n" } else { " " }, if header.ends_with('-') { "" } else { "\n" });
    (!lines.is_empty() && lines.iter().all(is_even)).then(|| lines.join(joint) + end)
}

fn has_special(text: &str) -> bool {
    // Every special character starts with one of these bytes, and most texts have none.
    let may_have =
        text.bytes().fold(false, |found, byte| found | (byte < 0x20) | matches!(byte, 0x7f | 0xc2 | 0xe2 | 0xef));
    may_have
        && text.contains(|c: char| {
            c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
        })
}

fn entry(line: &str) -> Option<(&str, &str)> {
    split_key(line).filter(|(key, _)| {
        key.len() <= MAX_KEY_BYTES && !["null", "true", "false"].iter().any(|word| key.eq_ignore_ascii_case(word))
    })
}

/// The text of the value that follows a `:` or a `-`.
fn scalar(rest: &str) -> Option<&str> {
    let value = rest.strip_prefix(' ')?.trim_matches(' ');
    if has_special(value) {
        return None;
    }
    match value.chars().next()? {
        quote @ ('"' | '\'') => {
            let text = value[1..].strip_suffix(quote)?;
            (!text.contains(quote) && !text.contains('\\')).then_some(text)
        }
        first => (first.is_alphanumeric()
            && !value.contains(": ")
            && !value.contains(" #")
            && !value.ends_with(':')
            && !value.eq_ignore_ascii_case("null"))
        .then_some(value),
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed, TestRunner};

    use super::super::yaml;

    fn frontmatter() -> impl Strategy<Value = String> {
        let key = "name|description|user-invocable|license|metadata|a|y|yes|Null|inf|x_1";
        let value = prop_oneof![
            8 => "[a-z0-9é茶][a-z ,.]{0,8}",
            4 => r#"[a1][a :#'"\\\[\]{},&*!|>%@`?~\-\t\u{a0}\u{85}\u{2028}\u{feff}]{0,4}"#,
            2 => r#"["'][a :#'"\\]{0,4}["'] ?"#,
            2 => "null|NULL|~|true|No|1\\.10|007|0x1F|1e999|1_0|9{30}|\\.nan|2025-01-01|",
            1 => "\\PC{0,4}",
            2 => r#"\[(([a1é]{1,2}|"[a ,]"|'a'|null|[a:#?&*!\- ]{0,3}),? ?){0,3}\] ?"#,
            2 => r"[|>][\-+2]?(\n {0,3}[a#:\- \t]{0,2})?(\n  [a#:\-][a :#]{0,3}){0,3}",
        ]
        .boxed();
        let nested = ("(  [ab]:\n  ){0,2}  (a:|b:|y:|yes:|-)|   a:| -", value.clone())
            .prop_map(|(start, value)| format!("{start} {value}\n"));
        let entry = prop_oneof![
            6 => (key, value).prop_map(|(key, value)| format!("{key}: {value}\n")),
            2 => (key, prop::collection::vec(nested, 0..3))
                .prop_map(|(key, lines)| format!("{key}:\n{}", lines.concat())),
            1 => "\n|  more\n|# note\n|a:b\n",
        ];
        prop::collection::vec(entry, 0..4).prop_map(|entries| entries.concat())
    }

    #[test]
    fn whatever_it_accepts_the_yaml_parser_reads_the_same() {
        let accepted = Cell::new(0);
        let config =
            Config { cases: 5000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() };
        let outcome = TestRunner::new(config).run(&frontmatter(), |source| {
            if let Some(fields) = super::fields(&source, 2) {
                accepted.set(accepted.get() + usize::from(!fields.is_empty()));
                prop_assert_eq!(Ok(fields), yaml::fields(&source, 2));
            }
            Ok(())
        });
        outcome.unwrap();
        assert!(accepted.get() > 500, "only {} accepted", accepted.get());
    }
}
