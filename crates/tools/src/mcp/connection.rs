//! A conversation with one server.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use rmcp::model::{
    CallToolRequestParams, CallToolResult, ClientCapabilities, ClientConfig, Implementation, JsonObject,
    ProtocolVersion, Tool,
};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, ClientServiceExt, NotificationContext, RoleClient, RunningService,
};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ClientHandler, Peer, ServiceError};
use skilldock_base::process::Process;
use tokio::time::timeout;

use super::failure::{Secrets, explain_request, explain_start};
use super::launch::Launch;
use super::transport::ClientTransport;

const CALL_LIMIT: Duration = Duration::from_secs(300);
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
        self.tools.lock().clone()
    }

    async fn list_again(self: Arc<Self>) {
        match timeout(RELIST_LIMIT, self.peer.list_all_tools()).await {
            Ok(Ok(tools)) => *self.tools.lock() = tools.into(),
            _ => self.client.tools_changed.store(true, Ordering::Relaxed),
        }
    }

    /// Dropping the future tells the server that the call is cancelled.
    pub async fn call(&self, tool: &str, arguments: JsonObject) -> Result<CallToolResult, String> {
        let request = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        let too_slow = |_| format!("it did not answer within {} seconds", CALL_LIMIT.as_secs());
        timeout(CALL_LIMIT, self.peer.call_tool(request)).await.map_err(too_slow)?.map_err(|error| {
            if matches!(error, ServiceError::TransportSend(_) | ServiceError::TransportClosed) {
                self.send_failed.store(true, Ordering::Relaxed);
            }
            self.secrets.brief(&explain_request(&error))
        })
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
        Launch::Address(address) => ClientTransport::Http(Box::new(address.transport()?)),
    };
    Ok(Client::default().serve_with_lifecycle(transport, mode).await)
}
