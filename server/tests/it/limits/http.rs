//! Limits on any request, in bytes written by hand: an HTTP client may give up when it is refused before its end.

use std::process::Stdio;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::{KIB, MIB, assert_names, state, text};
use crate::support::{App, Client, PATIENCE, TOKEN};

/// `rest` is more headers, a blank line and the body. Gives the status and the error's message.
pub(super) async fn refusal(port: u16, request_line: &str, rest: &str) -> (u16, Value) {
    let mut stream = TcpStream::connect(("127.0.0.1", port)).await.unwrap();
    let head = format!("Host: 127.0.0.1:{port}\r\nAuthorization: Bearer {TOKEN}\r\nConnection: close");
    stream.write_all(format!("{request_line} HTTP/1.1\r\n{head}\r\n{rest}").as_bytes()).await.unwrap();
    let mut answer = String::new();
    timeout(PATIENCE, stream.read_to_string(&mut answer)).await.unwrap().unwrap();
    let body = answer.find('{').zip(answer.rfind('}')).map_or("", |(start, end)| &answer[start..=end]);
    let body: Value = serde_json::from_str(body).unwrap_or_else(|_| panic!("{answer:.500}"));
    (answer[9..12].parse().unwrap(), body["error"]["message"].clone())
}

/// A body that is announced and never sent.
pub(super) fn announced(bytes: usize) -> String {
    format!("Content-Length: {bytes}\r\n\r\n")
}

/// The start of a body of no stated length.
fn unending(start: &str) -> String {
    format!("Transfer-Encoding: chunked\r\n\r\n{:x}\r\n{start}", start.len())
}

#[tokio::test]
async fn a_request_is_refused_before_it_ends() {
    let app = App::started().await;
    let session = app.new_session().await;
    let attach = format!("POST /api/sessions/{session}/attachments");
    let long_address = format!("GET /api/sessions?{}", text(48 * KIB + 1 - "/api/sessions?".len()));
    let too_much = unending(&" ".repeat(4 * MIB + 1));
    let cases = [
        (long_address.as_str(), "\r\n".to_owned(), 414, "49152 bytes"),
        ("GET /api/sessions", format!("X-Padding: {}\r\n\r\n", text(128 * KIB)), 431, "131072 bytes"),
        ("POST /api/sessions", announced(4 * MIB + 1), 413, "4194304 bytes"),
        ("POST /api/sessions", too_much.clone(), 413, "4194304 bytes"),
        ("POST /api/fn/blank_chat", announced(4 * MIB + 1), 413, "4194304 bytes"),
        ("POST /api/fn/blank_chat", too_much, 413, "4194304 bytes"),
        ("POST /sign-in", unending(&text(256 * KIB + 1)), 413, "262144 bytes"),
        (attach.as_str(), announced(100 * MIB + 1), 413, "104857600 bytes"),
    ];
    let before = state(&app, &session).await;
    for (request_line, rest, expected, limit) in cases {
        let (status, message) = refusal(app.port, request_line, &rest).await;
        assert_eq!(status, expected, "{request_line:.50}: {message}");
        assert_names(&message, limit);
    }
    assert_eq!(state(&app, &session).await, before);
}

#[tokio::test]
async fn brackets_in_a_query_nest_nothing() {
    let app = App::started().await;
    let (session, deep) = (app.new_session().await, "[a]".repeat(10_000));
    app.get(&format!("/api/sessions/{session}/events?afterSeq{deep}=1")).await;
    app.get(&format!("/api/fn/catalog?session_id={session}&version=1&other{deep}=1")).await;
}

#[cfg(unix)]
#[tokio::test]
async fn a_server_raises_its_limit_on_files_and_takes_no_more_sockets_than_fit() {
    let mut app = App::new().await;
    let serve = app.command(&["--data-dir", "data", "--port", "0", "--no-open"]);
    let serve = serve.as_std();
    let mut limited = tokio::process::Command::new("/bin/sh");
    limited.args(["-c", r#"ulimit -S -n 100; ulimit -H -n 228; exec "$0" "$@""#]);
    limited.arg(serve.get_program()).args(serve.get_args()).current_dir(app.path("")).env_clear();
    limited.envs(serve.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let mut server = limited.kill_on_drop(true).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let line = timeout(PATIENCE, lines.next_line()).await.unwrap().unwrap().unwrap();
    app.port = reqwest::Url::parse(&line[line.find("http://").unwrap()..]).unwrap().port().unwrap();

    let bearer = format!("Bearer {TOKEN}");
    let connect = async || Client::connect(&app, &[("authorization", &bearer)]).await;
    let mut sockets = Vec::new();
    for _ in 0..100 {
        sockets.push(connect().await.unwrap());
    }
    assert_eq!(connect().await.err(), Some(503));
    assert_names(&refusal(app.port, "GET /ws", "\r\n").await.1, "100 sockets");
    app.get("/api/sessions").await;

    sockets.pop();
    timeout(PATIENCE, async { while connect().await.is_err() {} }).await.unwrap();
}
