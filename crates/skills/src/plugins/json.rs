//! JSON as people save it.

use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::errors::ParseErrorKind;
use serde_json::Value;

use crate::read::read_text_if_any;

/// `None` if there is no such file.
pub(crate) fn read(file: &Path) -> Result<Option<Value>, String> {
    read_text_if_any(file)?.map(|text| parse(text.trim_end())).transpose()
}

fn parse(text: &str) -> Result<Value, String> {
    jsonc_parser::parse_to_serde_value(text, &ParseOptions::default()).map_err(|error| {
        let line = match error.kind() {
            // The library puts this one at the start of the enclosing object.
            ParseErrorKind::Custom(cause) if cause == "unexpected end of input" => text.lines().count(),
            _ => error.line_display(),
        };
        format!("Line {line}: This is not valid JSON: {}.", error.kind())
    })
}

pub(super) fn one_or_many(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        one => std::slice::from_ref(one),
    }
}
