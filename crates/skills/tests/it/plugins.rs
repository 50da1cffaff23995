use serde_json::{Value, json};
use skilldock_protocol::SkillLocation;
use skilldock_skills::{FindingKind, Library};

use crate::tree::{Tree, descriptions, kinds, paths};

pub const INSTALLED: &str = "home/.claude/plugins/installed_plugins.json";

/// The plugin `deck@port`, with the skill `oars`.
pub fn with_deck() -> Tree {
    let tree = Tree::new();
    tree.described("cache/1.0/skills/oars", "one");
    record(&tree, json!({"installPath": tree.path("cache/1.0")}));
    tree
}

pub fn record(tree: &Tree, records: Value) {
    tree.write(INSTALLED, json!({"plugins": {"deck@port": records}}).to_string());
}

pub fn switch(tree: &Tree, file: &str, on: bool) {
    tree.write(file, json!({"enabledPlugins": {"deck@port": on}}).to_string());
}

#[test]
fn a_plugins_skill_is_tagged_and_keeps_its_key_and_path_through_an_update() {
    let tree = with_deck();
    tree.described("cache/2.0/skills/oars", "two");
    let before = tree.scan_from("work").find("oars").unwrap().clone();
    assert_eq!((&*before.provider, before.location), ("claude", SkillLocation::Plugin));
    assert_eq!((before.plugin.as_deref(), &*before.relative_path), (Some("deck"), "deck/oars"));
    assert_eq!(before.description, "one");

    record(&tree, json!([{"scope": "user", "installPath": "../../../cache/2.0"}]));
    let library = tree.scan_from("work");
    assert_eq!((paths(&library), library.copies().count()), (vec!["deck/oars"], 1));
    assert_eq!(library.find(&before.key).unwrap().description, "two");
}

#[test]
fn a_projects_record_counts_inside_that_project_alone() {
    let tree = with_deck();
    tree.described("cache/2.0/skills/oars", "two");
    let of_user = json!({"scope": "user", "installPath": tree.path("cache/1.0")});
    let of_project =
        json!({"scope": "project", "projectPath": tree.path("work"), "installPath": tree.path("cache/2.0")});
    tree.write("work/src/main.rs", "");
    record(&tree, json!([of_user, of_project]));
    assert_eq!(descriptions(&tree.scan_from("work/src")), ["two"]);
    assert_eq!(descriptions(&tree.scan_from("workshop")), ["one"]);
    record(&tree, json!([of_project]));
    assert_eq!(tree.scan_from("workshop").copies().count(), 0);
}

#[test]
fn local_settings_beat_the_projects_which_beat_the_users() {
    let tree = with_deck();
    for (file, on) in [
        ("home/.claude/settings.json", false),
        ("work/.claude/settings.json", true),
        ("work/.claude/settings.local.json", false),
    ] {
        switch(&tree, file, on);
        assert_eq!(tree.scan_from("work").find("oars").is_some(), on, "{file}");
    }
}

#[test]
fn the_manifest_and_the_marketplace_add_folders_but_a_shared_root_has_only_its_entrys() {
    let tree = with_deck();
    tree.skill("cache/1.0/extra/ropes");
    tree.skill("cache/1.0/galley/soup");
    for (skills, expected) in [
        (json!("./extra/"), vec!["deck/oars", "deck/ropes"]),
        (json!(["./skills", "skills/oars", "galley/soup"]), vec!["deck/oars", "deck/soup"]),
    ] {
        tree.write("cache/1.0/.claude-plugin/plugin.json", json!({"skills": skills}).to_string());
        let library = tree.scan_from("work");
        assert_eq!((paths(&library), kinds(&library)), (expected, vec![]));
    }
    let listing = |source, folder| {
        json!({"plugins": [{"name": "other"}, {"name": "deck", "source": source, "skills": [folder]}]}).to_string()
    };
    tree.write(
        "home/.claude/plugins/marketplaces/port/.claude-plugin/marketplace.json",
        listing("./deck", "./extra/ropes"),
    );
    assert_eq!(paths(&tree.scan_from("work")), ["deck/oars", "deck/ropes", "deck/soup"]);

    tree.write("moved/.claude-plugin/marketplace.json", listing("./", "./galley"));
    let known = json!({"port": {"installLocation": tree.path("moved")}});
    tree.write("home/.claude/plugins/known_marketplaces.json", known.to_string());
    assert_eq!(paths(&tree.scan_from("work")), ["deck/soup"]);
}

#[test]
fn a_plugin_that_is_itself_a_skill_is_not_named_after_its_version() {
    let tree = with_deck();
    tree.write("cache/1.0/SKILL.md", "---\nname: deck\ndescription: Whole.\n---\n");
    tree.write("cache/1.0/.claude-plugin/plugin.json", r#"{"skills": "./"}"#);
    assert_eq!(tree.scan_from("work").find("deck").unwrap().description, "Whole.");
}

#[test]
fn json_is_read_as_people_save_it() {
    let tree = with_deck();
    tree.write(
        INSTALLED,
        "\u{feff}// mine\r\n{\"plugins\": {\"deck@port\": [{\"installPath\": \"../../../cache/1.0\",},],},}",
    );
    let library = tree.scan_from("work");
    assert_eq!((paths(&library), kinds(&library)), (vec!["deck/oars"], vec![]));
}

#[test]
fn a_file_that_is_cut_off_is_reported_at_its_last_line() {
    let tree = Tree::new();
    let whole = "{\n\"plugins\": {\n\"deck@port\": [\n{\n\"on\":\ntrue,\n\"installPath\": \"deck\"\n}\n]\n}\n}";
    for cut in (1..whole.len()).map(|end| &whole[..end]) {
        tree.write(INSTALLED, cut);
        let library = tree.scan_from("work");
        let message = &library.problems()[0].finding.message;
        assert!(message.starts_with(&format!("Line {}: This is not valid", cut.lines().count())), "{cut}: {message}");
    }
}

#[test]
fn each_fault_is_a_problem_that_hides_nothing_else() {
    let tree = with_deck();
    tree.skill("cache/private/diary");
    let plugins = json!({"deck@port": {"installPath": tree.path("cache/1.0")}, "gone@port": [{"installPath": "gone"}], "odd@port": 7});
    tree.write(INSTALLED, json!({"plugins": plugins}).to_string());
    tree.write("home/.claude/settings.json", "{\n\"enabledPlugins\": :}");
    tree.write("cache/1.0/.claude-plugin/plugin.json", r#"{"skills": ["../private", "absent", 1]}"#);
    let library = tree.scan_from("work");
    assert_eq!((paths(&library), kinds(&library)), (vec!["deck/oars"], vec![FindingKind::Plugin; 6]));
    for cause in ["`gone@port` is recorded", "`odd@port` has no", "Line 2: This is not valid JSON", "leads outside"] {
        assert!(library.problems().iter().any(|problem| problem.finding.message.contains(cause)), "{cause}");
    }
}

#[test]
fn the_list_and_the_folder_can_be_given_and_must_then_exist() {
    let tree = with_deck();
    tree.skill("store/galley/skills/soup");
    let file = tree.write("list.json", r#"{"plugins": {"galley@port": {"installPath": "galley"}}}"#);
    let scan = |file, root| Library::scan(&tree.standard("work").with_claude_plugins(file, root));
    assert_eq!(paths(&scan(Some(file), Some(tree.path("store")))), ["galley/soup"]);
    assert_eq!(kinds(&scan(Some(tree.path("absent.json")), None)), [FindingKind::Plugin]);
    assert_eq!(kinds(&scan(None, Some(tree.path("absent")))), [FindingKind::Plugin]);
}
