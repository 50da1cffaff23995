//! The client's transports as one type, so that rmcp's large generic client is compiled once.

use futures::{FutureExt, TryFutureExt};
use rmcp::service::{RoleClient, RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::auth::AuthClient;
use rmcp::transport::streamable_http_client::StreamableHttpError;
use rmcp::transport::{StreamableHttpClientTransport, Transport};
use tokio::process::{ChildStdin, ChildStdout};

pub(super) type TransportError = StreamableHttpError<reqwest::Error>;

pub(super) enum ClientTransport {
    Pipes(Box<AsyncRwTransport<RoleClient, ChildStdout, ChildStdin>>),
    Http(Box<StreamableHttpClientTransport<reqwest::Client>>),
    SignedIn(Box<StreamableHttpClientTransport<AuthClient<reqwest::Client>>>),
}

impl Transport<RoleClient> for ClientTransport {
    type Error = TransportError;

    fn send(
        &mut self,
        message: TxJsonRpcMessage<RoleClient>,
    ) -> impl Future<Output = Result<(), TransportError>> + Send + 'static {
        match self {
            Self::Pipes(pipes) => pipes.send(message).map_err(TransportError::Io).boxed(),
            Self::Http(http) => http.send(message).boxed(),
            Self::SignedIn(http) => http.send(message).boxed(),
        }
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleClient>> {
        match self {
            Self::Pipes(pipes) => pipes.receive().await,
            Self::Http(http) => http.receive().await,
            Self::SignedIn(http) => http.receive().await,
        }
    }

    async fn close(&mut self) -> Result<(), TransportError> {
        match self {
            Self::Pipes(pipes) => pipes.close().await.map_err(TransportError::Io),
            Self::Http(http) => http.close().await,
            Self::SignedIn(http) => http.close().await,
        }
    }
}
