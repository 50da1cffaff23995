use std::time::Duration;

use serde_json::json;
use skilldock_agent::TurnEvent;
use skilldock_agent::limits::MAX_ANSWER_BYTES;
use skilldock_protocol::{ErrorCode, Provider};
use skilldock_test_support::Reply;

use crate::harness::{KEY, Rig, fixture, fixture_text, refusal, run_watching};

#[tokio::test]
async fn a_stream_that_goes_wrong_keeps_its_text_and_is_not_retried() {
    for (provider, name, words) in [
        (Provider::OpenaiCompatible, "openai-error-in-stream.sse", "ran out of memory"),
        (Provider::OpenaiCompatible, "openai-cut.sse", "broke off"),
        (Provider::OpenaiCompatible, "openai-malformed.sse", "could not be read"),
        (Provider::Ollama, "ollama-error-in-stream.ndjson", "ran out of memory"),
    ] {
        let rig = Rig::new(provider, [fixture(name)]).await;
        let ran = rig.run().await;
        assert!(ran.error().message.contains(words), "{name}: {}", ran.error());
        assert_eq!((ran.text().as_str(), rig.request_count()), ("Hello", 1), "{name}");
    }
}

#[tokio::test]
async fn a_reset_after_output_keeps_the_text() {
    let (reply, hold) = Reply::held();
    hold.text("Hello");
    let rig = Rig::compatible([reply]).await;
    let ran = run_watching(rig.plan(), |event, _| {
        if matches!(event, TurnEvent::TextDelta(_)) {
            hold.reset();
        }
    })
    .await;
    assert_eq!((ran.error().code, ran.text().as_str(), rig.request_count()), (ErrorCode::ModelError, "Hello", 1));
}

#[tokio::test]
async fn refusals_get_their_own_codes_and_no_retry() {
    let raw = json!({ "error": { "message": "The real cause" } }).to_string();
    let wrapped = json!({ "error": { "message": "Provider returned error", "metadata": { "raw": raw } } });
    for (reply, code, words) in [
        (Reply::status(400, fixture_text("openai-overflow.json")), ErrorCode::ContextOverflow, "fewer skills"),
        (refusal(401, "No"), ErrorCode::ModelAuth, "Check the key"),
        (refusal(400, "API key not valid."), ErrorCode::ModelAuth, "Check the key"),
        (refusal(404, "The model does not exist"), ErrorCode::UnknownModel, "Choose another"),
        (refusal(429, "insufficient_quota"), ErrorCode::ModelRateLimited, "billing"),
        (refusal(429, "Quota: GenerateRequestsPerDayPerProject"), ErrorCode::ModelRateLimited, "day's quota"),
        (refusal(413, "Reduce the length. rate_limit_exceeded"), ErrorCode::ModelRateLimited, "plan allows"),
        (refusal(400, "n_keep (5000) >= n_ctx (4096)"), ErrorCode::ContextOverflow, "fewer skills"),
        (refusal(400, "Range of input length should be [1, 9]"), ErrorCode::ContextOverflow, "fewer skills"),
        (refusal(400, "anthropic-workspace-id is required"), ErrorCode::ModelError, "add \"headers\""),
        (Reply::status(400, wrapped), ErrorCode::ModelError, "Provider returned error: The real cause"),
        (Reply::status(404, "<html>Gone</html>"), ErrorCode::ModelUnreachable, "service and address"),
        (Reply::raw("text/html", "<html>Sign in</html>"), ErrorCode::ModelUnreachable, "service and address"),
        (Reply::status(307, "").header("location", "/v2/chat/completions"), ErrorCode::ModelUnreachable, "redirects"),
    ] {
        let rig = Rig::compatible([reply]).await;
        let ran = rig.run().await;
        assert_eq!((ran.error().code, rig.request_count()), (code, 1), "{}", ran.error());
        assert!(ran.error().message.contains(words), "{}", ran.error());
        assert_eq!(ran.outcome.receipt.usage, None);
    }
}

#[tokio::test]
async fn passing_faults_are_retried_before_any_output() {
    let (reset, hold) = Reply::held();
    hold.reset();
    let rig = Rig::compatible([reset, refusal(429, "Slow down"), refusal(503, "Busy")]).await;
    let ran = rig.run().await;
    ran.assert_answered("ok");
    assert_eq!(ran.progress.len(), 3);
    assert_eq!(ran.progress[1], "The model's service is limiting requests. Retrying in 0 s (2 of 3).");

    let rig = Rig::new(Provider::Anthropic, ["anthropic-overloaded.sse", "anthropic-text.sse"].map(fixture)).await;
    rig.run().await.assert_answered("Hello there");
}

