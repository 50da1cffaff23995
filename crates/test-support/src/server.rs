use std::collections::{HashMap, VecDeque};
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, Method, Uri};
use axum::response::Response;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::task::JoinHandle;

use crate::Reply;

const CHAT_PATH_ENDINGS: [&str; 5] =
    ["/chat/completions", "/responses", "/messages", ":streamGenerateContent", "/api/chat"];
const PATIENCE: Duration = Duration::from_secs(60);

/// A chat request as the server received it.
#[derive(Debug, Clone)]
pub struct Recorded {
    /// With its query, if it had one.
    pub path: String,
    pub headers: HeaderMap,
    pub body: Value,
}

/// Answers chat requests from a queue, and with "ok" when that is empty.
pub struct ScriptedModel {
    address: SocketAddr,
    script: Arc<Script>,
    task: JoinHandle<()>,
}

type Rule = dyn Fn(&Value) -> Reply + Send;

#[derive(Default)]
struct Script {
    replies: Mutex<VecDeque<Reply>>,
    rule: Mutex<Option<Box<Rule>>>,
    documents: Mutex<HashMap<String, (u16, String)>>,
    requests: watch::Sender<Vec<Recorded>>,
}

impl ScriptedModel {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let address = listener.local_addr().expect("a bound address");
        let script = Arc::new(Script::default());
        let router = Router::new().fallback(answer).layer(DefaultBodyLimit::disable()).with_state(script.clone());
        let task = tokio::spawn(async move { axum::serve(listener, router).await.expect("the server runs") });
        let model = Self { address, script, task };
        model.serve("/v1/models", 200, json!({ "object": "list", "data": [{ "id": "test-model" }] }));
        model
    }

    pub fn base_url(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    pub fn push(&self, reply: Reply) {
        self.script.replies.lock().unwrap().push_back(reply);
    }

    /// Answers by a request's body while the queue is empty, for requests that come in no fixed order.
    pub fn answer_with(&self, rule: impl Fn(&Value) -> Reply + Send + 'static) {
        *self.script.rule.lock().unwrap() = Some(Box::new(rule));
    }

    /// Sets the standing answer of a path that is not for chat, such as the list of models.
    pub fn serve(&self, path: &str, status: u16, body: impl ToString) {
        self.script.documents.lock().unwrap().insert(path.to_owned(), (status, body.to_string()));
    }

    pub fn requests(&self) -> Vec<Recorded> {
        self.script.requests.borrow().clone()
    }

    /// Waits until `count` chat requests have come, and returns all that have.
    pub async fn wait_for_requests(&self, count: usize) -> Vec<Recorded> {
        let mut requests = self.script.requests.subscribe();
        let arrived = tokio::time::timeout(PATIENCE, requests.wait_for(|all| all.len() >= count)).await.is_ok();
        assert!(arrived, "expected {count} requests, got {}", self.requests().len());
        self.requests()
    }
}

impl Drop for ScriptedModel {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn answer(
    State(script): State<Arc<Script>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    if method != Method::POST || !CHAT_PATH_ENDINGS.iter().any(|ending| uri.path().ends_with(ending)) {
        let document = script.documents.lock().unwrap().get(uri.path()).cloned();
        let (status, body) = document.unwrap_or((404, String::new()));
        return Reply::status(status, body).into_response();
    }
    // Taken before the request shows, so that a test which then pushes a reply scripts the next request.
    let reply = script.replies.lock().unwrap().pop_front();
    let body = serde_json::from_slice(&body).expect("a chat request is JSON");
    let reply = reply.or_else(|| Some(script.rule.lock().unwrap().as_ref()?(&body)));
    script.requests.send_modify(|all| all.push(Recorded { path: uri.to_string(), headers, body }));
    reply.unwrap_or_else(|| Reply::text("ok")).into_response()
}
