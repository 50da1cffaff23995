use std::fs;
use std::path::Path;

use skilldock_protocol::{ShelfPage, ShelfQuery, ShelfRow};
use skilldock_service::library::SkillList;
use skilldock_skills::{Environment, Library, Sources};

fn write(home: &Path, path: &str, text: &str) {
    let path = home.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn skill(name: &str) -> String {
    format!("---\nname: {name}\ndescription: Helps with {name}.\n---\nText.\n")
}

fn page(home: &Path, query: ShelfQuery) -> ShelfPage {
    let sources = Sources::standard(Environment::with_home(home), home.join("project"));
    SkillList::default().page(&Library::scan(&sources.with_other_folders(vec![home.join(".codex/skills")])), &query)
}

fn name(row: &ShelfRow) -> String {
    row.name.iter().map(|(piece, _)| piece.as_str()).collect()
}

fn counts(page: &ShelfPage, filter: usize) -> Vec<(&str, usize)> {
    page.choices[filter].iter().map(|choice| (choice.value.as_str(), choice.count)).collect()
}

#[test]
fn copies_fold_only_when_their_whole_folders_match() {
    let home = tempfile::tempdir().unwrap();
    for (tool, script) in [("claude", "one"), ("codex", "one"), ("gemini", "two")] {
        write(home.path(), &format!(".{tool}/skills/pdf/SKILL.md"), &skill("pdf"));
        write(home.path(), &format!(".{tool}/skills/pdf/scripts/run.sh"), script);
    }
    write(home.path(), ".codex/skills/pdf/.skilldock-install.json", "{}");

    let mut rows = page(home.path(), ShelfQuery::default()).rows;
    assert_eq!(rows.iter().map(|row| (row.differs, row.shadowed)).collect::<Vec<_>>(), [(true, false), (true, true)]);
    rows.sort_by_key(|row| row.copies);
    let found: Vec<_> = rows.iter().map(|row| (row.providers.join(" "), row.installed)).collect();
    assert_eq!(found, [("gemini".to_owned(), false), ("claude codex".to_owned(), true)]);
}

#[test]
fn a_filter_counts_what_the_others_leave() {
    let home = tempfile::tempdir().unwrap();
    write(home.path(), ".claude/skills/on/SKILL.md", &skill("on"));
    write(home.path(), ".claude/skills/off/.SKILL.md", &skill("off"));
    write(home.path(), ".claude/skills/broken/SKILL.md", "---\nname: broken\n");
    write(home.path(), "project/.codex/skills/local/SKILL.md", &skill("local"));

    let claude = page(home.path(), ShelfQuery { provider: "claude".into(), ..ShelfQuery::default() });
    assert_eq!(claude.rows.iter().map(name).collect::<Vec<_>>(), ["broken", "off", "on"]);
    assert_eq!((claude.matching, claude.total, claude.rows[0].copies), (3, 4, 0));
    assert!(claude.rows[0].key.as_ref().is_some_and(|key| key.starts_with("claude:broken:")));
    assert_eq!(counts(&claude, 0), [("claude", 3), ("codex", 1)]);
    assert_eq!(counts(&claude, 1), [("user", 3)]);
    assert_eq!(counts(&claude, 2), [("disabled", 1), ("enabled", 1)]);
    assert_eq!(counts(&claude, 3), [("any", 1), ("errors", 1), ("none", 2)]);
}

#[test]
fn a_page_past_the_end_is_the_last() {
    let home = tempfile::tempdir().unwrap();
    let last = || page(home.path(), ShelfQuery { page: usize::MAX, ..ShelfQuery::default() });
    assert_eq!((last().page, last().total), (0, 0));
    for name in (0..51).map(|number| format!("s{number:02}")) {
        write(home.path(), &format!(".claude/skills/{name}/SKILL.md"), &skill(&name));
    }
    assert_eq!((last().page, last().rows.iter().map(name).collect()), (1, vec!["s50".to_owned()]));
}
