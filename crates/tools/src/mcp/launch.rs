//! A server's config with its variables filled in.

use std::collections::HashMap;

use reqwest::header::{HeaderName, HeaderValue};
use reqwest::{Client, Url};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use skilldock_base::http;
use skilldock_base::process::{DESKTOP, Program, inherited_variables};
use skilldock_config::{McpServerConfig, expand_environment, resolve_path};

pub(super) enum Launch {
    Program(Program),
    Address(Address),
}

pub(super) struct Address {
    url: Url,
    headers: HashMap<HeaderName, HeaderValue>,
}

impl Launch {
    pub fn new(config: &McpServerConfig, secret_variables: &[String]) -> Result<Self, String> {
        let Some(written_command) = config.command.clone() else { return Address::new(config).map(Self::Address) };
        let command = expand(written_command.trim())?;
        let variable = |(name, value): (&String, &String)| expand(value).map(|value| (name.clone(), value));
        Ok(Self::Program(Program {
            command: if command.starts_with('~') { resolve_path(&command) } else { command.into() },
            written_command,
            args: config.args.iter().map(|argument| expand(argument)).collect::<Result<_, _>>()?,
            env: config.env.iter().map(variable).collect::<Result<_, _>>()?,
            inherited: inherited_variables(DESKTOP, secret_variables),
            cwd: config.cwd.as_deref().map(expand).transpose()?.as_deref().map(resolve_path),
        }))
    }
}

impl Address {
    fn new(config: &McpServerConfig) -> Result<Self, String> {
        let url = Url::parse(&expand(config.url.as_deref().unwrap_or_default())?).ok();
        let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or("its `url` is not an address that starts with http:// or https://")?;
        let mut headers = HashMap::new();
        for (name, value) in &config.headers {
            let invalid = || format!("its header {name} holds a character that cannot be sent");
            let mut value = HeaderValue::from_str(expand(value)?.trim()).map_err(|_| invalid())?;
            value.set_sensitive(true);
            headers.insert(HeaderName::from_bytes(name.as_bytes()).map_err(|_| invalid())?, value);
        }
        Ok(Self { url, headers })
    }

    pub fn transport(&self) -> Result<StreamableHttpClientTransport<Client>, String> {
        let client =
            http::client_for(&self.url).map_err(|error| format!("the HTTP client could not start: {error}"))?;
        let config = StreamableHttpClientTransportConfig::with_uri(self.url.as_str());
        Ok(StreamableHttpClientTransport::with_client(client, config.custom_headers(self.headers.clone())))
    }
}

pub(super) fn expand(text: &str) -> Result<String, String> {
    expand_environment(text).map_err(|error| error.to_string())
}
