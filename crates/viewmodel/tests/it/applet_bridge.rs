use std::collections::BTreeMap;

use serde_json::{Value, json};
use skilldock_viewmodel::applet_bridge::{Request, evict_oldest, parse};

fn ask(message: &Value, params: &BTreeMap<String, String>) -> Result<Request, String> {
    let (id, request) = parse(&format!(r#"{{"id":7,{}"#, &message.to_string()[1..]), params).unwrap();
    assert_eq!(id, 7);
    request
}

#[test]
fn requests_are_checked_and_bounded() {
    let none = BTreeMap::new();
    assert_eq!(ask(&json!({"type": "send", "text": " Grüße\n🙂 "}), &none), Ok(Request::Send("Grüße\n🙂".into())));
    assert_eq!(ask(&json!({"type": "state", "state": {"a": 1}}), &none), Ok(Request::SetState(r#"{"a":1}"#.into())));
    for (message, reason) in [
        (json!({"type": "param", "name": "applet", "value": "jobs"}), "cannot be changed"),
        (json!({"type": "param", "name": "token", "value": "x"}), "cannot be changed"),
        (json!({"type": "param", "name": "a&applet", "value": "x"}), "letters"),
        (json!({"type": "param", "name": "a", "value": "x".repeat(9000)}), "over 8 KiB"),
        (json!({"type": "state", "state": [1]}), "no such"),
        (json!({"type": "state", "state": {"a": "x".repeat(70_000)}}), "over 64 KiB"),
        (json!({"type": "send", "text": 3}), "must be a string"),
        (json!({"type": "send", "text": " "}), "empty"),
        (json!({"type": "send", "text": "hi\u{e0041}"}), "could not see"),
        (json!({"type": "send", "text": "x".repeat(300_000)}), "over 256 KiB"),
        (json!({"type": "open", "href": "/settings"}), "only to an applet"),
    ] {
        let refusal = ask(&message, &none).unwrap_err();
        assert!(refusal.contains(reason), "{refusal}");
    }
    assert_eq!(parse("hello", &none), None);

    let full = (0..32).map(|number| (format!("p{number}"), "x".to_owned())).collect();
    assert!(ask(&json!({"type": "param", "name": "p0", "value": "y"}), &full).is_ok());
    assert!(ask(&json!({"type": "param", "name": "new", "value": "y"}), &full).is_err());
}

#[test]
fn the_states_longest_unchanged_make_room() {
    let mut saved = Vec::new();
    for key in ["a", "b", "c", "a"] {
        assert!(evict_oldest(&mut saved, key, 300_000).is_empty());
    }
    assert_eq!(evict_oldest(&mut saved, "d", 300_000), ["b"]);
    assert_eq!(saved.iter().map(|(key, _)| key).collect::<Vec<_>>(), ["c", "a", "d"]);
}
