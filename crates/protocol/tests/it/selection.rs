use serde_json::json;
use skilldock_protocol::{Attributes, Skill, all_into};

const KEY: &str = "claude:pdf:0123456789ab";
const OTHER_COPY: &str = "claude:pdf:ba9876543210";

fn pdf() -> Skill {
    let fields = json!({
        "id": "pdf", "key": KEY, "name": "PDF", "description": "", "skillPath": "/skills/pdf/SKILL.md",
        "relativePath": "pdf", "provider": "claude", "location": "user", "disabled": false, "tokens": 1,
    });
    serde_json::from_value(fields).unwrap()
}

#[test]
fn a_skill_is_named_by_its_id_or_by_its_key_under_any_provider() {
    for entry in ["pdf", KEY, "custom:pdf:0123456789ab"] {
        assert!(pdf().is_named_by(entry), "{entry}");
    }
    for entry in ["", "PDF", "notes", OTHER_COPY] {
        assert!(!pdf().is_named_by(entry), "{entry}");
    }
    assert!(!Skill { key: "malformed".into(), ..pdf() }.is_named_by("notes"));
}

#[test]
fn deselecting_a_skill_removes_each_of_its_entries_and_no_other() {
    let mut chat = Attributes { selected_skill_ids: all_into([KEY, OTHER_COPY, "pdf"]), ..Attributes::default() };
    assert!(chat.selects(&pdf()));

    chat.apply(&chat.toggle_skill(&pdf()));
    assert_eq!(chat.selected_skill_ids, [OTHER_COPY]);
    assert!(!chat.selects(&pdf()));

    chat.apply(&chat.toggle_skill(&pdf()));
    assert_eq!(chat.selected_skill_ids, [OTHER_COPY, "pdf"]);
}
