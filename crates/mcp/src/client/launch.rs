//! A server's config with its variables filled in.

use std::collections::HashMap;
use std::path::Path;

use reqwest::header::{AUTHORIZATION, HeaderName, HeaderValue};
use reqwest::{Client, Url};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::auth::{AuthClient, AuthorizationManager};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use skilldock_base::http;
use skilldock_base::process::{DESKTOP, Program, inherited_variables};
use skilldock_config::{McpServerConfig, expand_environment, resolve_path};

use super::oauth::TokenFile;
use super::transport::ClientTransport;

pub(super) enum Launch {
    Program(Program),
    Address(Address),
}

pub(super) struct Address {
    pub url: Url,
    pub tokens: TokenFile,
    headers: HashMap<HeaderName, HeaderValue>,
}

impl Launch {
    pub fn new(config: &McpServerConfig, secret_variables: &[String], tokens_dir: &Path) -> Result<Self, String> {
        let Some(mut written_command) = config.command.clone() else {
            return Address::new(config, tokens_dir).map(Self::Address);
        };
        let mut command = expand(written_command.trim())?;
        let mut args: Vec<String> = config.args.iter().map(|argument| expand(argument)).collect::<Result<_, _>>()?;
        // Some tools take the whole line as the command.
        let words =
            shlex::split(&command).filter(|_| args.is_empty() && !resolve_path(&command).exists()).unwrap_or_default();
        if let [program, _, ..] = &words[..] {
            (written_command, command, args) = (program.clone(), program.clone(), words[1..].to_vec());
        }
        let variable = |(name, value): (&String, &String)| expand(value).map(|value| (name.clone(), value));
        Ok(Self::Program(Program {
            command: if command.starts_with('~') { resolve_path(&command) } else { command.into() },
            written_command,
            args,
            env: config.env.iter().map(variable).collect::<Result<_, _>>()?,
            inherited: inherited_variables(DESKTOP, secret_variables),
            cwd: config.cwd.as_deref().map(expand).transpose()?.as_deref().map(resolve_path),
        }))
    }
}

impl Address {
    pub fn new(config: &McpServerConfig, tokens_dir: &Path) -> Result<Self, String> {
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
        Ok(Self { tokens: TokenFile::new(tokens_dir, &url), url, headers })
    }

    pub async fn transport(&self) -> Result<ClientTransport, String> {
        let client = self.client()?;
        let config =
            StreamableHttpClientTransportConfig::with_uri(self.url.as_str()).custom_headers(self.headers.clone());
        if !self.tokens.exists() || self.headers.contains_key(&AUTHORIZATION) {
            return Ok(ClientTransport::Http(Box::new(StreamableHttpClientTransport::with_client(client, config))));
        }
        let mut manager = self.authorization().await?;
        manager.initialize_from_store().await.map_err(|error| format!("its sign-in could not be used: {error}"))?;
        let client = AuthClient::new(client, manager);
        Ok(ClientTransport::SignedIn(Box::new(StreamableHttpClientTransport::with_client(client, config))))
    }

    pub async fn authorization(&self) -> Result<AuthorizationManager, String> {
        // Making ours first also sets up TLS for the library's.
        let client = self.client()?;
        let mut manager = AuthorizationManager::new(self.url.clone()).await.map_err(|error| error.to_string())?;
        if http::is_loopback(&self.url) {
            manager.with_client(client).map_err(|error| error.to_string())?;
        }
        manager.set_credential_store(self.tokens.clone());
        Ok(manager)
    }

    fn client(&self) -> Result<Client, String> {
        http::client_for(&self.url).map_err(|error| format!("the HTTP client could not start: {error}"))
    }
}

pub(super) fn expand(text: &str) -> Result<String, String> {
    expand_environment(text).map_err(|error| error.to_string())
}
