//! Which applets a session has.

mod tool;

use std::path::Path;

use skilldock_protocol::{AppletList, SessionId};

pub(crate) use self::tool::AppletTool;
use crate::{Result, SessionHandle, Sessions};

impl SessionHandle<'_> {
    /// Lists today's applets, less those that were added after the session's first message.
    pub async fn applets(self) -> Result<AppletList> {
        let mut list = self.sessions.resources.applets().await?;
        if let Some(slugs) = self.sessions.store.applet_slugs(self.id).await? {
            list.applets.retain(|applet| applet.builtin || slugs.contains(&applet.slug));
        }
        Ok(list)
    }
}

impl Sessions {
    /// Gives the session's slugs, and makes them today's if it has none yet.
    pub(crate) async fn freeze_applets(&self, session_id: &SessionId) -> Result<Vec<String>> {
        if let Some(slugs) = self.store.applet_slugs(session_id).await? {
            return Ok(slugs);
        }
        let slugs: Vec<String> =
            self.resources.applets().await?.applets.into_iter().map(|applet| applet.slug).collect();
        self.store.set_applet_slugs(session_id, &slugs).await?;
        Ok(slugs)
    }

    /// The session whose scratch folder a path names.
    pub async fn scratch_owner(&self, path: &Path) -> Option<String> {
        let folder = self.resources.scratch_folders();
        let real = tokio::fs::canonicalize(&folder).await.unwrap_or_else(|_| folder.clone());
        let within = path.strip_prefix(&folder).or_else(|_| path.strip_prefix(&real)).ok()?;
        let (record, _) = self.store.session(within.iter().next()?.to_str()?).await.ok()??;
        Some(record.id.into())
    }
}
