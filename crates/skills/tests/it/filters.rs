use std::collections::HashSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use skilldock_skills::{Filter, Library, State};

use crate::tree::{Tree, descriptions};

pub fn filter(include: &str, exclude: &str, state: State) -> Filter {
    Filter::parse(&[include.to_owned()], &[exclude.to_owned()], state).unwrap()
}

/// Each description says where the skill is. Codex's `oars` is the newest.
pub fn harbour() -> Tree {
    let tree = Tree::new();
    for (folder, description, day) in [
        ("work/.claude/skills/oars", "project-oars", 2),
        ("home/.claude/skills/oars", "user-oars", 9),
        ("home/.codex/skills/oars", "codex-oars", 5),
        ("home/.agents/skills/sails", "agents-sails", 1),
        ("home/.claude/plugins/deck/skills/oars", "deck-oars", 9),
        ("home/.claude/plugins/deck/skills/ropes", "deck-ropes", 1),
        ("home/.claude/plugins/galley/skills/soup", "galley-soup", 1),
        ("home/.claude/skills/nets", "claude-nets-off", 1),
        ("home/.codex/skills/nets", "codex-nets-off", 2),
        ("home/.gemini/skills/sails", "gemini-sails-off", 9),
    ] {
        tree.described(folder, description);
        tree.set_day(folder, day);
        if description.ends_with("-off") {
            tree.rename(&format!("{folder}/SKILL.md"), &format!("{folder}/.SKILL.md"));
        }
    }
    let plugins = r#"{"plugins": {"deck@m": {"installPath": "deck"}, "galley@m": {"installPath": "galley"}}}"#;
    tree.write("home/.claude/plugins/installed_plugins.json", plugins);
    tree
}

fn selected(library: &Library, filter: &Filter) -> String {
    let mut found: Vec<&str> = library.select(filter).iter().map(|copy| &*copy.skill.description).collect();
    found.sort_unstable();
    found.join(" ")
}

#[test]
fn each_token_selects_what_it_names() {
    let library = harbour().scan_from("work");
    let key = library.find("ropes").unwrap().key.to_uppercase();
    for (include, exclude, expected) in [
        ("", "", "agents-sails codex-oars deck-ropes galley-soup"),
        ("all", "@plugins", "agents-sails codex-oars project-oars user-oars"),
        (" Codex , agents,", "", "agents-sails codex-oars"),
        ("oars", "", "codex-oars"),
        ("auto:OARS", "", "codex-oars"),
        ("all:oars", "", "codex-oars deck-oars project-oars user-oars"),
        ("claude:oars", "", "deck-oars project-oars user-oars"),
        ("oars,@plugins:deck:oars", "", "codex-oars deck-oars"),
        ("claude:@plugins", "", "deck-oars deck-ropes galley-soup"),
        ("@plugins:g*", "", "galley-soup"),
        ("s*,?opes", "", "agents-sails deck-ropes galley-soup"),
        (&key, "", "deck-ropes"),
        ("all", "oars", "agents-sails deck-ropes galley-soup"),
        ("all", "auto", "deck-oars project-oars user-oars"),
        ("oars", "codex", ""),
        ("nets", "", ""),
    ] {
        assert_eq!(selected(&library, &filter(include, exclude, State::Enabled)), expected, "{include} - {exclude}");
    }
    let for_install = filter("oars", "", State::Enabled).keeping_duplicates();
    assert_eq!(selected(&library, &for_install), "codex-oars deck-oars project-oars user-oars");
}

#[test]
fn disabled_copies_compete_among_themselves_alone() {
    let library = harbour().scan_from("work");
    assert_eq!(selected(&library, &filter("", "", State::Disabled)), "codex-nets-off gemini-sails-off");
    assert_eq!(selected(&library, &filter("sails", "", State::All)), "agents-sails gemini-sails-off");
}

#[test]
fn a_bad_token_is_refused_with_advice() {
    for (token, advice) in [
        ("codex:@plugins", "Write `claude:@plugins`"),
        ("deck:oars", "no provider `deck`"),
        ("@plugin", "no group `@plugin`"),
        ("claude:", "a name is missing"),
        ("claude:deck:oars", "`@plugins:PLUGIN:NAME`"),
        ("@plugins:a:b:c", "the longest form"),
    ] {
        let error = Filter::parse(&[], &[format!("auto,{token}")], State::Enabled).unwrap_err().to_string();
        assert!(error.starts_with(&format!("`{token}`")) && error.contains(advice), "{error}");
    }
}

