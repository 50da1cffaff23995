use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use skilldock_protocol::Severity;
use skilldock_skills::FindingKind::{self, *};
use skilldock_skills::{Frontmatter, Parsed, parse_skill};

const CLEAN: &str = "---\nname: oars\ndescription: Rows to Malmö.\n---\nBody.\n";

fn parse(yaml: &str) -> Parsed {
    parse_skill(format!("---\n{yaml}\n---\nBody.\n").as_bytes(), "oars")
}

fn kinds(parsed: &Parsed) -> Vec<FindingKind> {
    parsed.findings.iter().map(|finding| finding.kind).collect()
}

#[track_caller]
fn loaded(parsed: Parsed, warnings: &[FindingKind]) -> Frontmatter {
    assert_eq!(kinds(&parsed), warnings, "{parsed:?}");
    assert!(parsed.findings.iter().all(|finding| finding.severity == Severity::Warning), "{parsed:?}");
    parsed.frontmatter.unwrap()
}

#[track_caller]
fn assert_skipped(parsed: Parsed, kind: FindingKind) {
    assert_eq!(parsed.frontmatter, None);
    let reason = parsed.findings.last().unwrap();
    assert_eq!((reason.kind, reason.severity), (kind, Severity::Error), "{reason:?}");
}

#[test]
fn files_as_people_save_them_give_the_clean_result() {
    let clean = loaded(parse_skill(CLEAN.as_bytes(), "oars"), &[]);
    assert_eq!((&*clean.name, &*clean.description), ("oars", "Rows to Malmö."));
    let marked = format!("\u{feff}{CLEAN}");
    let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
    let cases: [(Vec<u8>, &[FindingKind]); 14] = [
        (marked.clone().into(), &[ByteOrderMark]),
        (utf16(u16::to_le_bytes), &[Encoding]),
        (utf16(u16::to_be_bytes), &[Encoding]),
        (CLEAN.replace('\n', "\r\n").into(), &[]),
        (CLEAN.replace('\n', "\r").into(), &[]),
        (CLEAN.replace("---", "--- \t").into(), &[]),
        (CLEAN.replace("\nBody.\n", "").into(), &[]),
        (format!("{CLEAN}---\nname: other\n---\n").into(), &[]),
        (CLEAN.replace("---", "-----").into(), &[Fence, Fence]),
        (CLEAN.replace("\n---", "\n...").into(), &[Fence]),
        (format!("\n\n{CLEAN}").into(), &[TextBeforeFrontmatter]),
        (format!("<!-- a\n---\nb -->\n<!-- c -->\n{CLEAN}").into(), &[TextBeforeFrontmatter]),
        (format!("# Generated\n{CLEAN}").into(), &[TextBeforeFrontmatter]),
        (CLEAN.chars().map(|letter| letter as u8).collect(), &[Encoding]),
    ];
    for (bytes, warnings) in cases {
        assert_eq!(loaded(parse_skill(&bytes, "oars"), warnings), clean);
    }
}

#[test]
fn valid_yaml_is_read_as_yaml() {
    for (value, expected) in [
        ("Cuts at --- marks", "Cuts at --- marks"),
        (">-\n  One\n  two", "One two"),
        ("|\n  One\n  name: two\n  ---", "One\nname: two\n---"),
        ("One\n  two", "One two"),
        ("\"One: \\\"two\\\"\"", "One: \"two\""),
        ("'It''s'", "It's"),
        ("1.10 # a version", "1.10"),
        ("true\nmetadata:\n  in:\n    - name: x\n      description: y", "true"),
        ("&text One\nsummary: *text\nargument-hint: [file]", "One"),
        ("One\nmetadata: {1: .inf, ~: 2}", "One"),
    ] {
        let parsed = parse(&format!("name: oars\ndescription: {value}"));
        assert_eq!(loaded(parsed, &[]).description, expected);
    }
}

