use serde_json::{Value, json};
use skilldock_protocol::Panel;
use skilldock_viewmodel::intents::{
    Destination, FieldKind, command_text, fields, fill, is_command, lacks_params, suggest_commands,
};

fn panel(id: &str, title: &str, intents: &[(&str, &str, &str)]) -> Panel {
    let intent = |(name, description, example): &(&str, &str, &str)| {
        json!({
            "name": name, "description": description, "examples": [example], "paramsSchema": {},
            "handler": format!("api:/api/panels/{id}/{name}"), "permission": "read",
        })
    };
    let intents: Vec<Value> = intents.iter().map(intent).collect();
    let manifest =
        json!({"panelId": id, "panelType": id, "title": title, "version": "1.0", "intents": intents, "source": "file"});
    serde_json::from_value(manifest).unwrap()
}

fn panels() -> Vec<Panel> {
    vec![
        panel("core", "Skilldock", &[("new_chat", "Start on another task", "new chat")]),
        panel("board", "Task Board", &[("add_task", "Put a card up", "add a task")]),
    ]
}

fn schema() -> Value {
    json!({
        "required": ["url", "id"],
        "properties": {
            "count": {"type": ["integer", "null"]},
            "dueDate": {"type": "string"},
            "id": {"type": "integer"},
            "pinned": {"type": "boolean"},
            "size": {"enum": [1, "large"]},
            "tags": {"type": "array"},
            "url": {"type": "string", "title": "Address"},
            "weight": {"type": "number"},
        },
    })
}

fn submit(typed: &[(&str, &str)]) -> Result<Value, String> {
    let given = json!({"id": 7});
    let fields = fields(&schema(), &given);
    let text = |name: &str| typed.iter().find(|pair| pair.0 == name).map_or("", |pair| pair.1).to_owned();
    fill(&given, &fields, &fields.iter().map(|field| text(&field.name)).collect::<Vec<_>>())
}

#[test]
fn a_form_asks_for_what_is_lacking_with_the_required_first() {
    let fields = fields(&schema(), &json!({"id": 7}));
    let labels: Vec<_> = fields.iter().map(|field| field.label.as_str()).collect();
    assert_eq!(labels, ["Address", "Count", "Due date", "Pinned", "Size", "Tags", "Weight"]);
    assert_eq!(fields[1].kind, FieldKind::Integer);
    assert!(lacks_params(&schema(), &json!({"id": 7})));
    assert!(!lacks_params(&schema(), &json!({"id": 7, "url": "x"})));
    assert!(!lacks_params(&json!(true), &Value::Null));
}

#[test]
fn a_form_gives_typed_values_and_leaves_out_empty_optional_ones() {
    assert_eq!(submit(&[("url", " x ")]), Ok(json!({"id": 7, "url": "x"})));
    assert_eq!(
        submit(&[("url", "5"), ("count", "03"), ("pinned", "true"), ("size", "1"), ("tags", "[2]"), ("weight", ".5")]),
        Ok(json!({"id": 7, "url": "5", "count": 3, "pinned": true, "size": 1, "tags": [2], "weight": 0.5}))
    );
}

#[test]
fn a_form_names_the_field_that_cannot_be_read() {
    assert_eq!(submit(&[("url", " ")]).unwrap_err(), "Address is needed.");
    assert_eq!(submit(&[("url", "x"), ("count", "1.5")]).unwrap_err(), "Count must be a whole number.");
    assert_eq!(submit(&[("url", "x"), ("weight", "NaN")]).unwrap_err(), "Weight must be a number.");
    assert!(submit(&[("url", "x"), ("tags", "[")]).unwrap_err().starts_with("Tags is not JSON"));
}

#[test]
fn a_slash_lists_core_and_visible_intents_with_the_best_first() {
    let texts = |visible: &[String], draft: &str| -> Vec<String> {
        suggest_commands(&panels(), visible, draft).into_iter().map(|command| command.text).collect()
    };
    let board = ["board".to_owned()];
    assert_eq!(texts(&[], "/"), ["new chat"]);
    assert_eq!(texts(&board, "/TAS"), ["Task Board: add a task", "new chat"]);
    assert_eq!(texts(&board, "/add_task"), ["Task Board: add a task"]);
    for draft in ["/usr/bin is full", "new chat", "/new\nchat"] {
        assert!(texts(&board, draft).is_empty(), "{draft}");
    }
}

#[test]
fn only_a_whole_example_is_a_command() {
    assert!(is_command(&panels(), &[], " New  Chat! "));
    assert!(is_command(&panels(), &[], "task board: add a task."));
    assert!(!is_command(&panels(), &[], "add a task"));
    assert!(!is_command(&panels(), &[], "is a new chat better?"));
}

#[test]
fn a_finished_call_is_told_with_its_params() {
    let board = &panels()[1].manifest;
    let text = command_text(board, &board.intents[0], &json!({"position": 2, "title": "Buy milk"}));
    assert_eq!(text, "Task Board: add a task (position 2, Buy milk)");
}

#[test]
fn a_result_may_lead_only_to_the_page_or_the_web() {
    assert_eq!(Destination::of("/chat/1"), Some(Destination::Page));
    assert_eq!(Destination::of("https://example.com"), Some(Destination::NewTab));
    assert_eq!(Destination::of("javascript:alert(1)"), None);
    assert_eq!(Destination::of("//example.com"), None);
}
