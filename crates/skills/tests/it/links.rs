use skilldock_protocol::Severity;
use skilldock_skills::FindingKind::*;

use crate::tree::{Tree, kinds, paths};

#[test]
fn linked_roots_folders_and_files_load_under_the_links_path() {
    let tree = Tree::new();
    tree.skill("store/oars");
    tree.skill("store/sails");
    tree.link("real/boats/oars", "../../store/oars");
    tree.link("real/sails/SKILL.md", "../../store/sails/SKILL.md");
    tree.link("root", "real");
    let library = tree.scan(&["root"]);
    assert_eq!((paths(&library), kinds(&library)), (vec!["boats/oars", "sails"], vec![]));
    let expected = tree.path("root/boats/oars/SKILL.md");
    assert_eq!(library.find("oars").unwrap().skill_path, expected.to_str().unwrap());
}

#[test]
fn loops_neither_repeat_a_skill_nor_widen_the_search() {
    let tree = Tree::new();
    tree.skill("root/boats/oars");
    tree.skill("elsewhere/sails");
    tree.link("root/a-shortcut", "boats");
    tree.link("root/boats/oars/again", ".");
    tree.link("root/boats/top", "..");
    tree.link("root/boats/above", "../..");
    let library = tree.scan(&["root"]);
    assert_eq!((paths(&library), kinds(&library)), (vec!["boats/oars"], vec![LinkLoop]));
    assert_eq!(library.copies().count(), 1);
}

#[test]
fn a_billion_paths_to_one_folder_are_walked_once() {
    let tree = Tree::new();
    for level in 0..30 {
        for side in ["left", "right"] {
            tree.link(&format!("l{level}/{side}"), &format!("../l{}", level + 1));
        }
    }
    tree.skill("l30/oars");
    assert_eq!(tree.scan(&["l0"]).copies().count(), 1);
}

#[test]
fn links_that_lead_nowhere_are_reported() {
    let tree = Tree::new();
    tree.skill("root/oars");
    tree.link("root/circle", "circle");
    tree.link("root/file/SKILL.md", "gone.md");
    tree.link("root/folder", "gone");
    tree.link("root/oars/notes.md", "gone.md");
    let library = tree.scan(&["root"]);
    assert_eq!((paths(&library), kinds(&library)), (vec!["oars"], vec![DanglingLink; 4]));
    let problems = library.catalog().problems;
    assert_eq!(problems[2].message, "This is a link to gone, which does not exist.");
    assert_eq!((problems[2].severity, problems[3].severity), (Severity::Error, Severity::Warning));
}

#[test]
fn one_file_linked_into_several_tools_is_one_skill_that_answers_to_each_key() {
    let tree = Tree::new();
    tree.skill("home/.agents/skills/oars");
    tree.link("home/.claude/skills/oars", "../../.agents/skills/oars");
    let library = tree.scan_from("work");
    assert_eq!((paths(&library), library.catalog().shadowed), (vec!["oars"], vec![]));
    let found: Vec<_> = library.copies().map(|(copy, _)| &*library.find(&copy.skill.key).unwrap().provider).collect();
    assert_eq!(found, ["agents", "agents"]);
}
