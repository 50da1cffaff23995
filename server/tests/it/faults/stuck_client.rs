//! A client that stops reading. Each retry replaces the turn before it, so the chat itself stays the same size.

use serde_json::json;
use skilldock_test_support::Reply;

use super::text_of;
use crate::support::{App, Client};

const MIB: usize = 1024 * 1024;
/// Each sends its MiB of thinking twice: as a delta, and as the stored event.
const TURNS: usize = 40;
const FELL_BEHIND: u16 = 1013;

fn heap_mib(app: &App) -> usize {
    let status = std::fs::read_to_string(format!("/proc/{}/status", app.pid())).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    line.trim().trim_end_matches(" kB").parse::<usize>().unwrap() / 1024
}

/// Gives the last `seq`.
async fn long_turn(app: &App, reader: &mut Client, body: &str) -> u64 {
    app.model.push(Reply::raw("application/json", body));
    reader.send("control", json!({"action": "retry"})).await;
    assert_eq!(text_of(&reader.until("thinking_done").await["text"]).len(), MIB);
    let settled = reader.until("turn_settled").await;
    assert_eq!(settled["status"], "completed");
    reader.seen.clear();
    settled["seq"].as_u64().unwrap()
}

/// Reads events that must follow `seq` with no gap, through `last_seq` or until the socket is closed.
async fn read_on(client: &mut Client, seq: &mut u64, last_seq: u64) -> Result<(), Option<u16>> {
    while *seq < last_seq {
        if let Some(next) = client.try_next().await?["seq"].as_u64() {
            *seq += 1;
            assert_eq!(next, *seq);
        }
        client.seen.clear();
    }
    Ok(())
}

#[tokio::test]
async fn a_client_that_stops_reading_holds_up_nobody_costs_little_and_can_resume() {
    let mut app = App::new().await;
    // Otherwise glibc keeps large freed blocks, which would pass for memory in use.
    app.env.push(("MALLOC_MMAP_THRESHOLD_", "65536".into()));
    app.start().await;
    let message = json!({"reasoning_content": "x".repeat(MIB), "content": "Done."});
    let body = json!({"choices": [{"message": message, "finish_reason": "stop"}]}).to_string();
    let mut reader = app.chat().await;
    reader.turn(json!({"text": "Think"})).await;
    let mut last_seq = long_turn(&app, &mut reader, &body).await;

    let (mut seq, before) = (last_seq, heap_mib(&app));
    let mut stuck = Client::join(&app, &reader.session, json!({"afterSeq": seq})).await;
    for _ in 0..TURNS {
        last_seq = long_turn(&app, &mut reader, &body).await;
    }
    let with_one_stuck = heap_mib(&app);
    assert!(with_one_stuck < before + 32, "{before} MiB grew to {with_one_stuck} for {} MiB of frames", 2 * TURNS);

    // This one stops in the middle of what it missed.
    let mut late = Client::join(&app, &reader.session, json!({})).await;
    late.until("thinking_done").await;
    assert_eq!(reader.turn(json!({"text": "Still there?"})).await["status"], "completed");
    let with_two_stuck = heap_mib(&app);
    assert!(with_two_stuck < with_one_stuck + 24, "{with_one_stuck} MiB grew to {with_two_stuck} for {TURNS} missed");
    println!("{before} MiB at first, {with_one_stuck} with one client stuck, {with_two_stuck} with two");

    assert_eq!(read_on(&mut stuck, &mut seq, last_seq).await, Err(Some(FELL_BEHIND)));
    let mut resumed = Client::join(&app, &reader.session, json!({"afterSeq": seq})).await;
    assert_eq!(read_on(&mut resumed, &mut seq, last_seq).await, Ok(()));
    assert_eq!(resumed.next().await["text"], "Still there?");
}
