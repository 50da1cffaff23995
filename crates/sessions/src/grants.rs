//! What a session may do without asking: listing it, and taking it back.

use skilldock_base::sha256_hex;
use skilldock_protocol::{ApiError, ErrorCode, Grant, GrantInForce, LiveMessage};

use crate::{Result, SessionHandle};

impl SessionHandle<'_> {
    /// Lists the session's own grants, and then the rules of its project folder.
    pub async fn grants(self) -> Result<Vec<GrantInForce>> {
        let in_force =
            |(grant, lasting): (Grant, bool)| GrantInForce { grant_id: id_of(&grant), covers: grant.covers, lasting };
        Ok(self.stored_grants().await?.into_iter().map(in_force).collect())
    }

    /// Allows something for the rest of the session.
    pub async fn grant(self, grant: &Grant) -> Result<()> {
        self.sessions.store.grant(self.id, grant).await?;
        self.sessions.announce(LiveMessage::PermissionsChanged);
        Ok(())
    }

    /// Withdraws a grant or a rule. It asks again from the next call on.
    pub async fn revoke(self, grant_id: &str) -> Result<()> {
        let found = self.stored_grants().await?.into_iter().find(|(grant, _)| id_of(grant) == grant_id);
        let (grant, _) = found.ok_or_else(|| ApiError::new(ErrorCode::NotFound, "That grant is not in force."))?;
        self.sessions.store.revoke(self.id, &grant.scope).await?;
        self.sessions.announce(LiveMessage::PermissionsChanged);
        Ok(())
    }

    /// Each with whether it is a rule.
    async fn stored_grants(self) -> Result<Vec<(Grant, bool)>> {
        let (store, folder) = (&self.sessions.store, self.describe().await?.attributes.working_dir);
        let rules = store.rules(&rule_folder(&folder).await).await?;
        let mut own = store.grants(self.id).await?;
        own.retain(|grant| rules.iter().all(|rule| rule.scope != grant.scope));
        Ok(own.into_iter().map(|grant| (grant, false)).chain(rules.into_iter().map(|rule| (rule, true))).collect())
    }
}

/// The folder under which a rule is listed: the same by whichever link a session reaches it.
pub(crate) async fn rule_folder(working_dir: &str) -> String {
    let real = tokio::fs::canonicalize(working_dir).await;
    real.map_or_else(|_| working_dir.to_owned(), |real| real.to_string_lossy().into_owned())
}

fn id_of(grant: &Grant) -> String {
    sha256_hex(grant.scope.as_bytes())[..16].to_owned()
}
