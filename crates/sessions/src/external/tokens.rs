//! A session's callback token: its id, signed with a key that has no other use.

use std::io::{self, Read, Write};
use std::path::Path;

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use skilldock_protocol::{ApiError, ErrorCode, SessionId};

use crate::{Result, Sessions, blocking};

const KEY_FILE: &str = "callback-key";
const KEY_BYTES: usize = 32;

impl Sessions {
    pub(super) async fn issue_token(&self, session_id: &SessionId) -> Result<String> {
        Ok(hex::encode(self.signer().await?.chain_update(session_id.as_bytes()).finalize().into_bytes()))
    }

    /// Compares in constant time.
    pub(super) async fn verify_token(&self, session_id: &SessionId, token: &str) -> Result<bool> {
        let Ok(signature) = hex::decode(token) else { return Ok(false) };
        Ok(self.signer().await?.chain_update(session_id.as_bytes()).verify_slice(&signature).is_ok())
    }

    async fn signer(&self) -> Result<Hmac<Sha256>> {
        let load = || async {
            let file = self.agent_registry.paths().data_dir.join(KEY_FILE);
            let signer = blocking(move || Hmac::new_from_slice(&stored_key(&file)?).map_err(io::Error::other)).await?;
            signer.map_err(|error| {
                ApiError::new(ErrorCode::Storage, format!("{KEY_FILE} in the data folder cannot be used: {error}."))
            })
        };
        self.callbacks.signer.get_or_try_init(load).await.cloned()
    }
}

/// Makes the key the first time, and again if a crash cut that short.
fn stored_key(path: &Path) -> io::Result<Vec<u8>> {
    let mut options = std::fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.read(true).append(true).create(true).open(path)?;
    let mut key = Vec::new();
    file.read_to_end(&mut key)?;
    if key.len() != KEY_BYTES {
        key = vec![0; KEY_BYTES];
        getrandom::fill(&mut key).map_err(|error| io::Error::other(error.to_string()))?;
        file.set_len(0)?;
        file.write_all(&key)?;
        file.sync_all()?;
    }
    Ok(key)
}