#[tokio::test]
async fn retries_come_to_an_end() {
    let rig = Rig::compatible((0..5).map(|_| refusal(429, "Slow down"))).await;
    assert_eq!(rig.run().await.error().code, ErrorCode::ModelRateLimited);
    assert_eq!(rig.request_count(), 4);
}

#[tokio::test]
async fn a_long_retry_after_is_capped_and_can_be_stopped() {
    let rig = Rig::compatible([Reply::status(429, "").header("retry-after", "86400")]).await;
    let ran = run_watching(rig.plan(), |event, cancel| {
        if matches!(event, TurnEvent::Progress(_)) {
            cancel.cancel();
        }
    })
    .await;
    assert!(ran.progress[0].contains("in 120 s"), "{:?}", ran.progress);
    assert_eq!(rig.request_count(), 1);
}

#[tokio::test]
async fn silence_and_bare_keep_alives_time_out() {
    let (silent, _hold) = Reply::held();
    for reply in [silent, Reply::endless(": keep-alive\n\n"), Reply::endless("data: {\"choices\":[]}\n\n")] {
        let mut rig = Rig::compatible([reply]).await;
        rig.connection.stall_timeout = Duration::from_millis(100);
        assert_eq!(rig.run().await.error().code, ErrorCode::ModelTimeout);
    }
}

#[tokio::test]
async fn endless_output_stops_at_a_limit() {
    let chunk = |delta| format!("data: {}\n\n", json!({ "choices": [{ "delta": delta }] }));
    let call = json!({ "function": { "name": "read_skill", "arguments": "{}" } });
    for (chunk, words) in [
        (chunk(json!({ "content": "x".repeat(16_000) })), "2 MiB for an answer"),
        (chunk(json!({ "tool_calls": [call] })), "128 tool calls"),
        ("x".repeat(16_000), "4 MiB for a line"),
    ] {
        let ran = Rig::compatible([Reply::endless(chunk)]).await.run().await;
        assert!(ran.error().message.contains(words), "{}", ran.error());
        assert!(ran.text().len() <= MAX_ANSWER_BYTES);
    }
}

#[tokio::test]
async fn errors_are_short_and_hold_no_credentials() {
    let basic = "YW5uYTpwQHNzd29yZA==";
    let echo = format!("Echo {KEY} sk-te*****6789 p@ssword {basic} hunter22 {}", "long ".repeat(5000));
    let mut rig = Rig::compatible([refusal(400, &echo)]).await;
    let url = rig.server.base_url().replace("//", "//anna:p%40ssword@");
    rig.connection.base_url = Some(format!("{url}?token=hunter22"));
    let message = rig.run().await.error().message.clone();
    assert!(message.contains("Echo") && message.len() < 1000, "{message}");
    for secret in [KEY, "6789", "ssword", basic, "hunter22", "anna"] {
        assert!(!message.contains(secret), "{message}");
    }
}

#[tokio::test]
async fn a_bad_address_or_key_is_explained() {
    let mut rig = Rig::compatible([]).await;
    rig.connection.api_key = Some("two\nlines".into());
    assert_eq!(rig.run().await.error().code, ErrorCode::ModelAuth);

    // Bound but not listening, so that it refuses connections and no other test can take the port.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    rig.connection.api_key = None;
    for url in ["not an address".to_owned(), format!("http://{}", closed.local_addr().unwrap())] {
        rig.connection.base_url = Some(url);
        assert_eq!(rig.run().await.error().code, ErrorCode::ModelUnreachable);
    }
}

#[tokio::test]
async fn the_wait_that_gemini_names_in_its_body_is_kept() {
    let details = json!([{ "@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "38s" }]);
    let rig = Rig::new(Provider::Gemini, [Reply::status(429, json!({ "error": { "details": details } }))]).await;
    let ran = run_watching(rig.plan(), |event, cancel| {
        if matches!(event, TurnEvent::Progress(_)) {
            cancel.cancel();
        }
    })
    .await;
    assert!(ran.progress[0].contains("in 38 s"), "{:?}", ran.progress);
}

#[tokio::test]
async fn extra_headers_are_sent_and_kept_as_secret_as_the_key() {
    let mut rig = Rig::compatible([refusal(400, "In production, not prod: wrkspc_123 or token tok-456")]).await;
    let headers = [("X-Workspace", "wrkspc_123"), ("X-Env", "prod"), ("Authorization", "Bearer tok-456")];
    rig.connection.headers = headers.map(|(name, value)| (name.into(), value.into())).into();
    let ran = rig.run().await;
    assert!(
        ran.error().message.ends_with("In production, not [hidden]: [hidden] or token [hidden]"),
        "{}",
        ran.error()
    );
    let sent = &rig.server.requests()[0].headers;
    assert_eq!(sent["x-workspace"], "wrkspc_123");
    assert_eq!(sent.get_all("authorization").iter().collect::<Vec<_>>(), ["Bearer tok-456"]);
}
