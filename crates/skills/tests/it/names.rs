use std::io::ErrorKind;

use skilldock_skills::{Filter, NameError, State, set_enabled, unambiguous_names};

use crate::filters::{filter, harbour};
use crate::tree::Tree;

#[test]
fn a_name_of_any_form_gives_one_copy() {
    let tree = harbour();
    tree.write("home/.agents/skills/mast/SKILL.md", "---\nname: Tall Pole\ndescription: agents-mast\n---\n");
    let library = tree.scan_from("work");
    let hidden_key = library.catalog().shadowed.into_iter().find(|skill| skill.description == "user-oars").unwrap().key;
    for (name, expected) in [
        ("OARS", "codex-oars"),
        ("tall pole", "agents-mast"),
        ("Claude:oars", "project-oars"),
        ("deck:oars", "deck-oars"),
        (&hidden_key, "user-oars"),
    ] {
        assert_eq!(library.named(&Filter::default(), name).unwrap().skill.description, expected);
    }
}

#[test]
fn an_ambiguous_name_lists_choices_that_each_give_one_copy() {
    let library = harbour().scan_from("work");
    let all = filter("all", "", State::Enabled);
    let error = library.named(&all, "oars").unwrap_err();
    assert!(error.to_string().starts_with("4 skills are called `oars`. Add a provider prefix"), "{error}");
    assert!(matches!(&error, NameError::Ambiguous { choices, .. } if choices.contains(&"codex:oars".to_owned())));

    let selected = library.select(&all);
    let names = unambiguous_names(&selected);
    assert!(names.contains(&"sails".to_owned()));
    for (name, copy) in names.iter().zip(selected) {
        assert_eq!(library.named(&all, name).unwrap().skill, copy.skill);
    }
}

#[test]
fn a_miss_says_why_and_what_would_work() {
    let library = harbour().scan_from("work");
    for (include, exclude, name, message) in [
        ("", "", "sials", "There is no skill `sials`. Did you mean sails?"),
        ("", "", "codex:sails", "There is no skill `codex:sails`. Did you mean agents:sails?"),
        ("", "", "nets", "The skill `nets` is disabled."),
        ("codex", "", "agents:sails", "The skill `agents:sails` exists, but is filtered out."),
        ("", "codex", "oars", "The skill `oars` exists, but is filtered out. Did you mean claude:oars?"),
        ("", "oars", "claude:oars", "The skill `claude:oars` exists, but is filtered out."),
    ] {
        assert_eq!(library.named(&filter(include, exclude, State::Enabled), name).unwrap_err().to_string(), message);
    }
}

#[test]
fn a_skill_is_disabled_and_enabled_under_one_key_and_no_file_is_overwritten() {
    let tree = Tree::new();
    let file = tree.skill("root/oars");
    let only_copy = || tree.scan(&["root"]).copies().next().unwrap().0.clone();
    let before = only_copy();
    assert_eq!(set_enabled(&before, true).unwrap(), file);
    assert_eq!(set_enabled(&before, false).unwrap(), tree.path("root/oars/.SKILL.md"));
    assert_eq!((only_copy().skill.disabled, only_copy().skill.key.clone()), (true, before.skill.key.clone()));
    assert_eq!(set_enabled(&only_copy(), true).unwrap(), file);

    let other = tree.write("root/oars/.SKILL.md", "An older draft.");
    assert_eq!(set_enabled(&before, false).unwrap_err().kind(), ErrorKind::AlreadyExists);
    assert_eq!((file.exists(), std::fs::read_to_string(other).unwrap()), (true, "An older draft.".to_owned()));
}
