#![cfg(unix)]

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use skilldock_skills::install::{
    Action, Address, Destination, MAX_SKILL_BYTES, MAX_SKILL_FILES, Plan, RECORD_FILE, Record, Refusal, Source,
    SourceOptions, SourceSkills,
};
use skilldock_skills::{Filter, State};

use crate::tree::Tree;

/// Installs all of `source` into `out`, calling `meanwhile` between the plan and its steps.
fn install_with(tree: &Tree, source: &str, out: &str, force: bool, meanwhile: impl FnOnce()) -> Vec<Action> {
    let address = Address::parse(tree.path(source).to_str().unwrap()).unwrap();
    let source = Source::open(&address, &SourceOptions::default()).unwrap();
    let no_tokens: Vec<String> = Vec::new();
    let filter = Filter::parse(&no_tokens, &no_tokens, State::Enabled).unwrap();
    let offer = SourceSkills::with_plugins(&source, filter, &[], &SourceOptions::default()).unwrap();
    let destinations = [Destination { path: tree.path(out), scope: None }];
    let mut plan = Plan::new(&source, &Vec::from_iter(&offer.candidates), &destinations, force).unwrap();
    meanwhile();
    plan.steps.iter_mut().for_each(|step| step.apply());
    plan.steps.into_iter().map(|step| step.action).collect()
}

fn install(tree: &Tree, force: bool) -> Vec<Action> {
    install_with(tree, "source", "out", force, || ())
}

