use serde_json::{Value, json};
use skilldock_protocol::SessionSummary;
use skilldock_viewmodel::sidebar::by_project;

fn chat(id: &str, folder: &str, mut more: Value) -> SessionSummary {
    let fields = json!({"sessionId": id, "title": "", "agentId": "a", "workingDir": folder, "createdAt": 0, "updatedAt": 0, "running": false});
    more.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    serde_json::from_value(more).unwrap()
}

#[test]
fn pins_come_first_and_projects_of_one_name_are_told_apart() {
    let chats = [
        chat("a", "/work/shop", json!({"jobId": 1})),
        chat("b", "/data/scratch/b", json!({})),
        chat("c", "/old/shop/", json!({})),
        chat("d", "/work/shop", json!({"jobId": 1})),
        chat("e", "/work/shop", json!({"jobId": 1, "pinned": true})),
        chat("f", "/old/shop", json!({})),
    ];
    let groups = by_project(chats.iter());
    let shown: Vec<String> = groups.iter().map(|it| format!("{}: {}", it.name, it.session_ids.join(" "))).collect();
    assert_eq!(shown, ["Pinned: e", "work/shop: a", "No project: b", "old/shop: c f"]);
}
