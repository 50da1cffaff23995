//! What `serve` and an `exec` that runs by itself both start.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use skilldock_agent_registry::AgentRegistry;
use skilldock_api::{Access, Credentials};
use skilldock_config::{LoadedConfig, Paths};
use skilldock_service::Services;
use tokio::net::TcpListener;

use crate::DataFolder;
use crate::holder::Endpoint;

/// The back end, with the access checks for one listener.
pub struct Instance {
    pub services: Arc<Services>,
    pub access: Arc<Access>,
    bound: SocketAddr,
}

impl Instance {
    /// Starts the back end. `host` is what was asked for, and `bound` the listener's address.
    pub async fn start(
        paths: Paths,
        loaded: LoadedConfig,
        data: &DataFolder,
        host: &str,
        bound: SocketAddr,
    ) -> Result<Self> {
        let agent_registry = AgentRegistry::open(paths, loaded, Some(bound.port())).await;
        let services = Services::start(agent_registry.clone(), &data.database()?).await?;
        let public_url = Box::new(move || agent_registry.public_url());
        let access = Arc::new(Access::new(Credentials::new(data.token()?), host, bound, public_url));
        services.sessions.take_callbacks_at(access.origin());
        Ok(Self { services, access, bound })
    }

    /// Where another process on this machine reaches the instance.
    pub fn endpoint(&self) -> Endpoint {
        let mut address = self.bound;
        if address.ip().is_unspecified() {
            address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
        }
        Endpoint {
            address,
            token: self.access.credentials().run_token().to_owned(),
            config_file: self.services.agents.paths().config_file.to_string_lossy().into_owned(),
        }
    }

    /// Serves `routes` behind the access checks.
    pub async fn serve(&self, listener: TcpListener, routes: Router) -> std::io::Result<()> {
        skilldock_api::guard(routes, self.access.clone()).serve(listener).await
    }
}
