//! The fold from events to a transcript. Events are written as they cross the wire.

use serde_json::{Value, json};
use skilldock_protocol::{
    Block, Decision, Event, StoredEvent, ToolStatus, Transcript, TurnKind, TurnStatus, Unfinished,
};

fn stored(seq: u64, event: &Value) -> StoredEvent {
    StoredEvent { session_id: "s".into(), seq, at: 0, event: serde_json::from_value(event.clone()).unwrap() }
}

fn add(transcript: &mut Transcript, events: &[Value]) {
    for event in events {
        assert!(transcript.apply(stored(transcript.last_seq + 1, event)));
    }
}

fn fold(events: &[Value]) -> Transcript {
    let mut transcript = Transcript::default();
    add(&mut transcript, events);
    transcript
}

fn message(text: &str) -> Value {
    json!({"type": "user_message", "text": text})
}

fn started(message_seq: u64) -> Value {
    json!({"type": "turn_started", "messageSeq": message_seq, "agentId": "a", "kind": "model", "model": "m"})
}

fn text(text: &str) -> Value {
    json!({"type": "text_done", "text": text})
}

fn settled(status: &str) -> Value {
    let receipt = json!({"skills": [], "usage": {"inputTokens": 10, "outputTokens": 1}});
    json!({"type": "turn_settled", "status": status, "receipt": receipt})
}

/// Each turn as "message: answer", and then the queue.
fn outline(transcript: &Transcript) -> Vec<String> {
    let turns = transcript.turns.iter().map(|turn| {
        let texts = turn.blocks.iter().filter_map(|block| match block {
            Block::Text { text, .. } => Some(text.as_str()),
            _ => None,
        });
        format!("{}: {}", turn.message.input.text, texts.collect::<String>())
    });
    turns.chain(transcript.queue.iter().map(|message| format!("{} waits", message.input.text))).collect()
}

#[test]
fn messages_become_turns() {
    let first = [message("a"), started(1), text("A"), settled("completed")];
    let edit = json!({"type": "user_message", "text": "c", "replacesTurnSeq": 2});
    let withdrawn = json!({"type": "message_withdrawn", "messageSeq": 5});
    let cases = [
        ("nothing more", vec![], vec!["a: A"]),
        ("a queue", vec![message("b"), message("c"), started(5), text("B")], vec!["a: A", "b: B", "c waits"]),
        ("a withdrawal", vec![message("b"), message("c"), withdrawn], vec!["a: A", "c waits"]),
        (
            "a start ahead of a held message",
            vec![message("b"), message("c"), started(6)],
            vec!["a: A", "c: ", "b waits"],
        ),
        ("a retry", vec![started(1), text("again")], vec!["a: again"]),
        ("an edit that has not started", vec![edit.clone()], vec!["a: A", "c waits"]),
        ("an edit", vec![message("b"), started(5), settled("completed"), edit, started(8)], vec!["c: "]),
        ("a start with no message", vec![started(99)], vec!["a: A"]),
    ];
    for (case, rest, expected) in cases {
        assert_eq!(outline(&fold(&[&first[..], &rest].concat())), expected, "{case}");
    }
}

#[test]
fn an_event_that_comes_twice_counts_once() {
    let mut transcript = fold(&[message("a"), started(1), text("A")]);
    let before = transcript.clone();
    assert!(!transcript.apply(stored(3, &text("A"))) && !transcript.apply(stored(1, &message("a"))));
    assert_eq!(transcript, before);
}

#[test]
fn a_turn_has_its_kind_and_may_learn_its_model_later() {
    let start = json!({"type": "turn_started", "messageSeq": 1, "agentId": "a", "kind": "program", "model": ""});
    let transcript = fold(&[message("a"), start, json!({"type": "model_chosen", "model": "listed"})]);
    let turn = transcript.running_turn().unwrap();
    assert_eq!((turn.seq, turn.kind, turn.model.as_str(), turn.blocks.len()), (2, TurnKind::Program, "listed", 0));
}

#[test]
fn an_approval_is_pending_until_its_answer_its_result_or_the_end_of_its_turn() {
    let call = json!({"type": "tool_call", "callId": "c", "name": "shell", "arguments": {}});
    let preview = json!({"type": "command", "command": "ls", "workingDir": "/"});
    let request =
        json!({"type": "approval_request", "callId": "c", "name": "shell", "arguments": {}, "preview": preview});
    let asking = fold(&[message("a"), started(1), call, request]);
    assert_eq!(asking.pending_approval().unwrap().call_id, "c");

    let answer = |id| json!({"type": "approval_resolved", "callId": id, "decision": "deny"});
    let result = json!({"type": "tool_result", "callId": "c", "status": "interrupted", "ok": false, "result": "Any."});
    for (event, is_pending) in
        [(answer("other"), true), (answer("c"), false), (result.clone(), false), (settled("error"), false)]
    {
        let mut transcript = asking.clone();
        add(&mut transcript, std::slice::from_ref(&event));
        assert_eq!(transcript.pending_approval().is_some(), is_pending, "{event}");
    }

    let mut transcript = asking;
    assert_eq!(transcript.turns[0].open_calls().count(), 1);
    add(&mut transcript, &[answer("c"), result]);
    let [Block::Tool { approval: Some(approval), result: Some(result), .. }] = &transcript.turns[0].blocks[..] else {
        panic!("{transcript:?}")
    };
    assert_eq!((approval.decision, result.status), (Some(Decision::Deny), ToolStatus::Interrupted));
    assert_eq!(transcript.turns[0].open_calls().count(), 0);
}

#[test]
fn a_late_reply_completes_an_interrupted_turn_but_not_a_failed_one() {
    for (status, expected) in [("interrupted", TurnStatus::Completed), ("error", TurnStatus::Error)] {
        let transcript = fold(&[message("a"), started(1), settled(status), text("late")]);
        let turn = &transcript.turns[0];
        assert_eq!((turn.outcome.as_ref().unwrap().status, turn.settled_seq), (expected, 4));
        assert_eq!(outline(&transcript), ["a: late"]);
    }
}

#[test]
fn usage_counts_turns_that_a_retry_replaced_or_a_tail_leaves_out() {
    let done = || settled("completed");
    let tail = fold(&[message("a"), started(1), done(), started(1), done(), message("b"), started(6), done()]).tail(1);
    assert_eq!((outline(&tail), tail.usage.input_tokens, tail.last_seq), (vec!["b: ".to_owned()], 30, 8));
}

#[test]
fn unfinished_words_are_forgotten_once_an_event_holds_them() {
    let mut words = Unfinished { thinking: "Hmm".into(), text: "Half".into() };
    words.apply(&Event::ThinkingDone { text: "Hmm".into(), replay: None });
    assert_eq!(words.into_events(), [Event::TextDone { text: "Half".into(), replay: None }]);
}
