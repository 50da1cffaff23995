//! Our toolbox as an MCP server on loopback, for one agent. Its secret opens nothing else.

use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;

use async_trait::async_trait;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use parking_lot::{Mutex, MutexGuard};
use rmcp::model::{
    CallToolResult, ContentBlock, Implementation, JsonObject, ServerCapabilities, ServerConfig, Tool, object,
};
use rmcp::transport::streamable_http_server::StreamableHttpServerConfig;
use serde_json::{Value, json};
use skilldock_agent::{ToolOutput, ToolSpec};
use skilldock_mcp::host::{McpResult, McpService, http_routes};
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::{CancellationToken, DropGuard};

/// Not `skilldock`, under which a person may have given the agent `skilldock mcp`.
pub(super) const SERVER_NAME: &str = "skilldock-chat";

/// A call that waits for the turn to run it.
pub(super) struct PendingCall {
    pub name: String,
    pub arguments: Value,
    pub answer: oneshot::Sender<ToolOutput>,
}

pub(super) struct Endpoint {
    url: String,
    authorization: Arc<str>,
    service: ToolService,
    _serving: DropGuard,
}

impl Endpoint {
    pub async fn start() -> io::Result<Self> {
        let mut secret = [0; 32];
        getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
        let authorization: Arc<str> = format!("Bearer {}", hex::encode(secret)).into();
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let url = format!("http://{}/mcp", listener.local_addr()?);
        let (service, stop) = (ToolService::default(), CancellationToken::new());
        let config = StreamableHttpServerConfig::default()
            .enforce_origin_validation()
            .with_legacy_session_mode(false)
            .with_cancellation_token(stop.clone());
        let served = service.clone();
        let routes = http_routes(Box::new(move || Box::new(served.clone())), config)
            .layer(from_fn_with_state(authorization.clone(), check_secret));
        tokio::spawn(
            axum::serve(listener, routes).with_graceful_shutdown(stop.clone().cancelled_owned()).into_future(),
        );
        Ok(Self { url, authorization, service, _serving: stop.drop_guard() })
    }

    /// Its entry in `mcpServers`.
    pub fn entry(&self) -> Value {
        let headers = json!([{ "name": "Authorization", "value": *self.authorization }]);
        json!({ "type": "http", "name": SERVER_NAME, "url": self.url, "headers": headers })
    }

    pub fn serves(&self, specs: &[ToolSpec]) -> bool {
        self.service.tools().specs == specs
    }

    /// Serves `specs`. Calls are taken for as long as the receiver lives.
    pub fn open(&self, specs: Vec<ToolSpec>) -> mpsc::Receiver<PendingCall> {
        let (calls, pending) = mpsc::channel(1);
        *self.service.tools() = TurnTools { specs, calls: Some(calls) };
        pending
    }
}

async fn check_secret(State(expected): State<Arc<str>>, request: Request, next: Next) -> Response {
    let given = request.headers().get(header::AUTHORIZATION);
    if given.is_some_and(|given| given.as_bytes().ct_eq(expected.as_bytes()).into()) {
        return next.run(request).await;
    }
    StatusCode::UNAUTHORIZED.into_response()
}

#[derive(Default)]
struct TurnTools {
    specs: Vec<ToolSpec>,
    calls: Option<mpsc::Sender<PendingCall>>,
}

#[derive(Clone, Default)]
struct ToolService(Arc<Mutex<TurnTools>>);

impl ToolService {
    fn tools(&self) -> MutexGuard<'_, TurnTools> {
        self.0.lock()
    }

    async fn ask(&self, name: String, arguments: Value) -> Option<ToolOutput> {
        let calls = self.tools().calls.clone()?;
        let (answer, answered) = oneshot::channel();
        calls.send(PendingCall { name, arguments, answer }).await.ok()?;
        answered.await.ok()
    }
}

#[async_trait]
impl McpService for ToolService {
    fn info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(SERVER_NAME, env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(&self) -> McpResult<Vec<Tool>> {
        let specs = self.tools().specs.clone();
        let tools = specs.into_iter().map(|spec| Tool::new(spec.name, spec.description, object(spec.parameters)));
        Ok(tools.collect())
    }

    async fn call_tool(&self, name: String, arguments: JsonObject) -> McpResult<CallToolResult> {
        let output = self.ask(name, arguments.into()).await.unwrap_or_else(ToolOutput::stopped);
        let content = vec![ContentBlock::text(output.text)];
        Ok(if output.ok { CallToolResult::success(content) } else { CallToolResult::error(content) })
    }
}
