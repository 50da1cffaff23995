//! Signing in to a remote server. rmcp does the discovery, registration, PKCE and refresh, and this keeps the tokens.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use async_trait::async_trait;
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

/// A sign-in that waits for the browser to come back.
pub(super) struct SignIn {
    name: String,
    session: AuthorizationSession,
    begun_at: Instant,
}

fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}

impl McpServers {
    /// None for a server that is a command.
    pub(super) fn tokens_of(&self, config: &McpServerConfig) -> Option<TokenFile> {
        Address::new(config, &self.tokens_dir).ok().map(|address| address.tokens)
    }

    /// Gives the address to which the browser goes. It comes back at `callback`.
    pub async fn begin_sign_in(
        &self,
        name: &str,
        config: &McpServerConfig,
        callback: String,
    ) -> Result<String, String> {
        let brief = |error: AuthError| Secrets::of(config).brief(&error.to_string());
        let mut manager = Address::new(config, &self.tokens_dir)?.authorization().await?;
        let metadata = manager.resolve_metadata().await.map_err(brief)?.metadata;
        manager.set_metadata(metadata);
        let request = AuthorizationRequest::new(callback).with_client_name("Skilldock");
        let session = AuthorizationSession::new(manager, request).await.map_err(|(_, error)| brief(error))?;
        let url =
            Url::parse(session.get_authorization_url()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or("its sign-in page is not a web address")?;
        let sign_in = SignIn { name: name.to_owned(), session, begun_at: Instant::now() };
        let mut begun = self.sign_ins.lock();
        begun.retain(|_, other| other.name != name);
        begun.insert(parameter(&url, "state").unwrap_or_default(), sign_in);
        Ok(url.into())
    }

    /// Takes the query with which the browser came back, and gives the server's name.
    pub async fn finish_sign_in(&self, query: &str) -> Result<String, String> {
        let url = Url::parse(&format!("http://localhost/?{query}")).map_err(|error| error.to_string())?;
        let begun = parameter(&url, "state").and_then(|state| self.sign_ins.lock().remove(&state));
        let SignIn { name, session, .. } = begun
            .filter(|it| it.begun_at.elapsed() < TIME_TO_SIGN_IN)
            .ok_or("it was not begun here, or has expired")?;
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
        let Some(tokens) = self.tokens_of(config) else { return Ok(()) };
        tokens.clear().await.map_err(|error| error.to_string())
    }
}
