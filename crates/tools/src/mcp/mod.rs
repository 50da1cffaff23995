//! The MCP servers of the config, as a source of tools.

mod connection;
mod failure;
mod launch;
mod names;
mod schema;
mod server;
mod tools;
mod transport;

use std::collections::{BTreeMap, HashMap};

use futures::future::join_all;
use parking_lot::Mutex;
use skilldock_config::McpServerConfig;

use self::server::Server;
pub use self::tools::McpTools;
use crate::ToolPolicy;

/// The servers that turns have needed so far. All chats share them.
#[derive(Default)]
pub struct McpServers(Mutex<Running>);

#[derive(Default)]
struct Running {
    /// Dropping a server stops it.
    servers: HashMap<String, Server>,
    is_shut_down: bool,
}

impl McpServers {
    /// The tools that `policy` allows, and a notice for each server that could give none.
    pub async fn tools(
        &self,
        configs: &BTreeMap<String, McpServerConfig>,
        policy: &ToolPolicy,
        secret_variables: &[String],
    ) -> (McpTools, Vec<String>) {
        let (mut needed, mut waits) = (Vec::new(), Vec::new());
        {
            let Running { servers, is_shut_down } = &mut *self.0.lock();
            servers.retain(|name, server| configs.get(name) == Some(&server.config));
            for (name, config) in configs {
                if *is_shut_down || config.disabled || !names::may_offer_tools(policy, name) {
                    continue;
                }
                let server = match servers.remove(name) {
                    Some(server) => server.revived(secret_variables),
                    None => Server::start(config.clone(), secret_variables),
                };
                needed.push(name);
                waits.push(server.status().tools());
                servers.insert(name.clone(), server);
            }
        }
        let (mut tools, mut notices) = (McpTools::default(), Vec::new());
        for (name, outcome) in needed.into_iter().zip(join_all(waits).await) {
            match outcome {
                Ok((listed, connection)) => tools.add(name, &listed, &connection, policy),
                Err(reason) => {
                    notices.push(format!("This turn ran without the MCP server `{name}`: {}", sentence(&reason)));
                }
            }
        }
        (tools, notices)
    }

    /// Stops every server, and starts no more.
    pub async fn shut_down(&self) {
        let running = std::mem::replace(&mut *self.0.lock(), Running { is_shut_down: true, ..Running::default() });
        join_all(running.servers.into_values().map(Server::stop)).await;
    }
}

fn sentence(reason: &str) -> String {
    format!("{}.", reason.trim_end_matches('.'))
}
