use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};

use crate::{Fixture, PATIENCE, TOKEN};

/// A program on the socket. It speaks plain JSON, so that tests pin the names on the wire.
pub struct Client {
    socket: WebSocketStream<MaybeTlsStream<TcpStream>>,
    pub session: String,
    pub ready: Value,
    /// Every frame read so far.
    pub seen: Vec<Value>,
}

impl Client {
    /// The error is the status of a refusal.
    pub async fn connect(fixture: &Fixture, headers: &[(&'static str, &str)]) -> Result<Self, u16> {
        let mut request = format!("ws://127.0.0.1:{}/ws", fixture.port).into_client_request().unwrap();
        for (name, value) in headers {
            request.headers_mut().insert(*name, value.parse().unwrap());
        }
        match tokio_tungstenite::connect_async(request).await {
            Ok((socket, _)) => Ok(Self { socket, session: String::new(), ready: Value::Null, seen: Vec::new() }),
            Err(Error::Http(response)) => Err(response.status().as_u16()),
            Err(error) => panic!("{error}"),
        }
    }

    pub async fn join(fixture: &Fixture, session: &str, mut hello: Value) -> Self {
        let mut client = Self::connect(fixture, &[("authorization", &format!("Bearer {TOKEN}"))]).await.unwrap();
        client.session = session.to_owned();
        hello["protocolVersion"] = json!(1);
        client.send("hello", hello).await;
        client.ready = client.next().await;
        assert_eq!(client.ready["type"], "session_ready", "{}", client.ready);
        client
    }

    pub async fn send(&mut self, kind: &str, fields: Value) {
        self.try_send(kind, fields).await.unwrap();
    }

    pub async fn try_send(&mut self, kind: &str, mut fields: Value) -> Result<(), Error> {
        fields["type"] = json!(kind);
        fields["sessionId"] = json!(self.session);
        self.socket.send(Message::text(fields.to_string())).await
    }

    pub async fn send_raw(&mut self, text: String) {
        self.socket.send(Message::text(text)).await.unwrap();
    }

    pub async fn say(&mut self, text: &str) {
        self.send("text_input", json!({"text": text})).await;
    }

    /// Sends a `text_input` and gives its `turn_settled`.
    pub async fn turn(&mut self, input: Value) -> Value {
        self.send("text_input", input).await;
        self.until("turn_settled").await
    }

    pub async fn next(&mut self) -> Value {
        self.try_next().await.expect("the socket is open")
    }

    /// The error is the code with which the socket was closed, if it had one.
    pub async fn try_next(&mut self) -> Result<Value, Option<u16>> {
        let received = tokio::time::timeout(PATIENCE, self.socket.next()).await;
        let message = match received.unwrap_or_else(|_| panic!("no frame came after {:#?}", self.seen)) {
            Some(Ok(Message::Close(close))) => return Err(close.map(|close| close.code.into())),
            Some(Ok(message)) => message,
            Some(Err(_)) | None => return Err(None),
        };
        let frame: Value = serde_json::from_str(message.to_text().unwrap()).unwrap();
        self.seen.push(frame.clone());
        Ok(frame)
    }

    pub async fn until(&mut self, kind: &str) -> Value {
        loop {
            let frame = self.next().await;
            if frame["type"] == kind {
                return frame;
            }
        }
    }

    pub fn all(&self, kind: &str, field: &str) -> Vec<Value> {
        self.seen.iter().filter(|frame| frame["type"] == kind).map(|frame| frame[field].clone()).collect()
    }

    pub fn streamed_text(&self) -> String {
        self.all("text_delta", "delta").iter().map(|delta| delta.as_str().unwrap()).collect()
    }
}
