//! Agents made from what the machine has, for when the config names none.

use std::time::Duration;

use futures::future::join_all;
use skilldock_agent::{Connection, is_ollama, list_models};
use skilldock_config::{AgentConfig, ChatConfig};
use skilldock_protocol::{Provider, VENDORS, Vendor};
use tokio::net::TcpStream;
use url::Url;

use crate::builtin;
use crate::keys::variable;

const PROBE_VARIABLE: &str = "SKILLDOCK_PROBE_URLS";
/// A local server answers at once; whatever else has the port must not hold up the start.
const PROBE_TIMEOUT: Duration = Duration::from_secs(3);

/// Services with a key, then local servers that have a model, then agents' programs, then the built-in model.
pub(crate) async fn detect(own_port: Option<u16>) -> Vec<AgentConfig> {
    let listed = std::env::var(PROBE_VARIABLE).unwrap_or_else(|_| usual_probes());
    let probes = listed.split([',', ' ', '\n']).filter(|address| !address.is_empty()).map(|address| async move {
        tokio::time::timeout(PROBE_TIMEOUT, probe(address, own_port)).await.ok().flatten()
    });
    let local = join_all(probes).await.into_iter().flatten();
    let builtin = ("Built-in".to_owned(), ChatConfig { provider: Provider::Builtin, ..ChatConfig::default() });

    let mut agents = Vec::new();
    let found = VENDORS.iter().filter_map(with_key).chain(local).chain(crate::program::installed());
    for (name, chat) in found.chain(builtin::IS_BUILT.then_some(builtin)) {
        let agent_id = unused_id(if chat.provider == Provider::Builtin { "builtin" } else { &name }, &agents);
        agents.push(AgentConfig { agent_id, display_name: Some(name), chat: Some(chat), ..AgentConfig::default() });
    }
    agents
}

fn usual_probes() -> String {
    let local = VENDORS.iter().filter(|vendor| vendor.is_local());
    local.map(|vendor| vendor.address.trim_end_matches("/v1")).collect::<Vec<_>>().join(",")
}

fn with_key(vendor: &Vendor) -> Option<(String, ChatConfig)> {
    let api_key_env = vendor.key_variables.iter().find(|name| variable(name).is_some()).map(|&name| name.to_owned());
    if api_key_env.is_none() {
        vendor.token_variable.and_then(variable)?;
    }
    let base_url = match vendor.provider {
        Provider::OpenaiCompatible => Some(vendor.address.to_owned()),
        _ => vendor.address_variable.and_then(variable),
    };
    let chat = ChatConfig { provider: vendor.provider, base_url, api_key_env, ..ChatConfig::default() };
    Some((vendor.name.to_owned(), chat))
}

async fn probe(address: &str, own_port: Option<u16>) -> Option<(String, ChatConfig)> {
    let Some(url) = Url::parse(address).ok().filter(Url::has_host) else {
        tracing::warn!("{PROBE_VARIABLE}: `{address}` is not an address such as http://127.0.0.1:8080");
        return None;
    };
    let (host, port) = (url.host_str()?, url.port_or_known_default().filter(|port| Some(*port) != own_port)?);
    // Most ports are closed, and this finds that out without starting an HTTP client.
    TcpStream::connect(format!("{host}:{port}")).await.ok()?;
    let base_url = Some(address.to_owned());
    let connection = |provider| Connection::new(provider, base_url.clone(), PROBE_TIMEOUT);
    let provider =
        if is_ollama(&connection(Provider::Ollama)).await { Provider::Ollama } else { Provider::OpenaiCompatible };
    // Many programs take port 8080, so that one does not tell which server it is.
    let vendor = Vendor::of(provider, Some(address)).filter(|vendor| vendor.id != "llama-server");
    let name = vendor.map_or_else(|| format!("Local server {port}"), |vendor| vendor.name.to_owned());
    let has_models = !list_models(&connection(provider)).await.ok()?.is_empty();
    has_models.then(|| (name, ChatConfig { provider, base_url, ..ChatConfig::default() }))
}

/// An id made from `name` that none of `agents` has.
pub(crate) fn unused_id(name: &str, agents: &[AgentConfig]) -> String {
    let lower = name.to_lowercase();
    let words: Vec<&str> =
        lower.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|w| !w.is_empty()).collect();
    let stem = if words.is_empty() { "agent".to_owned() } else { words.join("-") };
    let mut candidates = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}-{number}")));
    candidates.find(|id| agents.iter().all(|agent| agent.agent_id != *id)).unwrap_or_default()
}
