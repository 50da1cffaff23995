use serde_json::{Value, json};
use skilldock_protocol::limits::{MAX_INPUT_ITEMS, MAX_MESSAGE_BYTES};
use skilldock_protocol::{Attributes, AttributesPatch, ClientMessage, InputItem, TextInput};
use skilldock_viewmodel::chat::{LiveOutput, Outbox, Outgoing, SyncedAttributes};

fn message(id: &str, text: &str) -> Outgoing {
    Outgoing::new(id.into(), TextInput { text: text.into(), ..Default::default() })
}

fn outbox_of(ids: &[&str]) -> Outbox {
    let mut outbox = Outbox::default();
    ids.iter().for_each(|id| outbox.push(message(id, "Hello")));
    outbox
}

/// The ids in the frames that a flush sends.
fn flush(outbox: &mut Outbox) -> Vec<String> {
    let mut ids = Vec::new();
    outbox.flush(&"chat".into(), &mut |frame| {
        let ClientMessage::TextInput { session_id, input } = frame else { panic!("not a message") };
        assert_eq!(session_id, "chat");
        ids.extend(input.client_message_id.clone());
        true
    });
    ids
}

#[test]
fn a_message_is_sent_once_on_each_connection_until_it_is_acknowledged() {
    let mut outbox = outbox_of(&["a", "b"]);
    assert_eq!(flush(&mut outbox), ["a", "b"]);
    outbox.push(message("c", "More"));
    assert_eq!(flush(&mut outbox), ["c"]);
    assert_eq!(outbox.remove("b").unwrap().input.text, "Hello");
    assert!(outbox.remove("b").is_none());
    outbox.reconnect();
    assert_eq!(flush(&mut outbox), ["a", "c"]);
}

#[test]
fn only_a_message_that_never_left_can_be_taken_back() {
    let mut outbox = outbox_of(&["sent"]);
    flush(&mut outbox);
    outbox.push(message("waiting", "Hello"));
    outbox.reconnect();
    outbox.flush(&"chat".into(), &mut |_| false);
    assert_eq!(outbox.unsent_ids(), ["waiting"]);
    assert_eq!(flush(&mut outbox), ["sent", "waiting"]);
    assert!(outbox.unsent_ids().is_empty());
}

#[test]
fn a_stored_message_may_have_arrived_so_it_is_sent_again_and_not_taken_back() {
    let stored = json!([{ "id": "a", "text": "Hello" }]);
    let written: Value = serde_json::to_value(outbox_of(&["a"])).unwrap();
    assert_eq!((&written[0]["id"], &written[0]["text"]), (&stored[0]["id"], &stored[0]["text"]));
    let mut outbox: Outbox = serde_json::from_value(stored).unwrap();
    assert!(outbox.unsent_ids().is_empty());
    assert_eq!(flush(&mut outbox), ["a"]);
}

#[test]
fn a_message_past_the_servers_limits_is_refused() {
    let check = |text: String| message("a", &text).check(&"chat".into());
    assert_eq!(check("x".repeat(MAX_MESSAGE_BYTES)), Ok(()));
    assert!(check("x".repeat(MAX_MESSAGE_BYTES + 1)).unwrap_err().starts_with("The message is too long."));

    let items = vec![InputItem::Image { name: "a.png".into(), data: None, digest: None }; MAX_INPUT_ITEMS + 1];
    let crowded = Outgoing::new("a".into(), TextInput { items, ..Default::default() });
    assert!(crowded.check(&"chat".into()).unwrap_err().ends_with("skills and files. Remove some."));
}

fn titled(title: &str) -> Attributes {
    Attributes { title: title.into(), ..Default::default() }
}

#[test]
fn changes_show_at_once_and_a_refused_one_is_undone_alone() {
    let mut synced = SyncedAttributes::new(titled("Old"), 1);
    synced.push(AttributesPatch { title: Some("New".into()), ..Default::default() });
    synced.push(AttributesPatch { add_skill_ids: vec!["review".into()], ..Default::default() });
    assert_eq!(synced.preview().title, "New");
    assert_eq!(synced.next_patch().unwrap().title.as_deref(), Some("New"));

    synced.finish_patch();
    assert_eq!(synced.preview().title, "Old");
    assert_eq!(synced.preview().selected_skill_ids, ["review"]);
    assert!(!synced.is_settled());
    synced.finish_patch();
    assert!(synced.is_settled());
}

#[test]
fn an_older_copy_of_the_attributes_is_ignored() {
    let mut synced = SyncedAttributes::new(titled("First"), 1);
    synced.confirm(titled("Third"), 3);
    synced.confirm(titled("Second"), 2);
    assert_eq!((synced.preview().title.as_str(), synced.revision()), ("Third", 3));
}

#[test]
fn live_output_keeps_the_end_of_the_running_call_in_whole_characters() {
    let mut output = LiveOutput::default();
    output.push("a".into(), &"€".repeat(6000));
    output.push("a".into(), "end");
    assert_eq!(output.text, "€".repeat(5460) + "end");
    output.push("b".into(), "next");
    assert_eq!((output.call_id.as_str(), output.text.as_str()), ("b", "next"));
}
