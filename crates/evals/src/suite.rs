//! Reading a skill's `evals` folder, in each dialect that people write. It blocks.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use jsonc_parser::ParseOptions;
use serde_json::Value;
use skilldock_base::sha256_hex;
use skilldock_base::text::decode;
use skilldock_protocol::{Assertion, EvalCase, Suite, TriggerQuery};
use skilldock_skills::read_bundled_bytes;

use crate::assertion::{self, text_field};

/// From the skill's folder.
pub const CASES_FILE: &str = "evals/evals.json";
pub(crate) const LIST_KEYS: [&str; 4] = ["evals", "cases", "test_cases", "tests"];
pub(crate) const PROMPT_KEYS: [&str; 5] = ["prompt", "question", "task", "query", "input"];
pub(crate) const EXPECTED_KEYS: [&str; 2] = ["expected_output", "ground_truth"];
pub(crate) const ASSERTION_KEYS: [&str; 3] = ["assertions", "expectations", "expected_behavior"];
const MAX_ASSERTIONS: usize = 50;

/// Reads what is beneath `folder`, which is a skill's own or stands in for it.
pub fn load_suite(folder: &Path) -> Suite {
    let mut suite = Suite::default();
    for name in json_files(folder) {
        let lower = name.to_lowercase();
        let holds_cases = lower == CASES_FILE;
        if !holds_cases && !lower.contains("trigger") && !lower.contains("queries") {
            continue;
        }
        match read_json(folder, &name) {
            Ok((value, version)) if holds_cases => {
                suite.version = version;
                add_cases(&mut suite, folder, &name, &value);
            }
            Ok((value, _)) => add_queries(&mut suite, &name, &value),
            Err(cause) => suite.problems.push(format!("{name} cannot be read. {cause}")),
        }
    }
    suite
}

/// By their paths from `folder`.
pub(crate) fn json_files(folder: &Path) -> Vec<String> {
    let names = fs::read_dir(folder.join("evals"))
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|it| it.file_name().into_string().ok());
    let mut files: Vec<String> =
        names.filter(|name| name.to_lowercase().ends_with(".json")).map(|name| format!("evals/{name}")).collect();
    files.sort();
    files
}

fn read_json(folder: &Path, name: &str) -> Result<(Value, String), String> {
    let bytes = read_bundled_bytes(folder, name).map_err(|error| error.to_string())?;
    let text = decode(&bytes).into_text().ok_or("It is not text.")?;
    let value = jsonc_parser::parse_to_serde_value(&text, &ParseOptions::default());
    Ok((value.map_err(|error| format!("It is not valid JSON: {error}."))?, sha256_hex(&bytes)))
}

pub(crate) fn one_or_many(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        one => std::slice::from_ref(one),
    }
}

fn add_cases(suite: &mut Suite, folder: &Path, name: &str, file: &Value) {
    let Some(list) = file.as_array().or_else(|| LIST_KEYS.iter().find_map(|key| file[key].as_array())) else {
        suite.problems.extend((!file.is_null()).then(|| format!("{name} has no list named `evals`.")));
        return;
    };
    let mut ids = HashSet::new();
    for (index, written) in list.iter().enumerate() {
        let mut id = text_field(written, &["id", "name"]).unwrap_or_else(|| (index + 1).to_string());
        if !ids.insert(id.clone()) {
            id = format!("{id} ({})", index + 1);
        }
        match read_case(folder, written) {
            Ok(case) => suite.cases.push(EvalCase { index: Some(index), id, ..case }),
            Err(cause) => suite.problems.push(format!("Case {id} is left out, because {cause}.")),
        }
        if let (Some(query), Some(expected)) = (text_field(written, &PROMPT_KEYS), written.get("expected_skill")) {
            suite
                .queries
                .push(TriggerQuery { query, should_trigger: expected.as_str().is_some_and(|it| !it.is_empty()) });
        }
    }
}

fn read_case(folder: &Path, written: &Value) -> Result<EvalCase, String> {
    let assertions = ASSERTION_KEYS.iter().flat_map(|key| one_or_many(&written[key]));
    let file = |file: &Value| {
        file.as_str().map(str::to_owned).or_else(|| text_field(file, &["path"])).ok_or("`files` is not a list of paths")
    };
    let mut case = EvalCase {
        prompt: text_field(written, &PROMPT_KEYS).unwrap_or_default(),
        expected: text_field(written, &EXPECTED_KEYS).unwrap_or_default(),
        files: one_or_many(&written["files"]).iter().map(file).collect::<Result<_, _>>()?,
        assertions: assertions.map(assertion::read).collect::<Result<_, _>>()?,
        ..EvalCase::default()
    };
    if case.assertions.is_empty() && !case.expected.is_empty() {
        case.assertions
            .push(Assertion { value: "The answer is what was expected.".to_owned(), ..Assertion::default() });
    }
    check_case(&case)?;
    case.files.iter().try_for_each(|name| case_file(folder, name).map(drop)).map(|()| case)
}

pub(crate) fn check_case(case: &EvalCase) -> Result<(), String> {
    match case.assertions.len() {
        _ if case.prompt.trim().is_empty() => Err("it has no `prompt`".to_owned()),
        0 => Err("it has no assertion".to_owned()),
        1..=MAX_ASSERTIONS => case.assertions.iter().try_for_each(assertion::check),
        _ => Err(format!("it has over {MAX_ASSERTIONS} assertions")),
    }
}

/// Where a file of a case really is. A skill from elsewhere must not be able to name any file of the person's.
pub(crate) fn case_file(folder: &Path, name: &str) -> Result<PathBuf, String> {
    let found = [folder.join(name), folder.join("evals").join(name)].into_iter().find_map(|it| it.canonicalize().ok());
    let (real, root) =
        found.zip(folder.canonicalize().ok()).ok_or_else(|| format!("its file {name} does not exist"))?;
    let is_beneath = assertion::stays_inside(name) && real.starts_with(&root) && !root.join("evals").starts_with(&real);
    match is_beneath && (real.is_file() || real.is_dir()) {
        true => Ok(real),
        false => Err(format!("{name} is not a file within the skill's folder")),
    }
}

fn add_queries(suite: &mut Suite, name: &str, file: &Value) {
    let mixed = file.as_array().or_else(|| ["queries", "evals", "cases"].iter().find_map(|key| file[key].as_array()));
    let sorted = [("should_trigger", true), ("should_not_trigger", false)];
    let sorted = sorted.iter().flat_map(|(key, should)| one_or_many(&file[key]).iter().map(|it| (it, Some(*should))));
    let all: Vec<_> =
        mixed.into_iter().flatten().map(|it| (it, it["should_trigger"].as_bool())).chain(sorted).collect();
    suite.problems.extend(all.is_empty().then(|| format!("{name} has no queries.")));
    for (number, (written, should)) in (1..).zip(all) {
        match written.as_str().map(str::to_owned).or_else(|| text_field(written, &PROMPT_KEYS)).zip(should) {
            Some((query, should_trigger)) => suite.queries.push(TriggerQuery { query, should_trigger }),
            None => suite.problems.push(format!(
                "Query {number} of {name} is left out, because it needs a `query`, and a `should_trigger` of true or false."
            )),
        }
    }
}
