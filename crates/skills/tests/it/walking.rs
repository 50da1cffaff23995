use skilldock_protocol::{Severity, SkillLocation};
use skilldock_skills::FindingKind::*;
use skilldock_skills::{MAX_FILE_BYTES, Standing};

use crate::tree::{Tree, descriptions, kinds, paths};

#[test]
fn a_skill_is_described_by_its_place_and_its_file() {
    let tree = Tree::new();
    let file = tree.write("root/boats/oars/SKILL.md", "---\nname: oars\ndescription: Rows.\n---\n");
    let catalog = tree.scan(&["root/"]).catalog();
    let [skill] = &catalog.skills[..] else { panic!("{catalog:?}") };
    assert_eq!((&*skill.id, &*skill.relative_path, skill.tokens), ("oars", "boats/oars", 10));
    assert_eq!(skill.skill_path, file.to_str().unwrap());
    assert_eq!((&*skill.provider, skill.location), ("custom", SkillLocation::Custom));
    assert_eq!((catalog.roots[0].exists, catalog.roots[0].skill_count), (true, 1));
    assert_eq!(catalog.problems, []);
}

#[test]
fn the_rules_for_folders_hold_in_small_trees_and_in_wide_ones() {
    let found = [".curated/a", ".experimental/b", ".system/c", "examples/d", "oars", "oars/parts/assets/e", "oars/f"];
    let passed_over = [
        "node_modules/g",
        ".git/h",
        "oars/.hidden/i",
        "oars/assets",
        "oars/references/j",
        "oars/scripts/k",
        "oars/Templates/l",
        "oars/examples/deep/m",
    ];
    for width in [1, 40] {
        let tree = Tree::new();
        let spread = |folders: &[&str]| -> Vec<String> {
            (0..width).flat_map(|group| folders.iter().map(move |folder| format!("g{group}/{folder}"))).collect()
        };
        let mut expected = spread(&found);
        for folder in expected.iter().chain(&spread(&passed_over)) {
            tree.skill(&format!("root/{folder}"));
        }
        expected.sort();
        let library = tree.scan(&["root"]);
        let copies: Vec<_> = library.copies().map(|(copy, _)| &*copy.skill.relative_path).collect();
        assert_eq!(copies, expected);
    }
}

#[test]
fn a_root_may_be_a_skill_itself() {
    let tree = Tree::new();
    tree.skill("oars");
    tree.skill("oars/assets/template");
    assert_eq!(paths(&tree.scan(&["oars"])), ["oars"]);
}

#[test]
fn a_broken_file_is_named_and_hides_no_other() {
    let tree = Tree::new();
    let broken = tree.write("root/notes/SKILL.md", "---\nname: notes\ndescription:\n---\n");
    tree.skill("root/notes/inner");
    let library = tree.scan(&["root"]);
    assert_eq!(paths(&library), ["notes/inner"]);
    let problem = &library.catalog().problems[0];
    assert_eq!((&*problem.path, problem.severity), (broken.to_str().unwrap(), Severity::Error));
    assert!(problem.message.starts_with("Line 3: The frontmatter has no `description`"));
}

#[test]
fn a_file_name_in_another_case_loads_with_a_warning() {
    let tree = Tree::new();
    tree.skill("root/oars");
    tree.rename("root/oars/SKILL.md", "root/oars/Skill.MD");
    let library = tree.scan(&["root"]);
    assert_eq!((paths(&library), kinds(&library)), (vec!["oars"], vec![FileName]));
}

#[test]
fn a_disabled_skill_is_kept_but_not_offered() {
    let tree = Tree::new();
    tree.write("root/oars/SKILL.md", "---\ndescription: Old.\n---\n");
    let key = tree.scan(&["root"]).find("oars").unwrap().key.clone();
    tree.rename("root/oars/SKILL.md", "root/oars/.SKILL.md");

    let library = tree.scan(&["root"]);
    let (copy, standing) = library.copies().next().unwrap();
    assert_eq!((standing, copy.skill.disabled, &copy.skill.key), (Standing::Disabled, true, &key));
    assert_eq!((library.find("oars"), library.find(&key)), (None, None));
    assert_eq!((library.catalog().skills, library.catalog().problems), (vec![], vec![]));

    tree.described("root/oars", "New.");
    let library = tree.scan(&["root"]);
    assert_eq!((descriptions(&library), kinds(&library)), (vec!["New."], vec![ExtraSkillFile]));
}

#[test]
fn frontmatter_of_any_length_is_read_whole() {
    let tree = Tree::new();
    // These lengths move the closing fence, and a wide character, across the end of the first read.
    for length in 1990..2050 {
        let text = format!("---\n#{}\ndescription: 舟\n---x: y\nname: s{length}\n---\n舟舟舟舟", "x".repeat(length));
        tree.write(&format!("root/s{length}/SKILL.md"), text);
    }
    let library = tree.scan(&["root"]);
    assert_eq!((descriptions(&library), kinds(&library)), (vec!["舟"; 60], vec![]));
}

#[test]
fn the_size_limit_is_exact() {
    let tree = Tree::new();
    for (folder, size) in [("root/fits", MAX_FILE_BYTES), ("root/over", MAX_FILE_BYTES + 1)] {
        let file = std::fs::File::options().write(true).open(tree.skill(folder)).unwrap();
        file.set_len(size).unwrap();
    }
    let library = tree.scan(&["root"]);
    assert_eq!((paths(&library), kinds(&library)), (vec!["fits"], vec![TooLarge]));
}

#[cfg(unix)]
#[test]
fn a_pipe_or_a_folder_named_as_a_skill_file_is_a_problem() {
    let tree = Tree::new();
    tree.write("root/folder/SKILL.md/inner", "");
    let pipe = tree.path("root/SKILL.md");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    assert_eq!(kinds(&tree.scan(&["root"])), [NotAFile, NotAFile]);
    let error = skilldock_skills::read_skill(&pipe).unwrap_err();
    assert!(error.to_string().ends_with("is not a regular file."));
}

#[cfg(unix)]
#[test]
fn an_unreadable_folder_is_a_problem_and_hides_no_other() {
    let tree = Tree::new();
    tree.skill("root/oars");
    // Permissions do not stop the superuser, but a path too long for the system stops anyone.
    let long = "n".repeat(250);
    tree.write("root/deep/file", "");
    for _ in 0..17 {
        tree.rename("root/deep", &format!("root/next/{long}"));
        tree.rename("root/next", "root/deep");
    }
    let library = tree.scan(&["root"]);
    assert_eq!((paths(&library), kinds(&library)), (vec!["oars"], vec![Unreadable]));
}

#[test]
fn a_configured_folder_must_be_one() {
    let tree = Tree::new();
    tree.write("file", "");
    let library = tree.scan(&["absent", "file"]);
    assert_eq!(kinds(&library), [MissingRoot, MissingRoot]);
    assert!(library.catalog().roots.iter().all(|root| !root.exists));
}

#[test]
fn the_version_follows_the_files_and_nothing_else() {
    let tree = Tree::new();
    (0..50).for_each(|number| drop(tree.skill(&format!("root/s{number}"))));
    let version = || tree.scan(&["root"]).version().to_owned();
    let head = format!("---\nname: s0\ndescription: One\n---\n{}", "x".repeat(9000));
    tree.write("root/s0/SKILL.md", &head);
    let before = version();
    tree.write("root/s0/notes.md", "Not a skill file.");
    assert_eq!(version(), before);
    tree.write("root/s0/SKILL.md", head + "More.");
    assert_ne!(version(), before);
}
