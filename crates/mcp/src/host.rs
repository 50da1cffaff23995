//! Serving MCP, for `skilldock mcp` and for agents' programs.
//!
//! rmcp's server is large and generic. Every service goes through one handler type, and no function here is generic
//! or gives an unboxed future, so that it is compiled once, in this crate.

use std::sync::Arc;

use async_trait::async_trait;
use axum::Router;
use futures::future::BoxFuture;
use futures::stream::BoxStream;
use futures::{FutureExt, StreamExt};
use parking_lot::Mutex;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, GetSkillRequestMethod, GetSkillRequestParams,
    GetSkillResult, JsonObject, ListResourcesRequestMethod, ListResourcesResult, ListSkillsRequestMethod,
    ListSkillsResult, ListToolsResult, PaginatedRequestParams, ReadResourceRequestMethod, ReadResourceRequestParams,
    ReadResourceResponse, ReadResourceResult, ServerConfig, SubscriptionFilter, Tool,
};
use rmcp::service::{NotificationContext, RequestContext, ServerInitializeError, SubscriptionContext};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use skilldock_protocol::limits::MAX_REQUEST_BYTES;
use tokio::io::DuplexStream;
use tokio::task::JoinSet;

/// The answer to an MCP request.
pub type McpResult<T> = Result<T, ErrorData>;

/// What an MCP server gives to one client's session or, where the protocol has none, to one request.
#[async_trait]
pub trait McpService: Send + Sync {
    fn info(&self) -> ServerConfig;

    async fn list_tools(&self) -> McpResult<Vec<Tool>>;

    async fn call_tool(&self, name: String, arguments: JsonObject) -> McpResult<CallToolResult>;

    async fn list_resources(&self, _cursor: Option<String>) -> McpResult<ListResourcesResult> {
        Err(ErrorData::method_not_found::<ListResourcesRequestMethod>())
    }

    async fn read_resource(&self, _uri: String) -> McpResult<ReadResourceResult> {
        Err(ErrorData::method_not_found::<ReadResourceRequestMethod>())
    }

    async fn list_skills(&self, _cursor: Option<String>) -> McpResult<ListSkillsResult> {
        Err(ErrorData::method_not_found::<ListSkillsRequestMethod>())
    }

    async fn get_skill(&self, _uri: String) -> McpResult<GetSkillResult> {
        Err(ErrorData::method_not_found::<GetSkillRequestMethod>())
    }

    /// A stream with an item for each change to the lists of tools and resources, if clients are told of those.
    fn changes(&self) -> Option<BoxStream<'static, ()>> {
        None
    }
}

/// The route `/mcp`, with a new service for each session. The caller adds the access check.
pub fn http_routes(
    new_service: Box<dyn Fn() -> Box<dyn McpService> + Send + Sync>,
    config: StreamableHttpServerConfig,
) -> Router {
    let service = StreamableHttpService::new(
        move || Ok(Handler::new(new_service())),
        Arc::new(LocalSessionManager::default()),
        config.with_max_request_body_bytes(MAX_REQUEST_BYTES),
    );
    Router::new().route_service("/mcp", service)
}

/// Serves one client on standard output, until `input` has closed and every request is answered.
pub fn serve_stdio(service: Box<dyn McpService>, input: DuplexStream) -> BoxFuture<'static, Result<(), String>> {
    let serving = async move {
        match Handler::new(service).serve((input, tokio::io::stdout())).await {
            Ok(running) => running.waiting().await.map(drop).map_err(|error| error.to_string()),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(format!("the client's handshake failed: {error}")),
        }
    };
    serving.boxed()
}

struct Handler {
    service: Box<dyn McpService>,
    /// Dropping it ends the task that notifies the session.
    notifier: Mutex<JoinSet<()>>,
}

impl Handler {
    fn new(service: Box<dyn McpService>) -> Self {
        Self { service, notifier: Mutex::default() }
    }
}

type Context = RequestContext<RoleServer>;
type Page = Option<PaginatedRequestParams>;

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        self.service.info()
    }

    async fn list_tools(&self, _: Page, _: Context) -> McpResult<ListToolsResult> {
        self.service.list_tools().await.map(ListToolsResult::with_all_items)
    }

    async fn call_tool(&self, request: CallToolRequestParams, _: Context) -> McpResult<CallToolResponse> {
        self.service.call_tool(request.name.into_owned(), request.arguments.unwrap_or_default()).await.map(Into::into)
    }

    async fn list_resources(&self, page: Page, _: Context) -> McpResult<ListResourcesResult> {
        self.service.list_resources(page.and_then(|page| page.cursor)).await
    }

    async fn read_resource(&self, request: ReadResourceRequestParams, _: Context) -> McpResult<ReadResourceResponse> {
        self.service.read_resource(request.uri).await.map(Into::into)
    }

    async fn list_skills(&self, page: Page, _: Context) -> McpResult<ListSkillsResult> {
        self.service.list_skills(page.and_then(|page| page.cursor)).await
    }

    async fn get_skill(&self, request: GetSkillRequestParams, _: Context) -> McpResult<GetSkillResult> {
        self.service.get_skill(request.uri).await
    }

    /// Before protocol 2026-07-28, a session is told of changes without asking.
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let Some(mut changes) = self.service.changes() else { return };
        self.notifier.lock().spawn(async move {
            while changes.next().await.is_some() {
                context.peer.notify_tool_list_changed().await.ok();
                context.peer.notify_resource_list_changed().await.ok();
            }
        });
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        self.service
            .changes()
            .map(|_| SubscriptionFilter::builder().tools_list_changed().resources_list_changed().build())
    }

    async fn listen(&self, context: SubscriptionContext) -> McpResult<()> {
        let Some(mut changes) = self.service.changes() else { return Ok(()) };
        let notify = async {
            while changes.next().await.is_some() {
                // The sink refuses whichever of the two the client did not ask for.
                context.sink().notify_tool_list_changed().await.ok();
                context.sink().notify_resource_list_changed().await.ok();
            }
        };
        tokio::select! { () = notify => {}, () = context.cancelled() => {} }
        Ok(())
    }
}
