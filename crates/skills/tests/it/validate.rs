use skilldock_protocol::Severity::{self, Error, Warning};
use skilldock_skills::validate::{self, Checked, Validator};
use skilldock_skills::{Environment, Filter, Sources, State};

use crate::tree::Tree;

/// The line and severity of each diagnostic.
type Found = Vec<(usize, Severity)>;

fn found(checked: &[Checked]) -> Found {
    let diagnostics = checked.iter().flat_map(|checked| &checked.diagnostics);
    diagnostics.map(|diagnostic| (diagnostic.position.line, diagnostic.severity)).collect()
}

fn check(tree: &Tree, path: &str) -> Found {
    found(&validate::check_path(&tree.path(path), &tree.sources(&[])).unwrap())
}

/// What the same file earns as Claude's skill, and as Codex's.
fn verdicts(text: impl AsRef<[u8]>) -> (Found, Found) {
    let tree = Tree::new();
    tree.write(".claude/skills/tidy/SKILL.md", &text);
    tree.write(".codex/skills/tidy/SKILL.md", &text);
    (check(&tree, ".claude/skills"), check(&tree, ".codex/skills"))
}

fn with(entries: &str) -> String {
    format!("---\nname: tidy\n{entries}\n---\nBody.\n")
}

#[test]
fn a_sound_skill_earns_nothing() {
    let at_the_limits = format!("description: {0}\ncompatibility: {0}", "é".repeat(500));
    let other_keys = "description: d\nargument-hint: x\nversion: .inf\nmetadata:\n  version: 1.0\n  2: two\n  empty:";
    let folded = "description: >-\n  One\n  line.";
    for text in [with(&at_the_limits), with(other_keys), with(folded), with("description: d").replace('\n', "\r\n")] {
        assert_eq!(verdicts(&text), (vec![], vec![]), "{text}");
    }
}

#[test]
fn what_the_specification_refuses_is_an_error_for_every_tool() {
    let long = format!("description: d\nother: [1, {{a: ~}}]\ncompatibility: {}", "x".repeat(501));
    for (text, line) in [
        ("No frontmatter.".to_owned(), 1),
        ("---\ndescription: d\n---\n".to_owned(), 1),
        ("---\nname: other\ndescription: d\n---\n".to_owned(), 2),
        (format!("\n{}", with("description: d")), 1),
        (with("license: MIT"), 1),
        (with("description: Use when: asked"), 3),
        (with("description: d\nname: tidy"), 4),
        (with(&long), 5),
        (with("description: d\ncompatibility:"), 4),
        (with("description: d\ncompatibility: [git]"), 4),
        (with("description: d\nmetadata: text"), 4),
    ] {
        assert_eq!(verdicts(&text), (vec![(line, Error)], vec![(line, Error)]), "{text}");
    }
    assert_eq!(verdicts(with(&format!("description: {}", "x".repeat(1024)))).0, []);
    assert_eq!(verdicts(with(&format!("description: {}", "x".repeat(1025)))).0, [(3, Error)]);
    assert_eq!(verdicts([with("description: d").as_bytes(), b"caf\xe9\n"].concat()).0, [(6, Error)]);
    assert_eq!(verdicts(with("description: d\nmetadata:\n  tags: [a]")).0, [(4, Warning)]);
}

#[test]
fn a_name_keeps_to_its_letters_and_its_length() {
    for (name, is_sound) in
        [("a".repeat(64), true), ("a".repeat(65), false), ("a--b".into(), false), ("Ab".into(), false)]
    {
        let tree = Tree::new();
        tree.skill(&name);
        assert_eq!(check(&tree, &name), if is_sound { vec![] } else { vec![(2, Error)] }, "{name}");
    }
}

#[test]
fn codex_adds_errors_for_today_and_warnings_for_its_early_versions() {
    assert_eq!(verdicts(format!("\u{feff}{}", with("description: d"))), (vec![(1, Warning)], vec![(1, Error)]));
    for description in ["x".repeat(501), "|\n  One.\n  Two.".into(), "\"One.\\nTwo.\"".into()] {
        assert_eq!(verdicts(with(&format!("description: {description}"))), (vec![], vec![(3, Warning)]));
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_a_warning_unless_its_target_is_missing() {
    for (link, target, for_codex) in [
        ("tidy", "../../kept/tidy", Warning),
        ("group", "../../kept", Warning),
        ("tidy/SKILL.md", "../../../kept/tidy/SKILL.md", Warning),
        ("tidy", "../../gone", Error),
        ("tidy/SKILL.md", "gone.md", Error),
    ] {
        let tree = Tree::new();
        tree.skill("kept/tidy");
        tree.link(&format!(".agents/skills/{link}"), target);
        tree.link(&format!(".claude/skills/{link}"), target);
        assert_eq!(check(&tree, ".agents/skills"), [(1, for_codex)], "{link} to {target}");
        assert_eq!(check(&tree, ".claude/skills").len(), usize::from(for_codex == Error), "{link} to {target}");
    }
}

#[test]
fn a_skill_file_is_checked_without_the_skills_beneath_it() {
    let tree = Tree::new();
    tree.skill("outer");
    tree.write("outer/inner/SKILL.md", "No frontmatter.");
    assert_eq!(check(&tree, "outer/SKILL.md"), []);
    assert_eq!(check(&tree, "outer"), [(1, Error)]);
}

#[test]
fn filters_and_names_reach_skills_that_failed_to_load() {
    let tree = Tree::new();
    tree.write("home/.claude/skills/broken/SKILL.md", "No frontmatter.");
    tree.write("elsewhere/skills/broken/SKILL.md", "No frontmatter.");
    tree.write("elsewhere/skills/off/.SKILL.md", "No frontmatter.");
    let environment =
        Environment { codex_home: Some(tree.path("elsewhere")), ..Environment::with_home(tree.path("home")) };
    let validator = Validator::new(&Sources::standard(environment, tree.path("project")));
    let providers = |checked: Vec<Checked>| checked.iter().map(|checked| checked.provider).collect::<Vec<_>>();
    let only = |token: &str, state| Filter::parse(&[token.to_owned()], &[], state).unwrap();

    assert_eq!(providers(validator.check_all(&Filter::default())), ["codex", "claude"]);
    assert_eq!(providers(validator.check_all(&only("claude", State::Enabled))), ["claude"]);
    assert_eq!(providers(validator.check_all(&only("codex", State::All))), ["codex", "codex"]);
    assert_eq!(providers(validator.check_named(&Filter::default(), "broken").unwrap()), ["codex", "claude"]);
    assert_eq!(providers(validator.check_named(&Filter::default(), "codex:broken").unwrap()), ["codex"]);
}

#[cfg(unix)]
#[test]
fn filters_and_names_reach_a_dangling_link_when_no_skill_loads() {
    let tree = Tree::new();
    tree.link("root/broken", "gone");
    let validator = Validator::new(&tree.sources(&["root"]));
    let without = Filter::parse(&[], &["broken".to_owned()], State::Enabled).unwrap();

    assert_eq!(found(&validator.check_named(&Filter::default(), "broken").unwrap()), [(1, Error)]);
    assert_eq!(validator.check_all(&without), []);
}