fn names_in(tree: &Tree, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(tree.path(folder)).unwrap();
    let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn read(tree: &Tree, file: &str) -> String {
    fs::read_to_string(tree.path(file)).unwrap()
}

#[test]
fn a_copy_keeps_run_bits_drops_setuid_and_git_and_records_its_files() {
    let tree = Tree::new();
    tree.skill("source/pdf");
    let script = tree.write("source/pdf/scripts/run", "abc");
    fs::set_permissions(script, Permissions::from_mode(0o6555)).unwrap();
    tree.write("source/pdf/.git/config", "");
    tree.write(&format!("source/pdf/{RECORD_FILE}"), "forged");
    assert_eq!(install(&tree, false), [Action::Install]);

    let mode = |file: &str| fs::metadata(tree.path(file)).unwrap().permissions().mode();
    assert_eq!((mode("out/pdf/scripts/run") & 0o7700, mode("out/pdf/SKILL.md") & 0o7711), (0o700, 0o600));
    assert_eq!(names_in(&tree, "out"), ["pdf"]);
    assert_eq!(names_in(&tree, "out/pdf"), [RECORD_FILE, "SKILL.md", "scripts"]);
    let record: Record = serde_json::from_str(&read(&tree, &format!("out/pdf/{RECORD_FILE}"))).unwrap();
    assert_eq!((record.version, record.path.as_str(), record.files.len()), (1, "pdf", 2));
    assert_eq!(record.files["scripts/run"], "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");

    assert_eq!(install(&tree, true), [Action::AlreadyInstalled]);
    fs::set_permissions(tree.path("out/pdf/scripts/run"), Permissions::from_mode(0o644)).unwrap();
    assert_eq!(install(&tree, false), [Action::Conflict { is_disabled: false }]);
}

#[test]
fn links_within_a_skill_still_lead_within_its_copy() {
    let tree = Tree::new();
    tree.skill("source/pdf");
    let guide = tree.write("source/pdf/docs/guide.md", "Guide.");
    tree.link("source/pdf/docs/plain", "guide.md");
    tree.link("source/pdf/docs/absolute", guide.to_str().unwrap());
    tree.link("source/pdf/assets/roundabout", "../../../source/pdf/docs/guide.md");
    assert_eq!(install(&tree, false), [Action::Install]);
    for (link, target) in
        [("docs/plain", "guide.md"), ("docs/absolute", "guide.md"), ("assets/roundabout", "../docs/guide.md")]
    {
        assert_eq!(fs::read_link(tree.path("out/pdf").join(link)).unwrap(), Path::new(target));
    }
    assert_eq!(install(&tree, false), [Action::AlreadyInstalled]);
}

#[test]
fn a_skill_that_cannot_be_copied_safely_is_refused_alone() {
    let tree = Tree::new();
    for id in ["a-out", "b-dangling", "c-pipe", "d-large", "e-many", "g-sound"] {
        tree.skill(&format!("source/{id}"));
    }
    tree.write("private.txt", "Private.");
    tree.link("source/a-out/notes", "../../private.txt");
    tree.link("source/b-dangling/notes", "gone");
    assert!(Command::new("mkfifo").arg(tree.path("source/c-pipe/pipe")).status().unwrap().success());
    File::create(tree.path("source/d-large/data")).unwrap().set_len(MAX_SKILL_BYTES).unwrap();
    for index in 0..MAX_SKILL_FILES {
        File::create(tree.path(&format!("source/e-many/{index}"))).unwrap();
    }
    tree.skill("elsewhere/f-linked");
    tree.link("source/f-linked", "../elsewhere/f-linked");

    let refusals = [
        Refusal::LinkLeadsOut { link: "notes".into(), target: "../../private.txt".into() },
        Refusal::DanglingLink { link: "notes".into(), target: "gone".into() },
        Refusal::SpecialFile("pipe".into()),
        Refusal::TooLarge,
        Refusal::TooManyFiles,
        Refusal::OutsideSource(tree.path("elsewhere/f-linked").canonicalize().unwrap()),
    ];
    let expected: Vec<Action> = refusals.into_iter().map(Action::Refuse).chain([Action::Install]).collect();
    assert_eq!(install(&tree, false), expected);
    assert_eq!(names_in(&tree, "out"), ["g-sound"]);
}

#[test]
fn a_replacement_that_fails_halfway_keeps_the_old_skill_and_leaves_nothing_behind() {
    let tree = Tree::new();
    tree.described("source/pdf", "New.");
    tree.write("source/pdf/z.txt", "Planned.");
    tree.described("out/pdf", "Old.");
    let actions = install_with(&tree, "source", "out", true, || _ = tree.write("source/pdf/z.txt", "Edited."));
    assert_eq!(actions, [Action::Refuse(Refusal::Changed("z.txt".into()))]);
    assert!(read(&tree, "out/pdf/SKILL.md").contains("Old."));
    assert_eq!((names_in(&tree, "out").len(), names_in(&tree, "out/pdf").len()), (1, 1));
}

#[test]
fn a_skill_that_appears_after_the_plan_is_not_overwritten() {
    let tree = Tree::new();
    tree.described("source/pdf", "New.");
    let actions = install_with(&tree, "source", "out", false, || _ = tree.described("out/pdf", "Theirs."));
    assert!(matches!(actions[..], [Action::Refuse(Refusal::Unwritable(..))]), "{actions:?}");
    assert!(read(&tree, "out/pdf/SKILL.md").contains("Theirs."));
}

#[test]
fn forcing_replaces_a_link_and_not_its_target() {
    let tree = Tree::new();
    tree.described("source/pdf", "New.");
    tree.described("shared/pdf", "Old.");
    tree.link("out/pdf", "../shared/pdf");
    assert_eq!(install(&tree, true), [Action::Replace]);
    assert!(!tree.path("out/pdf").is_symlink() && read(&tree, "out/pdf/SKILL.md").contains("New."));
    assert!(read(&tree, "shared/pdf/SKILL.md").contains("Old."));
}

#[test]
fn a_skill_is_neither_copied_into_itself_nor_over_its_source() {
    let tree = Tree::new();
    tree.skill("pdf");
    let actions = install_with(&tree, "pdf", "pdf/.claude/skills", true, || ());
    assert!(matches!(actions[..], [Action::Refuse(Refusal::HoldsDestination(_))]), "{actions:?}");
    assert_eq!(names_in(&tree, "pdf"), ["SKILL.md"]);

    tree.skill("out/pdf/vendor/pdf");
    assert_eq!(install_with(&tree, "out/pdf/vendor", "out", true, || ()), [Action::Refuse(Refusal::ReplacesSource)]);
}

#[test]
fn a_source_that_holds_the_destination_updates_its_earlier_copy() {
    let tree = Tree::new();
    tree.described("source/skills/pdf", "First.");
    let again = |force| install_with(&tree, "source", "source/.claude/skills", force, || ());
    assert_eq!((again(false), again(false)), (vec![Action::Install], vec![Action::AlreadyInstalled]));
    tree.described("source/skills/pdf", "Second.");
    assert_eq!(again(true), [Action::Replace]);
    assert!(read(&tree, "source/.claude/skills/pdf/SKILL.md").contains("Second."));
}

#[test]
fn an_address_is_shown_without_credentials() {
    for (given, shown) in [
        ("https://me:secret@example.com/a.git", "https://example.com/a.git"),
        ("https://secret@github.com/a/b/tree/main?token=secret#readme", "https://github.com/a/b/tree/main"),
        ("ssh://git:secret@example.com/a.git", "ssh://git@example.com/a.git"),
        ("git@example.com:a/b.git", "git@example.com:a/b.git"),
    ] {
        let address = Address::parse(given).unwrap();
        assert_eq!((address.to_string().as_str(), address.is_remote()), (shown, true));
    }
    assert!(Address::parse("ext::true").is_err() && Address::parse("ftp://example.com/a").is_err());
    assert!(!Address::parse("--upload-pack=a:b").unwrap().is_remote());
}
