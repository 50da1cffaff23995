//! REST and the socket of a server on this machine.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use futures::{SinkExt, StreamExt};
use reqwest::{Method, RequestBuilder, Response};
use serde::Deserialize;
use skilldock_protocol::calls::{Call, ROUTE_PREFIX};
use skilldock_protocol::{ApiError, Attachment, ClientMessage, NewSession, PROTOCOL_VERSION, Session, SessionId};
use tokio::net::TcpStream;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{Message, Utf8Bytes};

use crate::holder::Endpoint;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);
const LOST: &str = "the connection to the server was lost before the turn ended";

pub struct Client {
    http: reqwest::Client,
    endpoint: Endpoint,
}

#[derive(Deserialize)]
struct Refusal {
    error: ApiError,
}

impl Client {
    pub fn new(endpoint: Endpoint) -> Result<Self> {
        let http =
            skilldock_base::http::client(|builder| builder.no_proxy().tls_certs_only([]).timeout(REQUEST_TIMEOUT))?;
        Ok(Self { http, endpoint })
    }

    /// Makes one of the page's calls.
    pub async fn call<C: Call>(&self, call: C) -> Result<C::Reply> {
        let request = self.request(Method::POST, &format!("{ROUTE_PREFIX}{}", C::NAME));
        Ok(self.send(request.json(&call)).await?.json().await?)
    }

    pub async fn create_session(&self, session: &NewSession) -> Result<SessionId> {
        let created = self.send(self.request(Method::POST, "/api/sessions").json(session)).await?;
        Ok(created.json::<Session>().await?.summary.session_id)
    }

    pub async fn attach(&self, session_id: &SessionId, bytes: Vec<u8>) -> Result<Attachment> {
        let request = self.request(Method::POST, &format!("/api/sessions/{session_id}/attachments")).body(bytes);
        Ok(self.send(request).await?.json().await?)
    }

    pub async fn delete_session(&self, session_id: &SessionId) -> Result<()> {
        self.send(self.request(Method::DELETE, &format!("/api/sessions/{session_id}"))).await.map(drop)
    }

    pub async fn join(&self, session_id: &SessionId) -> Result<Socket> {
        let Endpoint { address, token, .. } = &self.endpoint;
        let mut request = format!("ws://{address}/ws").into_client_request()?;
        request.headers_mut().insert("authorization", format!("Bearer {token}").parse()?);
        let stream = TcpStream::connect(address).await.with_context(|| self.unreachable())?;
        stream.set_nodelay(true)?;
        let (stream, _) = tokio_tungstenite::client_async(request, stream).await.with_context(|| self.unreachable())?;
        let mut socket = Socket(stream);
        let hello = ClientMessage::Hello {
            protocol_version: PROTOCOL_VERSION,
            session_id: session_id.to_owned(),
            after_seq: None,
            catalog_version: None,
        };
        socket.send(hello).await?;
        Ok(socket)
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let Endpoint { address, token, .. } = &self.endpoint;
        self.http.request(method, format!("http://{address}{path}")).bearer_auth(token)
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response> {
        let response = request.send().await.with_context(|| self.unreachable())?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        Err(response.json::<Refusal>().await.with_context(|| format!("the server answered {status}"))?.error.into())
    }

    fn unreachable(&self) -> String {
        format!("cannot reach the server at {}", self.endpoint.address)
    }
}

pub struct Socket(WebSocketStream<TcpStream>);

impl Socket {
    pub async fn send(&mut self, message: ClientMessage) -> Result<()> {
        self.0.send(Message::text(serde_json::to_string(&message)?)).await.context(LOST)
    }

    pub async fn next(&mut self) -> Result<Utf8Bytes> {
        while let Some(Ok(message)) = self.0.next().await {
            if let Message::Text(frame) = message {
                return Ok(frame);
            }
        }
        bail!(LOST)
    }
}
