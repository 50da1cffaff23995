//! JSON as people save it.

use std::io::ErrorKind;
use std::path::Path;

use jsonc_parser::ParseOptions;
use serde_json::Value;

use crate::read::{ReadError, decode, read_bytes};

/// `None` if there is no such file.
pub(super) fn read(file: &Path) -> Result<Option<Value>, String> {
    match read_bytes(file).and_then(|bytes| decode(&bytes, file)) {
        Ok(text) => jsonc_parser::parse_to_serde_value::<Value>(&text, &ParseOptions::default())
            .map(Some)
            .map_err(|error| format!("Line {}: This is not valid JSON: {}.", error.line_display(), error.kind())),
        Err(ReadError::Missing(_) | ReadError::Unreadable(_, ErrorKind::NotADirectory)) => Ok(None),
        Err(error) => Err(error.to_string()),
    }
}

pub(super) fn one_or_many(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        one => std::slice::from_ref(one),
    }
}