#[cfg(unix)]
#[test]
fn a_linked_skill_is_selected_once_and_by_either_provider() {
    let tree = harbour();
    tree.link("home/.codex/skills/sails", "../../.agents/skills/sails");
    let library = tree.scan_from("work");
    let providers = |include, exclude| -> Vec<&str> {
        let found = library.select(&filter(include, exclude, State::Enabled)).into_iter();
        found.filter(|copy| copy.skill.id == "sails").map(|copy| &*copy.skill.provider).collect()
    };
    assert_eq!(providers("all", ""), ["agents"]);
    assert_eq!(providers("codex,agents", ""), ["codex"]);
    assert!(providers("all", "agents").is_empty());
    assert!(library.named(&filter("all", "agents", State::Enabled), "codex:sails").is_err());
}

#[test]
fn a_filtered_library_gives_an_id_to_the_earliest_include_and_hides_what_is_excluded() {
    let tree = harbour();
    let whole = tree.scan_from("work");
    let key =
        |wanted: &str| whole.copies().find(|(copy, _)| copy.skill.description == wanted).unwrap().0.skill.key.clone();
    let sources = tree.standard("work").with_filter(filter("claude:oars,codex", "@plugins", State::Enabled));
    let library = Library::scan(&sources);
    assert_eq!(descriptions(&library), ["project-oars"]);
    assert!(library.find("oars").unwrap().shadows.is_some());
    let shadowed: Vec<String> = library.catalog().shadowed.into_iter().map(|skill| skill.description).collect();
    assert_eq!(shadowed, ["user-oars", "codex-oars"]);
    let is_found = |description| library.find(&key(description)).is_some();
    assert_eq!(["codex-oars", "deck-oars", "agents-sails"].map(is_found), [true, false, false]);
    assert_eq!(library.copies().count(), whole.copies().count());
    assert_ne!(library.version(), whole.version());
}

#[test]
fn filters_obey_their_order() {
    let tree = harbour();
    #[cfg(unix)]
    tree.link("home/.codex/skills/sails", "../../.agents/skills/sails");
    let library = tree.scan_from("work");
    let keys = |include: &str, exclude: &str, state| -> Vec<&str> {
        library.select(&filter(include, exclude, state)).iter().map(|copy| &*copy.skill.key).collect()
    };
    let copy = |key: &str| library.copies().find(|(copy, _)| copy.skill.key == key).unwrap().0;
    let token = "auto|all|claude|codex|agents|(|auto:|all:|claude:|codex:)(oars|sails|nets|\\*s|s\\*)|@plugins(|:deck|:\\*:oars)";
    let tokens = |least| prop::collection::vec(token, least..4);
    let states = prop::sample::select(vec![State::Enabled, State::Disabled, State::All]);
    let config = Config { cases: 500, rng_seed: RngSeed::Fixed(11), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&(tokens(1), tokens(0), states), |(includes, excludes, state)| {
        let (include, exclude) = (includes.join(","), excludes.join(","));
        // Includes add up in order, and a file keeps the first path by which it came.
        let mut expected: Vec<&str> = includes.iter().flat_map(|token| keys(token, "", state)).collect();
        let mut files = HashSet::new();
        expected.retain(|key| files.insert(&copy(key).real_path));
        // Excludes come last, each on its own, and bring nothing in.
        for token in &excludes {
            let left = keys(&include, token, state);
            expected.retain(|key| left.contains(key));
            let removed = keys(token, "", state);
            prop_assert!(left.iter().all(|key| !removed.contains(key)));
        }
        prop_assert_eq!(&keys(&include, &exclude, state), &expected);
        // The state comes first, so skills in the other state change nothing.
        for (one_state, disabled) in [(State::Enabled, false), (State::Disabled, true)] {
            let mut of_both = keys(&include, &exclude, State::All);
            of_both.retain(|key| copy(key).skill.disabled == disabled);
            prop_assert_eq!(of_both, keys(&include, &exclude, one_state));
        }
        Ok(())
    });
    outcome.unwrap();
}
