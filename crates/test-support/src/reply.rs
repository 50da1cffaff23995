use std::io;

use axum::body::{Body, Bytes};
use axum::response::Response;
use futures::channel::mpsc::{UnboundedSender, unbounded};
use futures::stream::{self, BoxStream, StreamExt};
use serde_json::{Value, json};

const EVENT_STREAM: &str = "text/event-stream";

/// One scripted answer. Those that are not raw speak the OpenAI chat format.
pub struct Reply {
    status: u16,
    headers: Vec<(String, String)>,
    body: BoxStream<'static, io::Result<Bytes>>,
}

/// The writing end of an answer that stays open. Dropping it cuts the answer short.
pub struct Hold(UnboundedSender<io::Result<Bytes>>);

impl Reply {
    pub fn text(text: &str) -> Self {
        Self::raw(EVENT_STREAM, delta(json!({ "content": text })) + &ending("stop"))
    }

    pub fn tool_call(name: &str, arguments: Value) -> Self {
        Self::tool_calls(&[(name, arguments)])
    }

    pub fn tool_calls(calls: &[(&str, Value)]) -> Self {
        let call = |(index, (name, arguments)): (usize, &(&str, Value))| {
            let function = json!({ "name": name, "arguments": arguments.to_string() });
            json!({ "index": index, "id": format!("call_{}", index + 1), "type": "function", "function": function })
        };
        let calls: Vec<Value> = calls.iter().enumerate().map(call).collect();
        Self::raw(EVENT_STREAM, delta(json!({ "tool_calls": calls })) + &ending("tool_calls"))
    }

    pub fn status(code: u16, body: impl ToString) -> Self {
        Self { status: code, ..Self::raw("application/json", body.to_string()) }
    }

    pub fn raw(content_type: &str, bytes: impl AsRef<[u8]>) -> Self {
        Self::streamed(content_type, stream::iter([Ok(Bytes::copy_from_slice(bytes.as_ref()))]).boxed())
    }

    pub fn held() -> (Self, Hold) {
        let (sender, receiver) = unbounded();
        (Self::streamed(EVENT_STREAM, receiver.boxed()), Hold(sender))
    }

    /// Sends `chunk` again and again, for as long as the client reads.
    pub fn endless(chunk: impl AsRef<[u8]>) -> Self {
        Self::streamed(EVENT_STREAM, stream::repeat(Bytes::copy_from_slice(chunk.as_ref())).map(Ok).boxed())
    }

    /// Goes on with the body of `rest` once this one's has ended.
    pub fn followed_by(self, rest: Self) -> Self {
        Self { body: self.body.chain(rest.body).boxed(), ..self }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    fn streamed(content_type: &str, body: BoxStream<'static, io::Result<Bytes>>) -> Self {
        Self { status: 200, headers: Vec::new(), body }.header("content-type", content_type)
    }

    pub(crate) fn into_response(self) -> Response {
        let builder = Response::builder().status(self.status);
        let builder = self.headers.into_iter().fold(builder, |builder, (name, value)| builder.header(name, value));
        builder.body(Body::from_stream(self.body)).expect("the scripted status and headers are valid")
    }
}

impl Hold {
    pub fn text(&self, chunk: &str) {
        self.raw(delta(json!({ "content": chunk })));
    }

    pub fn thinking(&self, chunk: &str) {
        self.raw(delta(json!({ "reasoning_content": chunk })));
    }

    pub fn raw(&self, bytes: impl AsRef<[u8]>) {
        self.send(Ok(Bytes::copy_from_slice(bytes.as_ref())));
    }

    pub fn finish(&self) {
        self.raw(ending("stop"));
        self.0.close_channel();
    }

    /// Breaks the connection.
    pub fn reset(&self) {
        self.send(Err(io::ErrorKind::ConnectionReset.into()));
    }

    fn send(&self, item: io::Result<Bytes>) {
        // A client that has hung up is for the test to notice.
        let _ = self.0.unbounded_send(item);
    }
}

fn delta(delta: Value) -> String {
    format!("data: {}\n\n", json!({ "choices": [{ "index": 0, "delta": delta }] }))
}

fn ending(reason: &str) -> String {
    let finish = json!({ "choices": [{ "index": 0, "delta": {}, "finish_reason": reason }] });
    let usage = json!({ "choices": [], "usage": { "prompt_tokens": 10, "completion_tokens": 5 } });
    format!("data: {finish}\n\ndata: {usage}\n\ndata: [DONE]\n\n")
}
