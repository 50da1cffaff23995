//! Signing in to a remote server. rmcp does the discovery, registration, PKCE and refresh, and this keeps the tokens.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use parking_lot::Mutex;
use reqwest::Url;
use rmcp::transport::auth::{
    AuthError, AuthorizationRequest, AuthorizationSession, CredentialStore, StoredCredentials,
};
use skilldock_base::sha256_hex;
use skilldock_config::{McpServerConfig, replace_private_file};

use super::McpServers;
use super::failure::Secrets;
use super::launch::Address;

const TIME_TO_SIGN_IN: Duration = Duration::from_secs(15 * 60);

/// One address's tokens, which only their owner can read. An entry whose address changes does not get them.
#[derive(Clone)]
pub(super) struct TokenFile(PathBuf);

impl TokenFile {
    pub fn new(folder: &Path, url: &Url) -> Self {
        Self(folder.join(format!("oauth-{:.32}.json", sha256_hex(url.as_str().as_bytes()))))
    }

    pub fn exists(&self) -> bool {
        self.0.exists()
    }
}

#[async_trait]
impl CredentialStore for TokenFile {
    async fn load(&self) -> Result<Option<StoredCredentials>, AuthError> {
        Ok(tokio::fs::read(&self.0).await.ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()))
    }

    async fn save(&self, credentials: StoredCredentials) -> Result<(), AuthError> {
        let text = serde_json::to_string(&credentials).map_err(std::io::Error::from);
        text.and_then(|text| replace_private_file(&self.0, &text))
            .map_err(|error| AuthError::InternalError(error.to_string()))
    }

    async fn clear(&self) -> Result<(), AuthError> {
        let error = tokio::fs::remove_file(&self.0).await.err().filter(|_| self.exists());
        error.map_or(Ok(()), |error| Err(AuthError::InternalError(error.to_string())))
    }
}

/// The sign-ins that have begun, by their `state`.
#[derive(Default)]
pub(super) struct SignIns {
    folder: PathBuf,
    begun: Mutex<HashMap<String, (String, AuthorizationSession, Instant)>>,
}

impl SignIns {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, begun: Mutex::default() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// None for a server that is a command.
    pub fn tokens_of(&self, config: &McpServerConfig) -> Option<TokenFile> {
        Address::new(config, &self.folder).ok().map(|address| address.tokens)
    }
}

fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}

impl McpServers {
    /// Gives the address to which the browser goes. It comes back at `callback`.
    pub async fn begin_sign_in(
        &self,
        name: &str,
        config: &McpServerConfig,
        callback: String,
    ) -> Result<String, String> {
        let brief = |error: AuthError| Secrets::of(config).brief(&error.to_string());
        let mut manager = Address::new(config, &self.sign_ins.folder)?.authorization().await?;
        let metadata = manager.resolve_metadata().await.map_err(brief)?.metadata;
        manager.set_metadata(metadata);
        let request = AuthorizationRequest::new(callback).with_client_name("Skilldock");
        let session = AuthorizationSession::new(manager, request).await.map_err(|(_, error)| brief(error))?;
        let url =
            Url::parse(session.get_authorization_url()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or("its sign-in page is not a web address")?;
        let mut begun = self.sign_ins.begun.lock();
        begun.retain(|_, (other, ..)| other != name);
        begun.insert(parameter(&url, "state").unwrap_or_default(), (name.to_owned(), session, Instant::now()));
        Ok(url.into())
    }

    /// Takes the query with which the browser came back, and gives the server's name.
    pub async fn finish_sign_in(&self, query: &str) -> Result<String, String> {
        let url = Url::parse(&format!("http://localhost/?{query}")).map_err(|error| error.to_string())?;
        let begun = parameter(&url, "state").and_then(|state| self.sign_ins.begun.lock().remove(&state));
        let (name, session, _) =
            begun.filter(|(.., at)| at.elapsed() < TIME_TO_SIGN_IN).ok_or("it was not begun here, or has expired")?;
        if let Some(error) = parameter(&url, "error") {
            return Err(format!("the server answered {}", parameter(&url, "error_description").unwrap_or(error)));
        }
        session.handle_callback_url(url.as_str()).await.map_err(|error| error.to_string())?;
        self.running.lock().servers.remove(&name);
        Ok(name)
    }

    /// Forgets the tokens. It does not revoke them at the server.
    pub async fn sign_out(&self, name: &str, config: &McpServerConfig) -> Result<(), String> {
        self.running.lock().servers.remove(name);
        let Some(tokens) = self.sign_ins.tokens_of(config) else { return Ok(()) };
        tokens.clear().await.map_err(|error| error.to_string())
    }
}
