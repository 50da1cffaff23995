//! What Claude Code and Codex load, and what they were told about it.

use serde_json::json;
use skilldock_skills::{Library, Missing, set_enabled, unmet_needs};

use crate::plugins::{INSTALLED, switch, with_deck};
use crate::tree::{Tree, descriptions};

fn ids<'a>(skills: impl Iterator<Item = &'a skilldock_protocol::Skill>) -> Vec<&'a str> {
    let mut ids: Vec<&str> = skills.map(|skill| &*skill.id).collect();
    ids.sort_unstable();
    ids
}

#[test]
fn commands_load_for_the_person_alone_and_give_way_to_a_skill() {
    let tree = with_deck();
    tree.write("home/.claude/commands/ship.md", "\u{feff}Ship the branch.\r\n");
    tree.write("home/.claude/commands/README.md", "About these.");
    tree.write("work/.claude/commands/git/sync.md", "---\ndescription: Syncs.\n---\nPull.\n");
    tree.write("work/.claude/commands/oars.md", "A rival.");
    tree.write("cache/1.0/commands/moor.md", "Moor the boat.");
    let library = Library::scan(&tree.standard("work").with_commands());
    assert_eq!(ids(library.skills()), ["moor", "oars", "ship", "sync"]);
    assert_eq!((ids(library.open_to_model()), library.problems()), (vec!["oars"], &[][..]));
    assert_eq!(library.find("ship").unwrap().description, "Ship the branch.");
    assert_eq!(library.resolve("deck:moor").unwrap().id, "moor");
    assert_eq!(ids(tree.scan_from("work").skills()), ["oars"]);
}

#[test]
fn other_tools_switches_hold_for_every_path_to_a_skill() {
    let tree = Tree::new();
    for name in ["claude/skills/manual", "claude/skills/kept", "agents/skills/shared", "codex/skills/quiet"] {
        tree.skill(&format!("home/.{name}"));
    }
    let stopped = tree.skill("home/.codex/skills/stopped");
    tree.link("home/.claude/skills/shared", "../../.agents/skills/shared");
    let overrides = r#"{"skillOverrides": {"shared": "off", "manual": "user-invocable-only", "kept": "name-only",}}"#;
    let settings = tree.write("home/.claude/settings.json", overrides);
    let config =
        format!("\u{feff}model = \"m\"\r\n[[skills.config]]\r\npath = {}\r\nenabled = false\r\n", json!(stopped));
    tree.write("home/.codex/config.toml", config);
    tree.write("home/.codex/skills/quiet/agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n");
    tree.write("work/.claude/settings.json", r#"{"skillOverrides": {"kept": "off"}}"#);

    let library = Library::scan(&tree.standard("work").with_trust(false));
    assert_eq!((ids(library.skills()), ids(library.open_to_model())), (vec!["kept", "manual", "quiet"], vec!["kept"]));
    assert_eq!(library.why_missing("shared"), Missing::Disabled(Some(settings)));
    let (copy, _) = library.copies().find(|(copy, _)| copy.skill.id == "stopped").unwrap();
    assert!(set_enabled(copy, true).unwrap_err().to_string().contains("config.toml switches this skill off"));
    assert_eq!(tree.scan_from("work").find("kept"), None);
}

#[test]
fn plugins_skills_of_one_name_stay_apart_and_a_plugin_may_be_one_skill() {
    let tree = Tree::new();
    tree.described("cache/deck/skills/access", "deck's");
    tree.described("cache/mast/skills/access", "mast's");
    tree.write("cache/solo/SKILL.md", "---\nname: solo\ndescription: Alone.\nwhen_to_use: At sea.\n---\n");
    let plugins =
        ["deck", "mast", "solo"].map(|it| (format!("{it}@port"), json!({"installPath": tree.path("cache").join(it)})));
    tree.write(INSTALLED, json!({"plugins": serde_json::Map::from_iter(plugins)}).to_string());
    let library = tree.scan_from("work");
    assert_eq!(ids(library.skills()), ["access", "mast:access", "solo"]);
    assert_eq!(descriptions(&library), ["deck's", "mast's", "Alone. At sea."]);
    assert_eq!(library.resolve("deck:access").unwrap().description, "deck's");

    tree.write("cache/deck/.claude-plugin/plugin.json", r#"{"defaultEnabled": false}"#);
    assert_eq!(ids(tree.scan_from("work").skills()), ["access", "solo"]);
    switch(&tree, "home/.claude/settings.json", true);
    assert_eq!(tree.scan_from("work").skills().count(), 3);

    switch(&tree, "home/.claude/settings.json", false);
    let library = tree.scan_from("work");
    assert_eq!(library.find("mast:access").unwrap().description, "mast's");
    assert_eq!(library.resolve_reference("deck:access"), None);
    assert!(library.why_missing("deck:access").advice().ends_with(".claude/settings.json."));
}

#[test]
fn a_key_finds_its_copy_under_any_provider_and_an_installed_skill_names_its_source() {
    let tree = Tree::new();
    tree.skill("home/.claude/skills/notes");
    tree.write(
        "home/.claude/skills/notes/.skilldock-install.json",
        r#"{"source": "https://me:pw@example.com/acme/kit.git"}"#,
    );
    let key = tree.scan_from("work").find("notes").unwrap().key.clone();
    let as_custom = tree.scan(&["home/.claude/skills"]);
    let found = as_custom.find(&key).unwrap();
    assert_eq!((&*found.provider, found.source.as_deref()), ("custom", Some("acme/kit")));
    tree.skill("other/notes");
    assert_eq!(tree.scan(&["other"]).find(&key), None);
}

#[test]
fn needs_name_only_what_is_missing() {
    let text = "---\nhooks: {}\n---\nUse mcp__jira__open and mcp__wiki__read.\n```python\npwsh = 1\n```\n```sh\ngit log\n```\n";
    let needs = unmet_needs(text, std::iter::empty(), &["Wiki".to_owned()]);
    assert_eq!(needs, ["It calls MCP servers that are not set up: jira.", "It has hooks, which do not run here."]);
    let needs = unmet_needs("Run it.", ["scripts/a.ps1"].into_iter(), &[]);
    assert_eq!(needs.concat().ends_with("not installed: pwsh."), which::which("pwsh").is_err());
}
