//! The services that the form offers by name.

use skilldock_protocol::{AgentSettings, ConnectionSettings, Provider, VENDORS, Vendor};

/// A model service or agent program that the form offers by name.
#[derive(Clone, Copy, PartialEq)]
pub struct Service {
    pub name: &'static str,
    pub provider: Provider,
    vendor: Option<&'static Vendor>,
    /// For a program: its usual command line, and how to get it ready.
    pub command: &'static str,
    pub advice: &'static str,
}

const fn plain(name: &'static str, provider: Provider) -> Service {
    Service { name, provider, vendor: None, command: "", advice: "" }
}

const fn vendor(vendor: &'static Vendor) -> Service {
    Service { vendor: Some(vendor), ..plain(vendor.name, vendor.provider) }
}

const fn program(name: &'static str, provider: Provider, command: &'static str, advice: &'static str) -> Service {
    Service { command, advice, ..plain(name, provider) }
}

/// What the form of a new agent starts with.
pub const FIRST: Service = vendor(&VENDORS[0]);
pub const OTHER: Service = plain("Other OpenAI-compatible", Provider::OpenaiCompatible);
pub const OTHER_ACP: Service = program(
    "Other ACP agent",
    Provider::Acp,
    "",
    "A program that speaks the Agent Client Protocol, and its arguments.",
);

/// Those that follow the vendors.
const MORE: [Service; 7] = [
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
    plain("Built-in", Provider::Builtin),
];

impl Service {
    pub fn all() -> impl Iterator<Item = Self> {
        VENDORS.iter().map(vendor).chain(MORE)
    }

    pub fn of(connection: &ConnectionSettings) -> Self {
        let ConnectionSettings { provider, base_url, command, .. } = connection;
        let fits = |service: &Self| {
            service.provider == *provider && (*provider != Provider::Acp || command.ends_with(service.command))
        };
        Vendor::of(*provider, Some(base_url)).map(vendor).or_else(|| MORE.into_iter().find(fits)).unwrap_or(OTHER)
    }

    /// Where it usually answers, or nothing.
    pub fn address(self) -> &'static str {
        self.vendor.map_or("", |vendor| vendor.address)
    }

    /// The variable that the server reads when no key is given, or nothing. A vendor's key goes to its own address alone.
    pub fn usual_variable(self, address: &str) -> &'static str {
        let vendor = self.vendor.filter(|vendor| vendor.is_at(Some(address)));
        vendor.and_then(|vendor| vendor.key_variables.first()).copied().unwrap_or_default()
    }

    /// What an agent of this service is called, until it is given a name.
    pub fn short_name(self) -> &'static str {
        self.name.trim_start_matches("Other ")
    }

    pub fn is_program(self) -> bool {
        self.provider.is_program()
    }

    /// The connection that a new agent starts with. It has no address where the provider alone names one.
    pub fn connection(self) -> ConnectionSettings {
        let needs_address = self.provider == Provider::OpenaiCompatible || self.vendor.is_some_and(Vendor::is_local);
        let base_url = if needs_address { self.address() } else { "" }.to_owned();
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
