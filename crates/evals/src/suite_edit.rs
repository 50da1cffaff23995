//! Changing one case in its file, and keeping the rest as its author wrote it. It blocks.

use std::fs;
use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstObject, CstRootNode};
use serde_json::{Value, json};
use skilldock_base::permissions::{CheckedPath, real_path};
use skilldock_base::sha256_hex;
use skilldock_base::text::decode;
use skilldock_config::json_input;
use skilldock_protocol::{ApiError, Assertion, ErrorCode, EvalCase};
use skilldock_sessions::Result;
use skilldock_skills::read_bundled_bytes;

use crate::assertion::{self, text_field};
use crate::suite::{
    ASSERTION_KEYS, CASES_FILE, EXPECTED_KEYS, LIST_KEYS, PROMPT_KEYS, check_case, json_files, one_or_many,
};

const STALE: &str = "The file of cases has changed since this page read it. Look at it again, and repeat your change.";

/// Changes the case at `case.index`, or adds one with these attachments. `version` is that of the file as it was shown.
pub fn save_case(
    folder: &Path,
    skill_name: &str,
    version: &str,
    case: &EvalCase,
    attachments: &[(String, Vec<u8>)],
) -> Result<()> {
    check_case(case).map_err(|cause| ApiError::invalid(format!("This case cannot be run, because {cause}.")))?;
    edit(folder, skill_name, case.index.map(|_| version), |list| {
        let object = match case.index {
            Some(index) => list.elements().get(index).and_then(|node| node.as_object()),
            None => {
                let ids = list
                    .elements()
                    .into_iter()
                    .filter_map(|it| text_field(&it.to_serde_value()?, &["id"])?.parse::<u32>().ok());
                let id = ids.map(|id| id as usize).chain([list.elements().len()]).max().unwrap_or(0) + 1;
                list.append(CstInputValue::Object(vec![("id".to_owned(), id.into())])).as_object()
            }
        };
        let object = object.ok_or_else(|| ApiError::new(ErrorCode::Conflict, STALE))?;
        let old = object.to_serde_value().unwrap_or_default();
        set(&object, &old, &PROMPT_KEYS, json!(case.prompt));
        if !case.expected.is_empty() || text_field(&old, &EXPECTED_KEYS).is_some() {
            set(&object, &old, &EXPECTED_KEYS, json!(case.expected));
        }
        let mut files = Vec::new();
        for (name, bytes) in attachments {
            files.push(format!("evals/files/{}/{name}", old["id"]));
            write(folder, &files[files.len() - 1], bytes)?;
        }
        if !files.is_empty() {
            set(&object, &old, &["files"], json!(files));
        }
        set_assertions(&object, &old, &case.assertions);
        Ok(())
    })
}

/// Deletes a case. Its files stay, since another case may use them.
pub fn delete_case(folder: &Path, version: &str, index: usize) -> Result<()> {
    edit(folder, "", Some(version), |list| {
        list.elements().into_iter().nth(index).ok_or_else(|| ApiError::new(ErrorCode::Conflict, STALE))?.remove();
        Ok(())
    })
}

fn edit(
    folder: &Path,
    skill_name: &str,
    version: Option<&str>,
    change: impl FnOnce(&CstArray) -> Result<()>,
) -> Result<()> {
    let existing = json_files(folder).into_iter().find(|name| name.eq_ignore_ascii_case(CASES_FILE));
    let name = existing.as_deref().unwrap_or(CASES_FILE);
    let unusable = |cause: String| ApiError::invalid(format!("{name} was left as it is. {cause}"));
    let bytes = match existing {
        Some(_) => read_bundled_bytes(folder, name).map_err(|error| unusable(error.to_string()))?,
        None => format!("{{\n  \"skill_name\": {},\n  \"evals\": []\n}}\n", json!(skill_name)).into_bytes(),
    };
    if version.is_some_and(|version| version != sha256_hex(&bytes)) {
        return Err(ApiError::new(ErrorCode::Conflict, STALE));
    }
    let decoded = decode(&bytes);
    let root = CstRootNode::parse(&decoded.text, &ParseOptions::default())
        .map_err(|error| unusable(format!("It is not valid JSON: {error}.")))?;
    let in_object = || {
        let object = root.object_value_or_create()?;
        LIST_KEYS.iter().find_map(|key| object.array_value(key)).or_else(|| object.array_value_or_create("evals"))
    };
    change(
        &root.array_value().or_else(in_object).ok_or_else(|| unusable("It has no list named `evals`.".to_owned()))?,
    )?;
    write(folder, name, &decoded.encode_edit(&root.to_string()).map_err(|error| unusable(error.to_string()))?)
}

fn write(folder: &Path, name: &str, bytes: &[u8]) -> Result<()> {
    let replace = || {
        fs::create_dir_all(folder)?;
        let root = folder.canonicalize()?;
        let real = real_path(&root.join(name)).filter(|real| real.starts_with(&root));
        let real = real.ok_or_else(|| std::io::Error::other("it leads out of the skill's folder"))?;
        CheckedPath::within(&root, name.to_owned(), real)?.replace(bytes, None)
    };
    replace().map_err(|error| ApiError::new(ErrorCode::Storage, format!("{name} cannot be written: {error}.")))
}

/// Under the one of `keys` that the case has, or else the first.
fn set(object: &CstObject, old: &Value, keys: &[&str], value: Value) {
    match keys.iter().find_map(|key| Some((&old[key], object.get(key)?))) {
        Some((known, _)) if *known == value => {}
        Some((_, property)) => property.set_value(json_input(&value)),
        None => _ = object.append(keys[0], json_input(&value)),
    }
}

/// One that has not changed keeps its other fields.
fn set_assertions(object: &CstObject, old: &Value, assertions: &[Assertion]) {
    let before: Vec<&Value> = ASSERTION_KEYS.iter().flat_map(|key| one_or_many(&old[key])).collect();
    let written = |it: &Assertion| {
        let same = before.iter().find(|known| assertion::read(known).as_ref() == Ok(it));
        same.map_or_else(|| assertion::written(it), |known| (*known).clone())
    };
    let after: Vec<Value> = assertions.iter().map(written).collect();
    if !after.iter().eq(before.iter().copied()) {
        ASSERTION_KEYS.iter().filter_map(|key| object.get(key)).skip(1).for_each(|property| property.remove());
        set(object, old, &ASSERTION_KEYS, Value::Array(after));
    }
}
