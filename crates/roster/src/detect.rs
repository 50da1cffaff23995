//! Agents made from what the machine has, for when the config names none.

use std::time::Duration;

use futures::future::join_all;
use skilldock_agent::{Api, Connection, is_ollama, list_models};
use skilldock_config::{AgentConfig, ChatConfig};
use skilldock_protocol::Provider;
use tokio::net::TcpStream;
use url::Url;

use crate::builtin;
use crate::keys::variable;

const PROBE_VARIABLE: &str = "SKILLDOCK_PROBE_URLS";
/// Ollama, llama-server and LM Studio.
const USUAL_PROBES: &str = "http://127.0.0.1:11434,http://127.0.0.1:8080,http://127.0.0.1:1234";
/// A local server answers at once; whatever else has the port must not hold up the start.
const PROBE_PATIENCE: Duration = Duration::from_secs(3);

struct Vendor {
    name: &'static str,
    provider: Provider,
    key_variables: &'static [&'static str],
    address: Address,
}

enum Address {
    /// The provider's own, unless this variable moves it.
    Usual(&'static str),
    Fixed(&'static str),
}

const fn compatible(name: &'static str, key_variables: &'static [&'static str], address: &'static str) -> Vendor {
    Vendor { name, provider: Provider::OpenaiCompatible, key_variables, address: Address::Fixed(address) }
}

const VENDORS: [Vendor; 8] = [
    Vendor {
        name: "Anthropic",
        provider: Provider::Anthropic,
        key_variables: &["ANTHROPIC_API_KEY"],
        address: Address::Usual("ANTHROPIC_BASE_URL"),
    },
    Vendor {
        name: "OpenAI",
        provider: Provider::Openai,
        key_variables: &["OPENAI_API_KEY"],
        address: Address::Usual("OPENAI_BASE_URL"),
    },
    Vendor {
        name: "Gemini",
        provider: Provider::Gemini,
        key_variables: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
        address: Address::Usual("GOOGLE_GEMINI_BASE_URL"),
    },
    compatible("OpenRouter", &["OPENROUTER_API_KEY"], "https://openrouter.ai/api/v1"),
    compatible("DeepSeek", &["DEEPSEEK_API_KEY"], "https://api.deepseek.com/v1"),
    compatible("Mistral", &["MISTRAL_API_KEY"], "https://api.mistral.ai/v1"),
    compatible("Groq", &["GROQ_API_KEY"], "https://api.groq.com/openai/v1"),
    compatible("xAI", &["XAI_API_KEY"], "https://api.x.ai/v1"),
];

pub(crate) fn vendor_key_variables() -> impl Iterator<Item = &'static str> {
    VENDORS.into_iter().flat_map(|vendor| vendor.key_variables).copied()
}

/// Services with a key, then local servers that have a model, then agents' programs, then the built-in model.
pub(crate) async fn detect(own_port: Option<u16>) -> Vec<AgentConfig> {
    let listed = std::env::var(PROBE_VARIABLE).unwrap_or_else(|_| USUAL_PROBES.to_owned());
    let probes = listed.split([',', ' ', '\n']).filter(|address| !address.is_empty()).map(|address| async move {
        tokio::time::timeout(PROBE_PATIENCE, probe(address, own_port)).await.ok().flatten()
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

fn with_key(vendor: &Vendor) -> Option<(String, ChatConfig)> {
    let key_variable = vendor.key_variables.iter().find(|name| variable(name).is_some())?;
    let base_url = match vendor.address {
        Address::Usual(name) => variable(name),
        Address::Fixed(address) => Some(address.to_owned()),
    };
    let api_key_env = Some((*key_variable).to_owned());
    Some((
        vendor.name.to_owned(),
        ChatConfig { provider: vendor.provider, base_url, api_key_env, ..ChatConfig::default() },
    ))
}

async fn probe(address: &str, own_port: Option<u16>) -> Option<(String, ChatConfig)> {
    let Some(url) = Url::parse(address).ok().filter(Url::has_host) else {
        tracing::warn!("{PROBE_VARIABLE}: `{address}` is not an address such as http://127.0.0.1:8080");
        return None;
    };
    let (host, port) = (url.host_str()?, url.port_or_known_default().filter(|port| Some(*port) != own_port)?);
    // Most ports are closed, and this finds that out without starting an HTTP client.
    TcpStream::connect(format!("{host}:{port}")).await.ok()?;
    let mut connection = Connection {
        provider: Api::OpenaiCompatible,
        base_url: Some(address.to_owned()),
        api_key: None,
        stall_timeout: PROBE_PATIENCE,
        context_tokens: None,
        max_output_tokens: None,
    };
    let (provider, name) = match (is_ollama(&connection).await, port) {
        (true, _) => (Provider::Ollama, "Ollama".to_owned()),
        (false, 1234) => (Provider::OpenaiCompatible, "LM Studio".to_owned()),
        (false, _) => (Provider::OpenaiCompatible, format!("Local server {port}")),
    };
    connection.provider = Api::of(provider)?;
    let has_models = !list_models(&connection).await.ok()?.is_empty();
    has_models.then(|| (name, ChatConfig { provider, base_url: connection.base_url, ..ChatConfig::default() }))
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
