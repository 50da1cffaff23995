//! The services that the form offers by name.

use skilldock_protocol::{ConnectionSettings, Provider};

#[derive(Clone, Copy, PartialEq)]
pub struct Service {
    pub name: &'static str,
    pub provider: Provider,
    /// Where it usually answers.
    pub address: &'static str,
    /// The variable that the server reads when neither an address nor a key is given.
    pub usual_variable: &'static str,
}

const fn vendor(name: &'static str, provider: Provider, address: &'static str, variable: &'static str) -> Service {
    Service { name, provider, address, usual_variable: variable }
}

const fn server(name: &'static str, provider: Provider, address: &'static str) -> Service {
    Service { name, provider, address, usual_variable: "" }
}

pub const OTHER: Service = server("Other OpenAI-compatible", Provider::OpenaiCompatible, "");

pub const SERVICES: [Service; 9] = [
    vendor("Anthropic", Provider::Anthropic, "https://api.anthropic.com", "ANTHROPIC_API_KEY"),
    vendor("OpenAI", Provider::Openai, "https://api.openai.com", "OPENAI_API_KEY"),
    vendor("Gemini", Provider::Gemini, "https://generativelanguage.googleapis.com", "GEMINI_API_KEY"),
    server("Ollama", Provider::Ollama, "http://127.0.0.1:11434"),
    server("OpenRouter", Provider::OpenaiCompatible, "https://openrouter.ai/api/v1"),
    server("LM Studio", Provider::OpenaiCompatible, "http://127.0.0.1:1234/v1"),
    server("llama-server", Provider::OpenaiCompatible, "http://127.0.0.1:8080/v1"),
    OTHER,
    server("Built-in", Provider::Builtin, ""),
];

impl Service {
    pub fn of(connection: &ConnectionSettings) -> Self {
        let bare = |address: &str| address.trim_end_matches('/').trim_end_matches("/v1").to_owned();
        let address = bare(&connection.base_url.replace("//localhost:", "//127.0.0.1:"));
        let fits = |service: &Self| {
            service.provider == connection.provider
                && (service.provider != Provider::OpenaiCompatible || bare(service.address) == address)
        };
        SERVICES.into_iter().find(fits).unwrap_or(OTHER)
    }

    /// A vendor's address is left out, because the server reads its usual variable only then.
    pub fn connection(self) -> ConnectionSettings {
        let base_url = if self.usual_variable.is_empty() { self.address } else { "" }.to_owned();
        ConnectionSettings { provider: self.provider, base_url, ..Default::default() }
    }
}

/// A connection in a few words.
pub fn describe(connection: Option<&ConnectionSettings>) -> String {
    let Some(connection) = connection else { return "The first model found on this machine".to_owned() };
    if connection.provider == Provider::Builtin {
        return "Built-in model, for trying things out".to_owned();
    }
    let ConnectionSettings { base_url, api_key_env, models, .. } = connection;
    let service = Service::of(connection);
    let name = if service == OTHER { "OpenAI-compatible" } else { service.name };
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
    [name, address, &models, &key].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}
