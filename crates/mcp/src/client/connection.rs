//! A conversation with one server.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use rmcp::model::{
    CallToolRequestParams, CallToolResult, ClientCapabilities, ClientConfig, GetPromptRequestParams, GetPromptResult,
    Implementation, JsonObject, Prompt, ProtocolVersion, Tool,
};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, ClientServiceExt, NotificationContext, RoleClient, RunningService,
};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ClientHandler, Peer, ServiceError};
use skilldock_base::process::Process;
use skilldock_config::McpServerConfig;
use tokio::time::timeout;

use super::failure::{Secrets, explain_request, explain_start};
use super::launch::Launch;
use super::transport::ClientTransport;

const DEFAULT_CALL_SECONDS: u32 = 300;
const MAX_INSTRUCTION_BYTES: usize = 4096;
const RELIST_LIMIT: Duration = Duration::from_secs(3);

pub(super) type Service = RunningService<RoleClient, Client>;

/// What we are to the server: a client that offers nothing, and notes when the tools change.
#[derive(Clone, Default)]
pub(super) struct Client {
    tools_changed: Arc<AtomicBool>,
}

impl ClientHandler for Client {
    fn get_info(&self) -> ClientConfig {
        ClientConfig::new(ClientCapabilities::default(), Implementation::new("skilldock", env!("CARGO_PKG_VERSION")))
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.tools_changed.store(true, Ordering::Relaxed);
    }
}

pub(super) struct Connection {
    pub secrets: Secrets,
    pub config: McpServerConfig,
    /// Why the last request failed, if it did.
    pub last_error: Mutex<Option<String>>,
    peer: Peer<RoleClient>,
    client: Client,
    tools: Mutex<Arc<[Tool]>>,
    /// Over HTTP, only a request shows that the server has gone.
    send_failed: AtomicBool,
}

impl Connection {
    /// A command's process is left in `process`, also on failure.
    pub async fn open(
        launch: &Launch,
        config: McpServerConfig,
        secrets: &Secrets,
        process: &mut Option<Process>,
    ) -> Result<(Self, Service), String> {
        // The older handshake comes first: some servers exit on any other opening, while newer ones only refuse it.
        let mut greeted = greet(launch, ClientLifecycleMode::Initialize, process).await?;
        if matches!(greeted, Err(ClientInitializeError::JsonRpcError(_))) {
            let discover = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::LATEST] };
            greeted = greet(launch, discover, process).await?.or(greeted);
        }
        let service = greeted.map_err(|error| explain_start(&error))?;
        let tools = if service.peer_info().is_some_and(|info| info.capabilities.tools.is_none()) {
            Vec::new()
        } else {
            service.list_all_tools().await.map_err(|error| explain_request(&error))?
        };
        let connection = Self {
            secrets: secrets.clone(),
            config,
            last_error: Mutex::default(),
            peer: service.peer().clone(),
            client: service.service().clone(),
            tools: Mutex::new(tools.into()),
            send_failed: AtomicBool::new(false),
        };
        Ok((connection, service))
    }

    pub fn is_lost(&self) -> bool {
        self.peer.is_transport_closed() || self.send_failed.load(Ordering::Relaxed)
    }

    /// Asks the server only when it has announced a change.
    pub async fn tools(self: &Arc<Self>) -> Arc<[Tool]> {
        if self.client.tools_changed.swap(false, Ordering::Relaxed) {
            // In a task, so that a stopped turn does not lose the change.
            let _ = tokio::spawn(self.clone().list_again()).await;
        }
        self.known_tools()
    }

    pub fn known_tools(&self) -> Arc<[Tool]> {
        self.tools.lock().clone()
    }

    /// Whether the server answered.
    pub async fn list_again(self: Arc<Self>) -> bool {
        let listed = timeout(RELIST_LIMIT, self.peer.list_all_tools()).await.ok().and_then(Result::ok);
        self.client.tools_changed.fetch_or(listed.is_none(), Ordering::Relaxed);
        listed.map(|tools| (*self.tools.lock(), *self.last_error.lock()) = (tools.into(), None)).is_some()
    }

    /// What the server says about using its tools.
    pub fn instructions(&self) -> Option<String> {
        let text = self.peer.peer_info()?.instructions.clone().filter(|text| !text.trim().is_empty())?;
        Some(text[..text.floor_char_boundary(MAX_INSTRUCTION_BYTES)].trim().to_owned())
    }

    /// None if it has none, or does not say soon.
    pub async fn prompts(&self) -> Vec<Prompt> {
        if self.peer.peer_info().is_some_and(|info| info.capabilities.prompts.is_none()) {
            return Vec::new();
        }
        timeout(RELIST_LIMIT, self.peer.list_all_prompts()).await.ok().and_then(Result::ok).unwrap_or_default()
    }

    pub async fn prompt(&self, name: &str, arguments: JsonObject) -> Result<GetPromptResult, String> {
        self.answer(self.peer.get_prompt(GetPromptRequestParams::new(name).with_arguments(arguments))).await
    }

    /// Dropping the future tells the server that the call is cancelled.
    pub async fn call(&self, tool: &str, arguments: JsonObject) -> Result<CallToolResult, String> {
        let request = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        self.answer(self.peer.call_tool(request)).await
    }

    async fn answer<T>(&self, request: impl Future<Output = Result<T, ServiceError>>) -> Result<T, String> {
        let seconds = self.config.timeout_seconds.map_or(DEFAULT_CALL_SECONDS, Into::into);
        let answer = match timeout(Duration::from_secs(seconds.into()), request).await {
            Err(_) => Err(format!("it did not answer within {seconds} seconds")),
            Ok(answer) => answer.map_err(|error| {
                if matches!(error, ServiceError::TransportSend(_) | ServiceError::TransportClosed) {
                    self.send_failed.store(true, Ordering::Relaxed);
                }
                self.secrets.brief(&explain_request(&error))
            }),
        };
        *self.last_error.lock() = answer.as_ref().err().cloned();
        answer
    }
}

/// The outer error is for a server that could not even be tried.
async fn greet(
    launch: &Launch,
    mode: ClientLifecycleMode,
    process: &mut Option<Process>,
) -> Result<Result<Service, ClientInitializeError>, String> {
    let transport = match launch {
        Launch::Program(program) => {
            let (started, (output, input)) = Process::start(program)?;
            *process = Some(started);
            ClientTransport::Pipes(Box::new(AsyncRwTransport::new(output, input)))
        }
        Launch::Address(address) => address.transport().await?,
    };
    Ok(Client::default().serve_with_lifecycle(transport, mode).await)
}
