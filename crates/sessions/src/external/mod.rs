//! Agents that run elsewhere: each message is posted to them, and they call back with the reply.

mod post;
mod tokens;

use std::sync::OnceLock;

use hmac::Hmac;
use serde_json::json;
use sha2::Sha256;
use skilldock_agent_registry::Agent;
use skilldock_protocol::limits::MAX_MESSAGE_BYTES;
use skilldock_protocol::{ApiError, ErrorCode, SessionId};
use tokio::sync::OnceCell;

pub(crate) use self::post::Post;
use crate::{Result, SessionHandle, Sessions};

#[derive(Default)]
pub(crate) struct Callbacks {
    /// Unset while nothing listens, as under `exec`.
    origin: OnceLock<String>,
    signer: OnceCell<Hmac<Sha256>>,
}

impl SessionHandle<'_> {
    /// Passes only the callback token of this session, and only while the session exists.
    pub async fn check_callback_token(self, token: &str) -> Result<()> {
        let refusal = || {
            let message = "Send the callbackToken of this session as a bearer token. It ends with the session.";
            ApiError::new(ErrorCode::Unauthorized, message)
        };
        if !self.sessions.verify_token(self.id, token).await? {
            return Err(refusal());
        }
        match self.describe().await {
            Err(error) if error.code == ErrorCode::NotFound => Err(refusal()),
            found => found.map(drop),
        }
    }

    /// Answers once the reply is stored.
    pub async fn take_reply(self, text: String) -> Result<()> {
        if text.len() > MAX_MESSAGE_BYTES {
            let message = format!("The reply has {} bytes; the limit is {MAX_MESSAGE_BYTES}.", text.len());
            return Err(ApiError::new(ErrorCode::TooLarge, message));
        }
        if text.trim().is_empty() {
            return Err(ApiError::invalid("The reply's `text` is empty."));
        }
        self.in_task(|task| Box::pin(task.take_reply(text))).await
    }
}

impl Sessions {
    /// Says where the server listens, such as `http://127.0.0.1:3000`.
    pub fn take_callbacks_at(&self, origin: String) {
        self.callbacks.origin.get_or_init(|| origin);
    }

    pub(crate) async fn external_post(&self, agent: &Agent, session_id: &SessionId, text: &str) -> Result<Post> {
        let (name, url) = (agent.info().display_name, agent.input_url()?);
        let Some(origin) = self.callbacks.origin.get() else {
            let message = format!("{name} replies by calling the server, and none is running. Start Skilldock first.");
            return Err(ApiError::new(ErrorCode::ModelUnreachable, message));
        };
        let base = self.agent_registry.public_url().unwrap_or_else(|| origin.clone());
        let body = json!({
            "sessionId": session_id,
            "text": text,
            "callbackUrl": format!("{}/api/external/{session_id}/reply", base.trim().trim_end_matches('/')),
            "callbackToken": self.issue_token(session_id).await?,
        });
        Ok(Post { name, url, body })
    }
}
