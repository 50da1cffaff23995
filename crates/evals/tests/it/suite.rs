use std::fs;
use std::path::Path;

use skilldock_evals::{CASES_FILE, delete_case, load_suite, save_case};
use skilldock_protocol::{Assertion, AssertionKind, ErrorCode, EvalCase};
use tempfile::TempDir;

fn skill_with(name: &str, content: impl AsRef<[u8]>) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("evals")).unwrap();
    fs::write(folder.path().join(name), content).unwrap();
    folder
}

#[test]
fn every_dialect_gives_the_same_case() {
    let utf16 = |text: &str| [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let files: [Vec<u8>; 6] = [
        r#"{"skill_name": "s", "evals": [{"id": 1, "prompt": "Café", "expectations": ["Short."], "files": []}]}"#
            .into(),
        r#"[{"id": "1", "task": "Café", "assertions": [{"id": "1.1", "text": "Short."}]}]"#.into(),
        r#"[{"question": "Café", "expected_behavior": ["Short."], "expected_skill": "s"}]"#.into(),
        "\u{feff}// Ours\r\n[{\"prompt\": \"Café\", \"assertions\": [\"Short.\",],},]\r\n".into(),
        b"[{\"prompt\": \"Caf\xe9\", \"assertions\": \"Short.\"}]".into(),
        utf16(r#"{"cases": [{"prompt": "Café", "assertions": [{"type": "style", "description": "Short."}]}]}"#),
    ];
    let assertions = vec![Assertion { value: "Short.".into(), ..Assertion::default() }];
    let expected =
        [EvalCase { index: Some(0), id: "1".into(), prompt: "Café".into(), assertions, ..EvalCase::default() }];
    for file in files {
        let suite = load_suite(skill_with("evals/Evals.JSON", &file).path());
        assert_eq!(
            (&suite.cases[..], suite.problems),
            (&expected[..], Vec::new()),
            "{}",
            String::from_utf8_lossy(&file)
        );
    }
    for (name, file) in [
        (
            "evals/eval_queries.json",
            r#"[{"query": "a", "should_trigger": true}, {"query": "b", "should_trigger": false}]"#,
        ),
        ("evals/trigger-cases.json", r#"{"should_trigger": ["a"], "should_not_trigger": ["b"]}"#),
    ] {
        let queries = load_suite(skill_with(name, file).path()).queries;
        assert_eq!(
            queries.iter().map(|it| (&*it.query, it.should_trigger)).collect::<Vec<_>>(),
            [("a", true), ("b", false)]
        );
    }
}

#[test]
fn an_unusable_case_is_named_with_its_cause_and_hides_no_other() {
    for (case, cause) in [
        (r#""assertions": ["x"]"#, "no `prompt`"),
        (r#""prompt": "p""#, "no assertion"),
        (r#""prompt": "p", "assertions": [{"type": "regex", "value": "("}]"#, "unclosed group"),
        (r#""prompt": "p", "assertions": [{"type": "rhymes", "value": "x"}]"#, "`rhymes`"),
        (r#""prompt": "p", "assertions": [{"type": "file_exists", "path": "../x"}]"#, "leads out"),
        (r#""prompt": "p", "assertions": ["x"], "files": ["gone.csv"]"#, "gone.csv does not exist"),
        (r#""prompt": "p", "assertions": ["x"], "files": ["/etc/passwd"]"#, "within the skill's folder"),
        (r#""prompt": "p", "assertions": ["x"], "files": ["evals"]"#, "within the skill's folder"),
    ] {
        let file = format!(r#"[{{"id": "bad", {case}}}, {{"prompt": "p", "expected_output": "Good."}}]"#);
        let suite = load_suite(skill_with(CASES_FILE, file).path());
        assert!(suite.problems[0].starts_with("Case bad") && suite.problems[0].contains(cause), "{:?}", suite.problems);
        assert_eq!(suite.cases.len(), 1);
    }
}

#[test]
fn an_edit_keeps_the_rest_of_the_file_and_refuses_a_stale_form() {
    let text = "[\r\n  // Why\r\n  {\"id\": 7, \"task\": \"Old\", \"trap\": \"t\", \"assertions\": [{\"id\": \"7.1\", \"text\": \"A.\"}]}\r\n]\r\n";
    let skill = skill_with(CASES_FILE, text);
    let (folder, suite) = (skill.path(), load_suite(skill.path()));
    let mut case = EvalCase { prompt: "New".into(), ..suite.cases[0].clone() };
    save_case(folder, "s", &suite.version, &case, &[]).unwrap();
    assert_eq!(fs::read_to_string(folder.join(CASES_FILE)).unwrap(), text.replace("Old", "New"));
    assert_eq!(delete_case(folder, &suite.version, 0).unwrap_err().code, ErrorCode::Conflict);

    (case.index, case.prompt) = (None, "Say \"hi\"\\\n\u{1}".into());
    case.assertions.push(Assertion {
        kind: AssertionKind::FileContains,
        value: "x".into(),
        path: "a.txt".into(),
        status: 0,
    });
    save_case(folder, "s", "", &case, &[("in.csv".into(), b"1,2".into())]).unwrap();
    delete_case(folder, &load_suite(folder).version, 0).unwrap();
    let expected = EvalCase { index: Some(0), id: "8".into(), files: vec!["evals/files/8/in.csv".into()], ..case };
    assert_eq!(load_suite(folder).cases, [expected]);
}

#[test]
fn every_starter_skill_has_enough_cases_for_a_verdict() {
    let children = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let starters =
        children(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../skills/starters")).flat_map(|it| children(&it));
    let suites: Vec<_> = starters.map(|folder| load_suite(&folder)).map(|it| (it.cases.len(), it.problems)).collect();
    assert_eq!(suites, vec![(6, Vec::<String>::new()); 5]);
}
