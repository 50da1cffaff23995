use std::path::Path;

use serde_json::{Value, json};
use skilldock_protocol::{ErrorCode, StoredEvent, Transcript, UsageQuery, UsageReport, UsageTotals};
use skilldock_store::{Change, Checkpoint, CheckpointChange, SessionKind, SessionRecord, Store, UsagePeriod};

use crate::store_with_session;

fn ms(time: &str) -> i64 {
    time.parse::<jiff::Timestamp>().unwrap().as_millisecond()
}

const NOW: &str = "2026-03-09T12:00:00Z";

/// Appends the events, all at one time.
pub async fn append(store: &Store, session_id: &str, at: &str, events: &[Value]) {
    let expected_seq = store.session(session_id).await.unwrap().unwrap().0.last_seq;
    let stored = |(seq, event): (u64, &Value)| StoredEvent {
        session_id: session_id.into(),
        seq,
        at: ms(at),
        event: serde_json::from_value(event.clone()).unwrap(),
    };
    let events: Vec<_> = (expected_seq + 1..).zip(events).map(stored).collect();
    let change = Change {
        session_id,
        expected_seq,
        events: &events,
        attributes: None,
        checkpoint: CheckpointChange::Clear,
        updated_at: 2,
        waiting: false,
        unread: false,
    };
    store.commit(change).await.unwrap();
}

/// Every turn answers the session's first message, so each after the first is a retry.
fn started(model: &str) -> Value {
    json!({"type": "turn_started", "messageSeq": 1, "agentId": "a", "model": model})
}

fn turn(model: &str, receipt: Value) -> [Value; 2] {
    [started(model), json!({"type": "turn_settled", "status": "completed", "receipt": receipt})]
}

fn receipt(input: u64, cost: Option<f64>) -> Value {
    json!({"skills": [], "usage": {"inputTokens": input, "outputTokens": 10}, "costUsd": cost})
}

async fn chat(folder: &tempfile::TempDir) -> Store {
    let store = store_with_session(folder).await;
    append(&store, "s", NOW, &[json!({"type": "user_message", "text": "Hello"})]).await;
    store
}

async fn report_of(store: &Store, days: Option<u32>, zone: &str) -> UsageReport {
    let query = UsageQuery { days, time_zone: Some(zone.into()) };
    store.usage(&UsagePeriod::new(&query, ms(NOW)).unwrap()).await.unwrap()
}

async fn report(store: &Store) -> UsageReport {
    report_of(store, None, "UTC").await
}

#[tokio::test]
async fn totals_tell_priced_turns_from_the_others() {
    let folder = tempfile::tempdir().unwrap();
    let store = chat(&folder).await;
    assert_eq!(report(&store).await, UsageReport::default());

    let cached = json!({"inputTokens": 100, "outputTokens": 10, "cachedInputTokens": 60, "cacheWriteTokens": 30});
    let estimated = json!({"inputTokens": 9000, "outputTokens": 10, "estimated": true});
    append(&store, "s", NOW, &turn("paid", json!({"skills": [], "usage": cached, "costUsd": 0.25}))).await;
    append(&store, "s", NOW, &turn("paid", receipt(200, Some(0.5)))).await;
    append(&store, "s", NOW, &turn("local", json!({"skills": [], "usage": estimated}))).await;
    append(&store, "s", NOW, &turn("free", receipt(50, Some(0.0)))).await;
    append(&store, "s", NOW, &turn("", json!({"skills": []}))).await;

    let report = report(&store).await;
    let total = UsageTotals {
        turns: 4,
        unpriced_turns: 1,
        estimated_turns: 1,
        input_tokens: 9350,
        output_tokens: 40,
        cached_input_tokens: 60,
        cache_write_tokens: 30,
        cost_usd: 0.75,
    };
    assert_eq!((report.total, report.by_day[0].totals), (total, total));
    let models: Vec<_> = report.by_model.iter().map(|row| (&*row.model, row.totals.known_cost())).collect();
    assert_eq!(models, [("paid", Some(0.75)), ("local", None), ("free", Some(0.0))]);

    // The chat's own total agrees, though retries have left it one turn.
    let mut transcript = Transcript::default();
    store.events("s", 0, u64::MAX).await.unwrap().into_iter().for_each(|event| _ = transcript.apply(event));
    assert_eq!((transcript.turns.len(), transcript.usage, transcript.tail(0).usage), (1, total, total));
}

