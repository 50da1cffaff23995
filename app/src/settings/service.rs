//! The services that the form offers by name.

use skilldock_protocol::{AgentSettings, ConnectionSettings, Provider};

#[derive(Clone, Copy, PartialEq)]
pub struct Service {
    pub name: &'static str,
    pub provider: Provider,
    /// Where it usually answers.
    pub address: &'static str,
    /// The variable that the server reads when neither an address nor a key is given.
    pub usual_variable: &'static str,
    /// For a program: its usual command line, and how to get it ready.
    pub command: &'static str,
    pub advice: &'static str,
}

const fn vendor(name: &'static str, provider: Provider, address: &'static str, variable: &'static str) -> Service {
    Service { name, provider, address, usual_variable: variable, command: "", advice: "" }
}

const fn server(name: &'static str, provider: Provider, address: &'static str) -> Service {
    vendor(name, provider, address, "")
}

const fn program(name: &'static str, provider: Provider, command: &'static str, advice: &'static str) -> Service {
    Service { command, advice, ..server(name, provider, "") }
}

pub const OTHER: Service = server("Other OpenAI-compatible", Provider::OpenaiCompatible, "");
pub const OTHER_ACP: Service = program(
    "Other ACP agent",
    Provider::Acp,
    "",
    "A program that speaks the Agent Client Protocol, and its arguments.",
);

pub const SERVICES: [Service; 14] = [
    vendor("Anthropic", Provider::Anthropic, "https://api.anthropic.com", "ANTHROPIC_API_KEY"),
    vendor("OpenAI", Provider::Openai, "https://api.openai.com", "OPENAI_API_KEY"),
    vendor("Gemini", Provider::Gemini, "https://generativelanguage.googleapis.com", "GEMINI_API_KEY"),
    server("Ollama", Provider::Ollama, "http://127.0.0.1:11434"),
    server("OpenRouter", Provider::OpenaiCompatible, "https://openrouter.ai/api/v1"),
    server("LM Studio", Provider::OpenaiCompatible, "http://127.0.0.1:1234/v1"),
    server("llama-server", Provider::OpenaiCompatible, "http://127.0.0.1:8080/v1"),
    OTHER,
    program("Codex", Provider::Codex, "codex", "It uses your own Codex settings. Sign in first with: codex login"),
    program(
        "Claude Code",
        Provider::Acp,
        "claude-agent-acp",
        "Needs its adapter: npm install -g @agentclientprotocol/claude-agent-acp",
    ),
    program("Gemini CLI", Provider::Acp, "gemini --acp", "Sign in first, by running gemini in a terminal."),
    program("opencode", Provider::Acp, "opencode acp", "Sign in first with: opencode auth login"),
    OTHER_ACP,
    server("Built-in", Provider::Builtin, ""),
];

impl Service {
    pub fn of(connection: &ConnectionSettings) -> Self {
        let bare = |address: &str| address.trim_end_matches('/').trim_end_matches("/v1").to_owned();
        let address = bare(&connection.base_url.replace("//localhost:", "//127.0.0.1:"));
        let fits = |service: &Self| {
            service.provider == connection.provider
                && (service.provider != Provider::OpenaiCompatible || bare(service.address) == address)
                && (service.provider != Provider::Acp || connection.command.ends_with(service.command))
        };
        SERVICES.into_iter().find(fits).unwrap_or(if connection.provider == Provider::Acp { OTHER_ACP } else { OTHER })
    }

    /// What an agent of this service is called, until it is given a name.
    pub fn short_name(self) -> &'static str {
        self.name.trim_start_matches("Other ")
    }

    pub fn is_program(self) -> bool {
        self.provider.is_program()
    }

    /// A vendor's address is left out, because the server reads its usual variable only then.
    pub fn connection(self) -> ConnectionSettings {
        let base_url = if self.usual_variable.is_empty() { self.address } else { "" }.to_owned();
        ConnectionSettings { provider: self.provider, base_url, command: self.command.to_owned(), ..Default::default() }
    }
}

/// Who answers for an agent, in a few words.
pub fn describe(agent: &AgentSettings) -> String {
    if let Some(address) = &agent.external {
        return format!("External · {}", if address.is_empty() { "no address" } else { address });
    }
    let Some(connection) = &agent.connection else { return "The first model found on this machine".to_owned() };
    if connection.provider == Provider::Builtin {
        return "Built-in model, for trying things out".to_owned();
    }
    let ConnectionSettings { base_url, command, api_key_env, models, .. } = connection;
    let name = Service::of(connection).short_name();
    let address = base_url.split_once("://").map_or(base_url.as_str(), |(_, rest)| rest);
    let models = match models.as_slice() {
        [] => String::new(),
        [only] => only.clone(),
        [first, rest @ ..] => format!("{first} and {} more", rest.len()),
    };
    let key = match (api_key_env.as_str(), connection.has_stored_key) {
        ("", false) => String::new(),
        ("", true) => "stored key".to_owned(),
        (variable, _) => format!("key from {variable}"),
    };
    [name, address, command, &models, &key].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}
