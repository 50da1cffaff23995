//! How the servers are doing, for Settings.

use skilldock_agent::ToolPolicy;
use skilldock_protocol::{McpServerInfo, McpState};

use super::failure::{CLOSED, NO_ACCESS};
use super::server::{Server, State};
use super::{Configs, McpServers, McpTools, sentence};

const BYTES_A_TOKEN: usize = 4;

impl McpServers {
    /// It starts none, and stops those whose entries have changed.
    pub fn describe(&self, configs: &Configs) -> Vec<McpServerInfo> {
        let servers = &mut self.running.lock().servers;
        servers.retain(|name, server| configs.get(name) == Some(&server.config));
        let mut described = Vec::new();
        for (name, config) in configs {
            let is_signed_in = self.tokens_of(config).is_some_and(|tokens| tokens.exists());
            let mut info =
                McpServerInfo { name: name.clone(), target: config.shown(), is_signed_in, ..McpServerInfo::default() };
            (info.state, info.error) = match servers.get(name).map(Server::state) {
                None => (if config.disabled { McpState::Off } else { McpState::Idle }, None),
                Some(State::Starting) => (McpState::Starting, None),
                Some(State::Failed { reason, .. }) => (McpState::Failed, Some(reason)),
                Some(State::Ready(connection)) => {
                    let mut tools = McpTools::default();
                    tools.add(name, &connection.known_tools(), &connection, &ToolPolicy::default());
                    let specs = tools.specs();
                    let sizes =
                        specs.iter().map(|it| it.name.len() + it.description.len() + it.parameters.to_string().len());
                    info.tokens =
                        (sizes.chain(tools.instructions.iter().map(String::len)).sum::<usize>() / BYTES_A_TOKEN) as u32;
                    info.tools = tools.tools.values().map(|offered| offered.tool.name.to_string()).collect();
                    let error = connection.last_error.lock().clone();
                    match connection.is_lost() {
                        true => (McpState::Failed, error.or(Some(CLOSED.to_owned()))),
                        false => (McpState::Ready, error),
                    }
                }
            };
            if info.error.as_deref() == Some(NO_ACCESS)
                && !config.headers.keys().any(|it| it.eq_ignore_ascii_case("authorization"))
            {
                (info.state, info.error) = (McpState::NeedsSignIn, None);
            }
            described.push(McpServerInfo { error: info.error.as_deref().map(sentence), ..info });
        }
        described
    }

    /// Asks a running server for its tools, or else starts it. [`Self::describe`] has the outcome.
    pub async fn test(&self, configs: &Configs, name: &str, secret_variables: &[String]) {
        let state = self.running.lock().servers.get(name).map(Server::state);
        let is_kept = match state {
            Some(State::Ready(connection)) => connection.list_again().await,
            state => matches!(state, Some(State::Starting)),
        };
        if !is_kept {
            self.running.lock().servers.remove(name);
        }
        self.connect(configs, &|other| other == name, secret_variables).await;
    }
}
