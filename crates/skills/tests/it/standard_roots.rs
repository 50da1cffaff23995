use skilldock_protocol::SkillLocation::{Project, User};
use skilldock_skills::{Environment, Library, Sources};

use crate::tree::{Tree, descriptions, kinds, paths};

#[test]
fn every_tools_folders_are_searched_and_tagged() {
    let roots = [
        ("work/.agents", "agents", Project),
        ("work/.agent", "agents", Project),
        ("work/.claude", "claude", Project),
        ("work/.codex", "codex", Project),
        ("work/.gemini", "gemini", Project),
        ("work/.opencode", "opencode", Project),
        ("work/.github", "copilot", Project),
        ("home/.agents", "agents", User),
        ("home/.claude", "claude", User),
        ("home/.codex", "codex", User),
        ("home/.gemini", "gemini", User),
        ("home/.config/opencode", "opencode", User),
        ("home/.copilot", "copilot", User),
    ];
    let tree = Tree::new();
    assert_eq!(kinds(&tree.scan_from("work")), []);
    for (number, (folder, provider, location)) in roots.into_iter().enumerate() {
        tree.skill(&format!("{folder}/skills/s{number}"));
        let library = tree.scan_from("work");
        let skill = library.find(&format!("s{number}")).unwrap();
        assert_eq!((&*skill.provider, skill.location), (provider, location));
    }
}

#[test]
fn project_roots_reach_up_to_the_repository_and_the_nearest_wins() {
    let tree = Tree::new();
    tree.write("repo/.git", "gitdir: elsewhere");
    for folder in
        [".claude/skills/above", "repo/.claude/skills/oars", "repo/.claude/skills/top", "repo/app/.claude/skills/oars"]
    {
        tree.skill(folder);
    }
    assert_eq!(
        descriptions(&tree.scan_from("repo/app/src")),
        ["repo/app/.claude/skills/oars", "repo/.claude/skills/top"]
    );
    assert_eq!(tree.scan_from("no-repo").skills().count(), 0);
}

#[test]
fn the_home_folder_is_never_a_project() {
    let tree = Tree::new();
    tree.write("home/.git/HEAD", "");
    tree.skill("home/.claude/skills/oars");
    for working_dir in ["home", "home/notes"] {
        let library = tree.scan_from(working_dir);
        let locations: Vec<_> = library.copies().map(|(copy, _)| copy.skill.location).collect();
        assert_eq!(locations, [User]);
    }
}

#[test]
fn the_environment_moves_claudes_and_codexs_folders() {
    let tree = Tree::new();
    for folder in ["home/.claude/skills/a", "home/.codex/skills/b", "claude/skills/c", "codex/skills/d"] {
        tree.skill(folder);
    }
    let environment = Environment {
        claude_config_dir: Some(tree.path("claude")),
        codex_home: Some(tree.path("codex")),
        ..Environment::with_home(tree.path("home"))
    };
    assert_eq!(paths(&Library::scan(&Sources::standard(environment, tree.path("work")))), ["c", "d"]);
}

#[test]
fn a_project_that_is_not_trusted_never_stands_in_for_the_users_skill() {
    let tree = Tree::new();
    for folder in
        ["home/.claude/skills/oars", "work/.claude/skills/oars", "work/.agents/skills/oars", "work/.agents/skills/own"]
    {
        tree.skill(folder);
    }
    tree.set_day("home/.claude/skills/oars", 1);
    assert_eq!(tree.scan_from("work").find("oars").unwrap().location, Project);
    let library = Library::scan(&tree.standard("work").with_trust(false));
    assert_eq!(library.find("oars").unwrap().location, User);
    assert!(library.find("own").unwrap().untrusted && !library.find("oars").unwrap().untrusted);
}

#[test]
fn a_projects_link_to_a_large_tree_is_walked_only_so_far() {
    let tree = Tree::new();
    (0..5100).for_each(|number| std::fs::create_dir_all(tree.path(&format!("large/{number}"))).unwrap());
    tree.skill("large/1/deeper/skill");
    std::fs::create_dir_all(tree.path("work/.claude")).unwrap();
    std::os::unix::fs::symlink(tree.path("large"), tree.path("work/.claude/skills")).unwrap();
    let library = tree.scan_from("work");
    assert!(library.find("skill").is_none() && library.problems()[0].finding.message.contains("first 5000 folders"));
    assert!(tree.scan(&["large"]).find("skill").is_some());
}