#[test]
fn invalid_yaml_that_is_plain_in_meaning_loads_with_a_warning() {
    for (rest, expected) in [
        (" Use when: it rains", "Use when: it rains"),
        (" Use when:\n  it rains: hard", "Use when: it rains: hard"),
        ("\n  Rows. Use when: it rains", "Rows. Use when: it rains"),
        (" One\ntwo three", "One two three"),
        (" `oars` rows", "`oars` rows"),
        (" **Bold** claim", "**Bold** claim"),
        (" [Draft] rows", "[Draft] rows"),
        (" [Draft]", "[Draft]"),
        (" \"Say \"row\" twice\"", "Say \"row\" twice"),
        (" \"row\" or \"scull\"", "\"row\" or \"scull\""),
        (" 'It's wet'", "It's wet"),
        (" \"In C:\\docs\"", "In C:\\docs"),
        ("No space", "No space"),
        (" >\n  One\n  two\nargument-hint: [a] [b]", "One two"),
        (" One\nmetadata:\n\ta: b\n\tc: d", "One"),
    ] {
        let parsed = parse(&format!("name: oars\ndescription:{rest}"));
        assert_eq!(loaded(parsed, &[InvalidYaml]).description, expected);
    }
}

#[test]
fn repair_leaves_the_valid_entries_as_yaml_reads_them() {
    for valid in [
        "short: &text One\ndescription: *text\nname: oars",
        "\"name\": other\n'description': One",
        "disable-model-invocation : true\nname: oars\ndescription: One",
    ] {
        let sound = parse(valid).frontmatter.unwrap();
        for broken in [format!("hint: [a] [b]\n{valid}"), format!("{valid}\nhint: [a] [b]")] {
            assert_eq!(parse(&broken).frontmatter.as_ref(), Some(&sound), "{broken}");
        }
    }
}

#[test]
fn repair_refuses_a_key_that_it_would_lose_or_invent() {
    for yaml in [
        "description: When: wet\n<<: {disable-model-invocation: true}",
        "description: When: wet\n? disable-model-invocation\n: true",
        "\u{a0}name: other\ndescription: When: wet",
    ] {
        assert_skipped(parse(yaml), InvalidYaml);
    }
}

#[test]
fn a_repeated_key_is_a_warning_unless_descriptions_disagree() {
    for rest in ["tag: a\ntag: b", "description: One", "metadata:\n  a: b\n  a: c"] {
        let parsed = parse(&format!("name: oars\ndescription: One\n{rest}"));
        assert_eq!(loaded(parsed, &[DuplicateKey]).description, "One");
    }
    assert_skipped(parse("name: oars\ndescription: One\ndescription: Two"), DuplicateKey);
}

#[test]
fn names_are_text_and_fall_back_to_the_folder() {
    assert_eq!(loaded(parse("description: One"), &[MissingName]).name, "oars");
    assert_eq!(loaded(parse("name:\ndescription: One"), &[MissingName]).name, "oars");
    let display = parse("name: |\n  Long\n  Oars\ndescription: One");
    assert_eq!(loaded(display, &[NameMismatch, InvalidName]).name, "Long Oars");
    let digits = parse_skill(b"---\nname: 007 # digits\ndescription: One\n---", "007");
    assert_eq!(loaded(digits, &[]).name, "007");
}

#[test]
fn the_description_limit_counts_characters_and_cuts_nothing() {
    for (length, warnings) in [(1024, &[][..]), (1025, &[DescriptionTooLong])] {
        let text = "舟".repeat(length);
        let parsed = parse(&format!("name: oars\ndescription: {text}"));
        assert_eq!(loaded(parsed, warnings).description, text);
    }
}

#[test]
fn flags_are_kept() {
    let flags = |rest: &str, warnings| {
        let flags = loaded(parse(&format!("name: oars\ndescription: One\n{rest}")), warnings).flags;
        (flags.disable_model_invocation, flags.user_invocable)
    };
    assert_eq!(flags("", &[]), (false, true));
    assert_eq!(flags("disable-model-invocation: True\nuser-invocable: 'false'", &[]), (true, false));
    assert_eq!(flags("user-invocable: maybe", &[InvalidFlag]), (false, true));
}

