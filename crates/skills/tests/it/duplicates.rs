use crate::tree::{Tree, descriptions};

#[test]
fn in_configured_folders_the_closest_wins_then_the_earlier_root_then_the_path() {
    let tree = Tree::new();
    let strongest_first = ["a/oars", "z/b/oars", "z/c/oars", "a/a/oars", "z/a/a/oars"];
    strongest_first.iter().for_each(|folder| drop(tree.skill(folder)));
    for (removed, folder) in strongest_first.into_iter().enumerate() {
        let library = tree.scan(&["z", "a"]);
        assert_eq!(descriptions(&library), [folder]);
        assert_eq!(library.catalog().shadowed.len(), 4 - removed);
        tree.remove(folder);
    }
}

#[test]
fn a_key_names_one_copy_whatever_happens_to_the_others() {
    let tree = Tree::new();
    tree.skill("root/deep/oars");
    let key = tree.scan(&["root"]).find("oars").unwrap().key.clone();
    tree.skill("root/oars");
    let library = tree.scan(&["root"]);
    assert_eq!(library.find("oars").unwrap().relative_path, "oars");
    assert_eq!(library.find(&key).unwrap().relative_path, "deep/oars");
    tree.remove("root/deep");
    assert_eq!(tree.scan(&["root"]).find(&key), None);
}

#[test]
fn roots_that_overlap_repeat_neither_skills_nor_problems() {
    let tree = Tree::new();
    tree.skill("root/boats/oars");
    tree.write("root/boats/broken/SKILL.md", "");
    let catalog = tree.scan(&["root", "root/boats", "root/."]).catalog();
    let counts = [catalog.skills.len(), catalog.shadowed.len(), catalog.problems.len(), catalog.roots.len()];
    assert_eq!(counts, [1, 0, 1, 2]);
}

#[test]
fn within_a_provider_the_project_wins_and_among_providers_the_newer_file() {
    let (project, user, other) = ("work/.claude/skills/oars", "home/.claude/skills/oars", "home/.codex/skills/oars");
    let tree = Tree::new();
    let users_file = tree.skill(user);
    tree.skill(project);
    tree.skill(other);
    tree.set_day(user, 9);
    tree.set_day(project, 5);
    for (day, winner, shadows) in
        [(4, project, users_file.to_str()), (5, project, users_file.to_str()), (6, other, None)]
    {
        tree.set_day(other, day);
        let library = tree.scan_from("work");
        assert_eq!(descriptions(&library), [winner]);
        assert_eq!(library.find("oars").unwrap().shadows.as_deref(), shadows);
    }
}