#[tokio::test]
async fn a_skill_counts_only_in_the_turns_that_used_it() {
    let folder = tempfile::tempdir().unwrap();
    let store = chat(&folder).await;
    let skill = |id: &str, used: &str| json!({"id": id, "use": used, "tokens": 1, "digest": ""});
    let mut own = receipt(100, Some(0.5));
    own["skills"] = json!([skill("lists", "read"), skill("notes", "inlined"), skill("pdf", "unread")]);
    let mut delegated = receipt(100, Some(0.25));
    delegated["delegated"] = json!(true);
    delegated["skills"] = json!([skill("notes", "inlined"), skill("lists", "inlined")]);
    delegated["skills"][0]["delivery"] = json!("native");
    append(&store, "s", NOW, &turn("m", own)).await;
    append(&store, "s", NOW, &turn("m", delegated)).await;

    let skills = report(&store).await.by_skill;
    let skills: Vec<_> = skills.iter().map(|row| (&*row.skill_id, row.totals.turns, row.totals.cost_usd)).collect();
    assert_eq!(skills, [("notes", 2, 0.75), ("lists", 1, 0.5)]);
}

#[tokio::test]
async fn a_turn_counts_once_through_forks_replays_and_deletion() {
    let folder = tempfile::tempdir().unwrap();
    let store = chat(&folder).await;
    append(&store, "s", NOW, &turn("m", receipt(1, Some(1.0)))).await;
    let (source, _) = store.session("s").await.unwrap().unwrap();
    store.fork_session("s", &SessionRecord { id: "fork".into(), ..source.clone() }).await.unwrap();
    assert_eq!(report(&store).await.total.turns, 1);

    for id in ["kept", "dropped"] {
        let replay = SessionRecord {
            id: id.into(),
            last_seq: 1,
            kind: SessionKind::Replay { source_id: "s".into() },
            ..source.clone()
        };
        store.fork_session("s", &replay).await.unwrap();
        append(&store, id, NOW, &turn("m", receipt(1, Some(2.0)))).await;
    }
    store.promote_replay("kept", 3).await.unwrap();
    let before = report(&store).await;
    assert_eq!((before.total.turns, before.total.cost_usd), (3, 5.0));

    assert_eq!(store.all_replays().await.unwrap(), ["dropped"]);
    for id in ["dropped", "s", "fork", "kept"] {
        store.delete_session(id).await.unwrap();
    }
    assert_eq!(report(&store).await, before);
}

#[tokio::test]
async fn a_fork_gets_the_subagents_of_its_turns_and_counts_none_again() {
    let folder = tempfile::tempdir().unwrap();
    let store = chat(&folder).await;
    append(&store, "s", NOW, &turn("m", receipt(1, Some(1.0)))).await;
    let (source, _) = store.session("s").await.unwrap().unwrap();
    let id_in = |chat: &str, turn_seq| skilldock_protocol::subagent_id(&chat.into(), turn_seq, "call-1");
    let later = source.last_seq + 10;
    for id in [id_in("s", 2), id_in("s", later)] {
        let kind = SessionKind::Subagent { parent_id: "s".into() };
        store.create_session(&SessionRecord { id: id.clone(), kind, last_seq: 0, ..source.clone() }).await.unwrap();
        append(&store, &id, NOW, &turn("m", receipt(1, Some(1.0)))).await;
        store.save_contents(&id, &[("digest", b"request")]).await.unwrap();
    }
    let (before, events) = (report(&store).await, store.events(&id_in("s", 2), 0, u64::MAX).await.unwrap());
    store.fork_session("s", &SessionRecord { id: "fork".into(), ..source }).await.unwrap();
    store.delete_session("s").await.unwrap();

    let copy = id_in("fork", 2);
    assert_eq!(store.events(&copy, 0, u64::MAX).await.unwrap().len(), events.len());
    assert_eq!(store.content(&copy, "digest").await.unwrap().unwrap(), b"request");
    assert_eq!(store.delete_session("fork").await.unwrap(), [copy]);
    assert_eq!(report(&store).await, before);
}