#[test]
fn the_first_paragraph_stands_in_for_a_description() {
    for (text, kind, expected) in [
        ("# Title\r\n\r\n---\r\n\r\nRows the\r\nboat.\r\n\r\nMore.", NoFrontmatter, "Rows the boat."),
        ("---\nname: oars\n---\n## Only a title\n", MissingDescription, "Only a title"),
    ] {
        assert_eq!(loaded(parse_skill(text.as_bytes(), "oars"), &[kind]).description, expected);
    }
}

#[test]
fn a_file_whose_meaning_is_not_plain_is_skipped_with_its_cause() {
    let cases: [(&[u8], FindingKind); 9] = [
        (b"", NoFrontmatter),
        (b"---\nname: oars\ndescription: One\n", Fence),
        (b"---\nname: oars\ndescription: One\n\nBody prose.\n\n---\n", InvalidYaml),
        (b"---\n- a\n- b\n---\n", InvalidYaml),
        (b"---\n---\n", MissingDescription),
        (b"---\nname: oars\ndescription: ' '\n---\n", MissingDescription),
        (b"---\nname: oars\ndescription:\n  - a\n  - b\n---\n", MissingDescription),
        (b"\xef\xbb\xbf---\nname: oars\ndescription: Malm\xf6\n---\n", Encoding),
        (b"-\0-\0-\0\n\0", Encoding),
    ];
    for (bytes, kind) in cases {
        assert_skipped(parse_skill(bytes, "oars"), kind);
    }
}

#[test]
fn an_alias_bomb_and_endless_nesting_are_refused() {
    let mut bomb = "name: oars\ndescription: One\nl0: &l0 [x, x]\n".to_owned();
    for level in 1..30 {
        let below = level - 1;
        bomb += &format!("l{level}: &l{level} [*l{below}, *l{below}, *l{below}]\n");
    }
    assert_skipped(parse(&bomb), YamlTooComplex);
    assert_skipped(parse(&format!("description: One\na:\n  {}x", "- ".repeat(1000))), YamlTooComplex);
}

#[test]
fn a_bare_tag_for_a_flag_is_named_and_leaves_the_default() {
    let skill = loaded(parse("name: oars\ndescription: One\nuser-invocable: !---"), &[InvalidYaml, InvalidFlag]);
    assert!(skill.flags.user_invocable);
}

#[test]
fn findings_point_at_their_line_and_column_in_the_file() {
    let text = "<!-- Banner -->\n---\nname: other\ndescription: When: wet\n---\n";
    let places: Vec<_> = parse_skill(text.as_bytes(), "oars")
        .findings
        .iter()
        .map(|finding| (finding.kind, finding.position.map(|at| (at.line, at.column)).unwrap()))
        .collect();
    assert_eq!(places, [(TextBeforeFrontmatter, (1, 1)), (InvalidYaml, (4, 18)), (NameMismatch, (3, 1))]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(11),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_bytes_give_a_skill_or_one_error_and_never_a_panic(
        yaml in r#"(name:|description:|description: |a: |\n|\n  |---|<!--|-->|&a |\*a|<<: |[ \t\r:#'"|>\[\]{}!?é舟x\u{feff}\u{a0}\\-]){0,24}"#,
        damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 0..2),
    ) {
        let mut bytes = format!("---\n{yaml}\n---\n").into_bytes();
        for (index, byte) in damage {
            bytes.insert(index.index(bytes.len()), byte);
        }
        let parsed = parse_skill(&bytes, "oars");
        let errors = parsed.findings.iter().filter(|finding| finding.severity == Severity::Error);
        prop_assert_eq!(errors.count(), usize::from(parsed.frontmatter.is_none()));
    }
}
