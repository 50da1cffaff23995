use skilldock_config::PresetFile;
use skilldock_protocol::{ApiError, Preset, SkillMode};

const CLEAN: &str = r#"{"version": 1, "presets": [
  {"name": "Review", "skillMode": "inline", "skills": []}
]}"#;

fn read(text: &str) -> Result<Vec<Preset>, ApiError> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("presets.json"), text).unwrap();
    PresetFile::in_folder(folder.path()).read()
}

#[test]
fn values_as_people_type_them_give_the_clean_result() {
    let clean = read(CLEAN).unwrap();
    assert_eq!(clean[0].skill_mode, SkillMode::Inline);
    for (written, typed) in [("inline", " Inline "), ("1", "1.0"), ("1", "\"1\"")] {
        assert_eq!(read(&CLEAN.replace(written, typed)).unwrap(), clean, "{typed}");
    }
}

#[test]
fn a_preset_with_no_name_is_reported_at_its_line() {
    let message = read(&CLEAN.replace("Review", " ")).unwrap_err().message;
    assert!(message.ends_with("presets.json:2: presets[0]: A preset needs a name."), "{message}");
}
