use std::fs;

use skilldock_protocol::SkillLocation::{Project, Starter, User};
use skilldock_skills::{Environment, Library, Sources, unpack_starter_skills};

use crate::tree::{Tree, kinds, paths};

const STARTERS: [&str; 5] =
    ["code/explore-repo", "code/review-diff", "git/commit-message", "skills/write-a-skill", "writing/plain-prose"];

fn unpack_and_scan(tree: &Tree) -> Library {
    let folder = tree.path("data/starters");
    unpack_starter_skills(&folder).unwrap();
    let sources = Sources::standard(Environment::with_home(tree.path("home")), tree.path("work"));
    Library::scan(&sources.with_starters(folder))
}

#[test]
fn the_starters_load_without_a_problem() {
    let library = unpack_and_scan(&Tree::new());
    assert_eq!(paths(&library), STARTERS);
    assert_eq!(kinds(&library), []);
    assert!(library.skills().all(|skill| skill.provider == "starter" && skill.location == Starter));
}

#[test]
fn an_ordinary_start_writes_nothing() {
    let tree = Tree::new();
    unpack_and_scan(&tree);
    for skill in STARTERS {
        tree.set_day(&format!("data/starters/{skill}"), 1);
    }
    let dated = tree.scan(&["data/starters"]);
    unpack_and_scan(&tree);
    assert_eq!(tree.scan(&["data/starters"]).version(), dated.version());
}

#[test]
fn changes_to_the_folder_are_undone() {
    let tree = Tree::new();
    unpack_and_scan(&tree);
    let edited = tree.path("data/starters/code/review-diff/SKILL.md");
    let original = fs::read(&edited).unwrap();
    fs::write(&edited, "Edited.").unwrap();
    tree.skill("data/starters/old/retired");
    tree.remove("data/starters/git");
    tree.write("data/starters/git", "A file where a folder belongs.");
    tree.remove("data/starters/writing");
    tree.write("data/starters/writing/plain-prose/SKILL.md/inner", "A folder where a file belongs.");

    assert_eq!(paths(&unpack_and_scan(&tree)), STARTERS);
    assert_eq!(fs::read(edited).unwrap(), original);
    assert!(!tree.path("data/starters/old").exists());
}

#[cfg(unix)]
#[test]
fn nothing_behind_a_link_is_changed() {
    for link in ["", "/code", "/code/review-diff/SKILL.md"] {
        let tree = Tree::new();
        tree.skill("mine/code/review-diff");
        tree.skill("mine/code/other");
        let before = tree.scan(&["mine"]);
        tree.link(&format!("data/starters{link}"), tree.path(&format!("mine{link}")).to_str().unwrap());
        assert_eq!(paths(&unpack_and_scan(&tree)), STARTERS);
        assert_eq!(tree.scan(&["mine"]).version(), before.version());
    }
}

#[test]
fn a_starter_loses_to_an_older_skill_with_its_id() {
    let tree = Tree::new();
    for folder in ["home/.claude/skills/review-diff", "work/.agents/skills/a/b/c/commit-message"] {
        tree.skill(folder);
        tree.set_day(folder, 1);
    }
    let library = unpack_and_scan(&tree);
    assert_eq!(library.find("review-diff").unwrap().location, User);
    let projects = library.find("commit-message").unwrap();
    assert_eq!((projects.location, &projects.shadows), (Project, &None));
    assert_eq!(library.find("explore-repo").unwrap().location, Starter);
}
