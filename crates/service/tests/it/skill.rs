use std::fs;
use std::path::Path;

use skilldock_protocol::{ErrorCode, NewSkill, SkillTemplate, TextFormat, TextReply, TextRequest};
use skilldock_service::library::create::{create, key_of};
use skilldock_service::library::skill::OpenSkill;
use skilldock_skills::{Environment, Library, Sources, unpack_starter_skills};

const READ: TextRequest = TextRequest::Read { known: None };

fn scan(home: &Path) -> Library {
    Library::scan(&Sources::standard(Environment::with_home(home), home.join("project")))
}

fn draft(home: &Path, name: &str, description: &str, template: SkillTemplate) -> NewSkill {
    let home = home.join(".codex/skills").display().to_string();
    NewSkill { name: name.into(), description: description.into(), template, home }
}

fn save(skill: &OpenSkill, text: &str) -> TextReply {
    let TextReply::File(file) = skill.answer(None, READ) else { panic!("the file does not open") };
    skill.answer(
        None,
        TextRequest::Save { text: text.into(), version: file.info.version, format: TextFormat::default() },
    )
}

#[test]
fn a_new_skill_is_valid_whatever_its_description_holds() {
    let home = tempfile::tempdir().unwrap();
    let templates = [SkillTemplate::Instructions, SkillTemplate::Checklist, SkillTemplate::Script];
    let cases = [
        ("plain", "Tidy [lists], it's \"quick\".", "Tidy [lists], it's \"quick\"."),
        ("123", "Use when: \"a\" \\ 'b' # c", "Use when: \"a\" \\ 'b' # c"),
        ("null", "one\r\n---\nname: two\u{2028}\0\u{ffff}", "one --- name: two"),
        ("größe", "- *a &b {c} 🙂", "- *a &b {c} 🙂"),
        ("1e3", "Null", "Null"),
    ];
    for ((name, typed, expected), template) in cases.into_iter().zip(templates.into_iter().cycle()) {
        let file = create(&scan(home.path()), &draft(home.path(), name, typed, template)).unwrap();
        let library = scan(home.path());
        let detail = OpenSkill::find(&library, &key_of(&library, &file).unwrap()).unwrap().detail(&[]);
        assert_eq!((&*detail.skill.name, &*detail.skill.description, detail.findings), (name, expected, vec![]));
        assert_eq!(detail.files.iter().any(|file| file.is_script), template == SkillTemplate::Script);
        assert!(detail.body.starts_with("\n# ") && detail.frontmatter.starts_with("name: "));
    }
}

#[test]
fn a_skill_is_made_only_under_a_good_name_in_a_new_folder_of_a_root() {
    let home = tempfile::tempdir().unwrap();
    let (library, good) = (scan(home.path()), draft(home.path(), "lists", "First.", SkillTemplate::Checklist));
    for name in ["", "../up", "Lists", "a--b", "-a", "a b", &"a".repeat(65)] {
        assert!(create(&library, &NewSkill { name: name.into(), ..good.clone() }).is_err(), "{name}");
    }
    for description in [" \n".to_owned(), "a".repeat(1025)] {
        assert!(create(&library, &NewSkill { description, ..good.clone() }).is_err());
    }
    assert!(create(&library, &NewSkill { home: home.path().display().to_string(), ..good.clone() }).is_err());
    assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);

    let file = create(&library, &good).unwrap();
    let again = create(&library, &NewSkill { description: "Second.".into(), ..good });
    assert_eq!(again.unwrap_err().code, ErrorCode::Conflict);
    assert!(fs::read_to_string(file).unwrap().contains("First."));
}

#[test]
fn a_broken_skill_keeps_its_key_when_fixed_and_its_record_when_disabled() {
    let home = tempfile::tempdir().unwrap();
    let file = home.path().join(".claude/skills/lists/SKILL.md");
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(&file, "\u{feff}--- \r\nname: lists\r\n").unwrap();
    let library = scan(home.path());
    let key = library.unloaded()[0].key.clone();
    let broken = OpenSkill::find(&library, &key).unwrap();
    assert!(!broken.detail(&[]).loads);
    assert_eq!(broken.detail(&[]).findings[0].excerpt, "--- ");
    assert!(matches!(save(&broken, "---\nname: lists\ndescription: Lists.\n---\n"), TextReply::Saved(_)));

    OpenSkill::find(&scan(home.path()), &key).unwrap().set_enabled(false).unwrap();
    let library = scan(home.path());
    let disabled = OpenSkill::find(&library, &key).unwrap();
    assert_eq!(disabled.detail(&[]).files[0].path, ".SKILL.md");
    assert_eq!(disabled.receipt_paths(), [file.display().to_string()]);
}

#[cfg(unix)]
#[test]
fn no_file_outside_the_folder_opens() {
    let home = tempfile::tempdir().unwrap();
    let file = create(&scan(home.path()), &draft(home.path(), "lists", "Lists.", SkillTemplate::Script)).unwrap();
    let other = home.path().join("other.txt");
    fs::write(&other, "other").unwrap();
    std::os::unix::fs::symlink(&other, file.with_file_name("link")).unwrap();
    let library = scan(home.path());
    let skill = OpenSkill::find(&library, &key_of(&library, &file).unwrap()).unwrap();
    assert!(matches!(skill.answer(Some("scripts/gather.sh"), READ), TextReply::File(_)));
    for name in ["link", "../../../other.txt", other.to_str().unwrap()] {
        assert_eq!(
            skill.answer(Some(name), READ),
            TextReply::Refused(format!("`{name}` is outside the skill's folder."))
        );
    }
}

#[test]
fn a_starter_is_read_only_and_says_why() {
    let folder = tempfile::tempdir().unwrap();
    unpack_starter_skills(folder.path()).unwrap();
    let library = Library::scan(&Sources::folders(Vec::new()).with_starters(folder.path().to_owned()));
    let skill = OpenSkill::find(&library, &library.skills().next().unwrap().key).unwrap();
    assert_eq!(save(&skill, "changed"), TextReply::Refused(skill.detail(&[]).locked.unwrap()));
    assert_eq!(skill.set_enabled(false).unwrap_err().code, ErrorCode::Forbidden);
    assert_eq!(library.homes(), []);
}
