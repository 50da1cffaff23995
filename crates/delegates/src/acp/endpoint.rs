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
use skilldock_tools::mcp_host::{McpResult, McpService, http_routes};
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::{CancellationToken, DropGuard};

/// Not `skilldock`, under which a person may have given the agent `skilldock mcp`.
pub(super) const SERVER_NAME: &str = "skilldock-chat";

/// A call that waits for the turn to run it.
pub(super) struct Asked {
    pub name: String,
    pub arguments: Value,
    pub answer: oneshot::Sender<ToolOutput>,
}

pub(super) struct Endpoint {
    url: String,
    authorization: Arc<str>,
    desk: Desk,
    _serving: DropGuard,
}

impl Endpoint {
    pub async fn start() -> io::Result<Self> {
        let mut secret = [0; 32];
        getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
        let authorization: Arc<str> = format!("Bearer {}", hex::encode(secret)).into();
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let url = format!("http://{}/mcp", listener.local_addr()?);
        let (desk, stop) = (Desk::default(), CancellationToken::new());
        let config = StreamableHttpServerConfig::default()
            .enforce_origin_validation()
            .with_legacy_session_mode(false)
            .with_cancellation_token(stop.clone());
        let served = desk.clone();
        let routes = http_routes(Box::new(move || Box::new(served.clone())), config)
            .layer(from_fn_with_state(authorization.clone(), admit));
        tokio::spawn(
            axum::serve(listener, routes).with_graceful_shutdown(stop.clone().cancelled_owned()).into_future(),
        );
        Ok(Self { url, authorization, desk, _serving: stop.drop_guard() })
    }

    /// Its entry in `mcpServers`.
    pub fn entry(&self) -> Value {
        let headers = json!([{ "name": "Authorization", "value": *self.authorization }]);
        json!({ "type": "http", "name": SERVER_NAME, "url": self.url, "headers": headers })
    }

    pub fn offers(&self, specs: &[ToolSpec]) -> bool {
        self.desk.offer().specs == specs
    }

    /// Offers `specs`. Calls are taken for as long as the receiver lives.
    pub fn open(&self, specs: Vec<ToolSpec>) -> mpsc::Receiver<Asked> {
        let (calls, asked) = mpsc::channel(1);
        *self.desk.offer() = Offer { specs, calls: Some(calls) };
        asked
    }
}

async fn admit(State(expected): State<Arc<str>>, request: Request, next: Next) -> Response {
    let given = request.headers().get(header::AUTHORIZATION);
    if given.is_some_and(|given| given.as_bytes().ct_eq(expected.as_bytes()).into()) {
        return next.run(request).await;
    }
    StatusCode::UNAUTHORIZED.into_response()
}

#[derive(Default)]
struct Offer {
    specs: Vec<ToolSpec>,
    calls: Option<mpsc::Sender<Asked>>,
}

#[derive(Clone, Default)]
struct Desk(Arc<Mutex<Offer>>);

impl Desk {
    fn offer(&self) -> MutexGuard<'_, Offer> {
        self.0.lock()
    }

    async fn ask(&self, name: String, arguments: Value) -> Option<ToolOutput> {
        let calls = self.offer().calls.clone()?;
        let (answer, answered) = oneshot::channel();
        calls.send(Asked { name, arguments, answer }).await.ok()?;
        answered.await.ok()
    }
}

#[async_trait]
impl McpService for Desk {
    fn info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(SERVER_NAME, env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(&self) -> McpResult<Vec<Tool>> {
        let specs = self.offer().specs.clone();
        let tools = specs.into_iter().map(|spec| Tool::new(spec.name, spec.description, object(spec.parameters)));
        Ok(tools.collect())
    }

    async fn call_tool(&self, name: String, arguments: JsonObject) -> McpResult<CallToolResult> {
        let output = self.ask(name, arguments.into()).await.unwrap_or_else(ToolOutput::stopped);
        let content = vec![ContentBlock::text(output.text)];
        Ok(if output.ok { CallToolResult::success(content) } else { CallToolResult::error(content) })
    }
}
