use std::time::Duration;

use serde_json::json;
use skilldock_protocol::{Provider, TurnStatus};

use crate::support::{ANSWER, Chat};

#[tokio::test]
async fn a_death_keeps_the_words_and_gives_the_cause_and_the_next_turn_starts_again() {
    let chat = Chat::new();
    // Its child keeps the pipes open.
    let died = chat.turn("say Half; sleep 600 & echo 'out of memory' >&2; exit 7").await;
    assert!(died.error().contains("exit status: 7") && died.error().ends_with("out of memory"), "{died:?}");
    assert_eq!(died.all("text_done", "text"), ["Half"]);
    assert_eq!(chat.turn(ANSWER).await.all("text_done", "text"), ["Hello"]);
}

#[tokio::test]
async fn a_program_that_died_while_idle_is_restarted_silently() {
    let chat = Chat::new();
    let watcher = chat.watch_lifeline().await;
    assert_eq!(chat.turn("say Hello; finish; kill $!; exit").await.outcome.status, TurnStatus::Completed);
    chat.all_ended(watcher).await;
    assert_eq!(chat.turn(ANSWER).await.outcome.status, TurnStatus::Completed);
    assert_eq!((chat.heard("started"), chat.heard("session/load")), (2, 1));
}

#[tokio::test]
async fn silence_and_endless_garbage_both_end_as_a_stall() {
    let mut chat = Chat::new();
    chat.launch.stall_timeout = Duration::from_secs(2);
    let watcher = chat.watch_lifeline().await;
    assert!(chat.turn("sleep 600").await.error().starts_with("Other gave no answer for 2 s"));
    chat.all_ended(watcher).await;
    assert!(chat.turn("while :; do echo '{garbage'; sleep 0.05; done").await.error().ends_with("{garbage"));
    assert_eq!(chat.turn(ANSWER).await.outcome.status, TurnStatus::Completed);
}

#[tokio::test]
async fn a_message_past_a_limit_ends_the_turn_and_names_it() {
    let chat = Chat::new();
    let nested = format!("echo '{{\"method\":\"x\",\"params\":{}{}}}'", "[".repeat(64), "]".repeat(64));
    assert!(chat.turn(&nested).await.error().contains("over 64 levels"));
    assert!(chat.turn("printf %067108865d 0").await.error().contains("over 64 MB"));
}

#[tokio::test]
async fn a_program_that_ignores_stop_is_ended() {
    let mut chat = Chat::new();
    chat.stops = true;
    let watcher = chat.watch_lifeline().await;
    let stopped = chat.turn("trap '' TERM; say Half; sleep 600").await;
    assert_eq!(stopped.outcome.status, TurnStatus::Interrupted);
    assert_eq!(stopped.all("text_done", "text"), ["Half"]);
    chat.all_ended(watcher).await;
}

#[tokio::test]
async fn codex_may_give_a_config_that_is_no_object_and_counts_of_any_size() {
    let mut chat = Chat::new();
    chat.provider = Provider::Codex;
    let used = |total: u64| {
        let usage = json!({"total": {"totalTokens": total}, "last": {"inputTokens": u64::MAX, "outputTokens": 2}});
        json!({"method": "thread/tokenUsage/updated", "params": {"threadId": "t", "tokenUsage": usage}})
    };
    let (first, second, started) = (used(1), used(2), json!({"turn": {"id": "u"}}));
    let ended = json!({"method": "turn/completed", "params": {"turn": {"id": "u", "status": "completed"}}});
    let ran = chat.turn(&format!("reply '{started}'; echo '{first}'; echo '{second}'; echo '{ended}'")).await;
    let usage = ran.outcome.receipt.usage.unwrap();
    assert_eq!((usage.input_tokens, usage.output_tokens), (u64::MAX, 4));
}
