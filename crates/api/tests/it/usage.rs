use serde_json::{Value, json};
use skilldock_protocol::StoredEvent;
use skilldock_store::{Change, CheckpointChange, Store};

use crate::support::{App, TOKEN};

#[tokio::test]
async fn usage_counts_turns_and_retries_and_outlives_their_chat() {
    let app = App::started().await;
    let mut client = app.chat().await;
    let session = client.session.clone();
    app.patch(&session, json!({"selectedSkillIds": ["lists", "notes"], "pinSkillIds": ["notes"]})).await;
    client.turn(json!({"text": "Hello"})).await;
    client.send("control", json!({"action": "retry"})).await;
    client.until("turn_settled").await;
    app.ok("POST", &format!("/api/sessions/{session}/fork"), json!({})).await;
    app.ok("DELETE", &format!("/api/sessions/{session}"), Value::Null).await;

    let usage = app.get("/api/usage?days=7&timeZone=Europe/Paris").await;
    let total = json!({
        "turns": 2, "unpricedTurns": 2, "estimatedTurns": 0, "inputTokens": 20, "outputTokens": 10,
        "cachedInputTokens": 0, "cacheWriteTokens": 0, "costUsd": 0.0,
    });
    let row = |field: &str, name: &str| {
        let mut row = total.clone();
        row[field] = json!(name);
        json!([row])
    };
    assert_eq!(usage["total"], total);
    assert_eq!(usage["byModel"], row("model", "test-model"));
    assert_eq!(usage["bySkill"], row("skillId", "notes"));
    assert_eq!(usage["byDay"].as_array().unwrap().len(), 7);
    assert_eq!(app.get("/api/usage").await["total"], total);

    for query in ["days=0", "days=-1", "days=week", "timeZone=Nowhere"] {
        let (status, answer) = app.call("GET", &format!("/api/usage?{query}"), Value::Null).await;
        assert_eq!((status, &answer["error"]["code"]), (400, &json!("invalid_request")), "{query}");
    }
    assert_eq!(app.bare("GET", "/api/usage").send().await.unwrap().status(), 401);
}

/// The Markdown export of a chat whose turns each have these input tokens, and each of `costs`.
async fn export_of(input_tokens: u64, costs: &[Option<f64>]) -> String {
    let mut app = App::started().await;
    let session = app.new_session().await;
    app.stop().await;
    let turn = |(seq, cost): (u64, Option<f64>)| {
        let receipt =
            json!({"skills": [], "usage": {"inputTokens": input_tokens, "outputTokens": seq}, "costUsd": cost});
        [
            json!({"type": "user_message", "text": "Hello"}),
            json!({"type": "turn_started", "messageSeq": seq, "agentId": "coding", "model": "m"}),
            json!({"type": "turn_settled", "status": "completed", "receipt": receipt}),
        ]
    };
    let stored = |(seq, event)| StoredEvent {
        session_id: session.clone().into(),
        seq,
        at: 1,
        event: serde_json::from_value(event).unwrap(),
    };
    let turns = (1..).step_by(3).zip(costs.iter().copied()).flat_map(turn);
    let events: Vec<_> = (1..).zip(turns).map(stored).collect();
    let store = Store::open(&app.path("data/skilldock.db")).await.unwrap();
    let change = Change {
        session_id: &session,
        expected_seq: 0,
        events: &events,
        attributes: None,
        checkpoint: CheckpointChange::Clear,
        updated_at: 1,
        waiting: false,
        unread: false,
    };
    store.commit(change).await.unwrap();
    store.close().await;

    app.start().await;
    let export = app.bare("GET", &format!("/api/sessions/{session}/export")).bearer_auth(TOKEN);
    export.send().await.unwrap().text().await.unwrap()
}

#[tokio::test]
async fn the_markdown_export_takes_any_count_of_tokens() {
    let export = export_of(u64::MAX, &[None]).await;
    assert!(export.contains(&format!("> {} tokens", u64::MAX)), "{export}");
}

#[tokio::test]
async fn the_markdown_export_gives_the_costs_that_are_known() {
    let export = export_of(900, &[Some(0.004), None, Some(0.25)]).await;
    let receipts: Vec<_> = export.lines().filter(|line| line.starts_with('>')).collect();
    assert_eq!(receipts, ["> 901 tokens · ~$0.0040", "> 904 tokens", "> 907 tokens · ~$0.25"]);
    let total = "Estimated cost of this chat: ~$0.25. The cost leaves out 1 of 3 turns, which has no known price.";
    assert_eq!(export.lines().last(), Some(total));
}
