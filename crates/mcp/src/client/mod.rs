//! The MCP servers of the config, as a source of tools.

mod connection;
mod failure;
mod launch;
mod names;
mod oauth;
mod prompts;
mod schema;
mod server;
mod status;
mod tools;
mod transport;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use futures::future::join_all;
use parking_lot::Mutex;
use skilldock_agent::ToolPolicy;
use skilldock_config::McpServerConfig;

use self::connection::Connection;
use self::launch::Launch;
use self::oauth::SignIn;
use self::server::Server;
pub use self::tools::{McpTool, McpTools};

/// The config's entries, by name.
type Configs = BTreeMap<String, McpServerConfig>;

/// The servers that turns have needed so far. All chats share them.
#[derive(Default)]
pub struct McpServers {
    running: Mutex<Running>,
    tokens_dir: PathBuf,
    /// Those that have begun, by their `state`.
    sign_ins: Mutex<HashMap<String, SignIn>>,
}

#[derive(Default)]
struct Running {
    /// Dropping a server stops it.
    servers: HashMap<String, Server>,
    is_shut_down: bool,
}

impl McpServers {
    /// `tokens_dir` keeps what signing in to a server gives.
    pub fn new(tokens_dir: PathBuf) -> Self {
        Self { tokens_dir, ..Self::default() }
    }

    /// The tools that `policy` allows of the servers that are not `off`, and a notice for each that could give none.
    pub async fn tools(
        &self,
        configs: &Configs,
        off: &[String],
        policy: &ToolPolicy,
        secret_variables: &[String],
    ) -> (McpTools, Vec<String>) {
        let is_needed = |name: &String| !off.contains(name) && names::may_offer_tools(policy, name);
        let (mut tools, mut notices) = (McpTools::default(), Vec::new());
        for (name, outcome) in self.connect(configs, &is_needed, secret_variables).await {
            match outcome {
                Ok(connection) => tools.add(&name, &connection.tools().await, &connection, policy),
                Err(reason) => {
                    notices.push(format!("This turn ran without the MCP server `{name}`: {}", sentence(&reason)))
                }
            }
        }
        (tools, notices)
    }

    /// Starts the servers that are needed and not running, and waits a while for them.
    async fn connect(
        &self,
        configs: &Configs,
        is_needed: &(dyn Fn(&String) -> bool + Sync),
        secret_variables: &[String],
    ) -> Vec<(String, Result<Arc<Connection>, String>)> {
        let (mut needed, mut waits) = (Vec::new(), Vec::new());
        {
            let Running { servers, is_shut_down } = &mut *self.running.lock();
            servers.retain(|name, server| configs.get(name) == Some(&server.config));
            for (name, config) in
                configs.iter().filter(|(name, config)| !*is_shut_down && !config.disabled && is_needed(name))
            {
                let launch = || Launch::new(config, secret_variables, &self.tokens_dir);
                let server = match servers.remove(name) {
                    Some(server) => server.revived(launch),
                    None => Server::start(config.clone(), launch()),
                };
                needed.push(name.clone());
                waits.push(server.connection());
                servers.insert(name.clone(), server);
            }
        }
        needed.into_iter().zip(join_all(waits).await).collect()
    }

    /// Stops every server, and starts no more.
    pub async fn shut_down(&self) {
        let running =
            std::mem::replace(&mut *self.running.lock(), Running { is_shut_down: true, ..Running::default() });
        join_all(running.servers.into_values().map(Server::stop)).await;
    }
}

fn sentence(reason: &str) -> String {
    format!("{}.", reason.trim_end_matches('.'))
}