#[tokio::test]
async fn a_chat_deleted_in_mid_turn_counts_what_the_turn_had_used() {
    let folder = tempfile::tempdir().unwrap();
    let store = chat(&folder).await;
    append(&store, "s", NOW, &[started("m")]).await;
    let so_far = serde_json::from_value(receipt(700, Some(0.5))).unwrap();
    store.save_checkpoint("s", 2, &Checkpoint { receipt: so_far, ..Default::default() }).await.unwrap();
    assert_eq!(report(&store).await.total.turns, 0);

    store.delete_session("s").await.unwrap();
    let row = &report(&store).await.by_model[0];
    assert_eq!((&*row.model, row.totals.input_tokens, row.totals.cost_usd), ("m", 700, 0.5));
}

#[tokio::test]
async fn days_begin_at_midnight_in_the_callers_zone() {
    let folder = tempfile::tempdir().unwrap();
    let store = chat(&folder).await;
    // Around midnight in Kathmandu, and then around the 23-hour day on which New York's clocks change.
    for (at, input) in [
        ("2026-03-06T18:14:59Z", 1),
        ("2026-03-06T18:15:00Z", 2),
        ("2026-03-08T04:59:59Z", 10),
        ("2026-03-08T05:00:00Z", 20),
        ("2026-03-09T04:00:00Z", 100),
    ] {
        append(&store, "s", at, &turn("m", receipt(input, None))).await;
    }
    for (days, zone, expected) in [
        (None, "UTC", vec![("03-06", 3), ("03-07", 0), ("03-08", 30), ("03-09", 100)]),
        (None, "Asia/Kathmandu", vec![("03-06", 1), ("03-07", 2), ("03-08", 30), ("03-09", 100)]),
        (Some(2), "America/New_York", vec![("03-08", 20), ("03-09", 100)]),
        (Some(1), "Pacific/Kiritimati", vec![("03-10", 0)]),
    ] {
        let report = report_of(&store, days, zone).await;
        let by_day: Vec<_> = report.by_day.iter().map(|row| (&row.day[5..], row.totals.input_tokens)).collect();
        assert_eq!(by_day, expected, "{zone}");
        assert_eq!(report.total.input_tokens, expected.iter().map(|day| day.1).sum::<u64>(), "{zone}");
    }
}

#[test]
fn a_period_that_cannot_be_is_refused() {
    for (days, zone, named) in [(Some(0), "", "`days`"), (Some(u32::MAX), "", "`days`"), (None, "Mars/Base", "Mars")] {
        let error = UsagePeriod::new(&UsageQuery { days, time_zone: Some(zone.into()) }, 0).err().unwrap();
        assert_eq!((error.code, error.message.contains(named)), (ErrorCode::InvalidRequest, true), "{error}");
    }
}

#[tokio::test]
async fn absurd_figures_from_a_service_break_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let store = chat(&folder).await;
    for model in ["a", "a", "b"] {
        append(&store, "s", NOW, &turn(model, receipt(u64::MAX, None))).await;
    }
    assert_eq!(report(&store).await.total.input_tokens, u64::MAX);
}

#[tokio::test]
async fn a_released_database_opens_whole_and_its_turns_are_counted_once() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("test.db");
    let released = "../../server/tests/fixtures/0.1.0/home/data/skilldock.db";
    std::fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join(released), &file).unwrap();

    // The second time, nothing is counted again.
    for _ in 0..2 {
        let store = Store::open(&file).await.unwrap();
        let mut events = 0;
        for session in store.list_sessions().await.unwrap() {
            events += store.events(&session.session_id, 0, u64::MAX).await.unwrap().len();
        }
        assert_eq!(events, 74);

        // Nine turns have settled in it. One is a fork's copy, one failed before any answer, and one was retried.
        let UsageReport { total, by_model, by_skill, .. } = report(&store).await;
        assert_eq!((total.turns, total.input_tokens, total.output_tokens, total.known_cost()), (7, 2732, 56, None));
        assert_eq!((&*by_model[0].model, by_model[0].totals), ("test-model", total));
        let skills: Vec<_> = by_skill.iter().map(|row| (&*row.skill_id, row.totals.turns)).collect();
        assert_eq!(skills, [("lists", 7), ("pdf", 1)]);
        store.close().await;
    }
}
