//! JSON as people save it.

use std::io::ErrorKind;
use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::errors::ParseErrorKind;
use serde_json::Value;

use crate::read::{ReadError, read_bytes, text_of};

/// `None` if there is no such file.
pub(crate) fn read(file: &Path) -> Result<Option<Value>, String> {
    match read_bytes(file).and_then(|bytes| text_of(&bytes, file)) {
        Ok(text) => parse(text.trim_end()).map(Some),
        Err(ReadError::Missing(_) | ReadError::Unreadable(_, ErrorKind::NotADirectory)) => Ok(None),
        Err(error) => Err(error.to_string()),
    }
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
