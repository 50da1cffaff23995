//! Which applets a session has, and what they may reach.

mod tool;

use std::path::{Path, PathBuf};

use skilldock_applets::catalogue;
use skilldock_panels::RecentKind;
use skilldock_protocol::{ApiError, AppletList, ErrorCode, PathAccess};
use skilldock_tools::Permissions;

pub(crate) use self::tool::AppletTool;
use crate::{Hub, Result, blocking, storage_error};

const FOLDER_GRANT: &str = "folder:";
const MAX_HREF_BYTES: usize = 32 * 1024;
const MAX_LABEL_CHARS: usize = 200;

impl Hub {
    /// The built-in applets, and those that are in the folder now.
    pub async fn list_applets(&self) -> Result<AppletList> {
        let folder = self.applets_folder();
        blocking(move || catalogue::list(&folder)).await
    }

    /// Today's list, less the applets that were added after the session's first message.
    pub async fn session_applets(&self, session_id: &str) -> Result<AppletList> {
        let mut list = self.list_applets().await?;
        if let Some(slugs) = self.store.applet_slugs(session_id).await.map_err(storage_error)? {
            list.applets.retain(|applet| applet.builtin || slugs.contains(&applet.slug));
        }
        Ok(list)
    }

    /// Gives the session's slugs, and makes them today's if it has none yet.
    pub(crate) async fn fix_applets(&self, session_id: &str) -> Result<Vec<String>> {
        if let Some(slugs) = self.store.applet_slugs(session_id).await.map_err(storage_error)? {
            return Ok(slugs);
        }
        let slugs: Vec<String> = self.list_applets().await?.applets.into_iter().map(|applet| applet.slug).collect();
        self.store.set_applet_slugs(session_id, &slugs).await.map_err(storage_error)?;
        Ok(slugs)
    }

    /// One of people's own applets, as a whole HTML document.
    pub async fn applet_document(&self, slug: String) -> Result<String> {
        let folder = self.applets_folder();
        blocking(move || catalogue::document(&folder, &slug)).await?
    }

    /// The tools' own check, with the folders that the person has allowed the session's applets.
    pub async fn applet_permissions(&self, session_id: &str) -> Result<Permissions> {
        let workspace = self.in_session(session_id, |task| Box::pin(async { Ok(task.workspace()) })).await?;
        let grants = self.store.grants(session_id).await.map_err(storage_error)?;
        let folders = grants.iter().filter_map(|scope| scope.strip_prefix(FOLDER_GRANT)).map(PathBuf::from).collect();
        blocking(move || Permissions::for_applets(&workspace, folders)).await
    }

    pub async fn check_path(&self, session_id: &str, path: String) -> Result<PathAccess> {
        let permissions = self.applet_permissions(session_id).await?;
        blocking(move || permissions.check(Path::new(&path))).await
    }

    /// Takes a folder as `check_path` named it, so that what is allowed is what the person was shown.
    pub async fn allow_folder(&self, session_id: &str, folder: String) -> Result<()> {
        match self.check_path(session_id, folder.clone()).await? {
            PathAccess::Allowed => Ok(()),
            PathAccess::Refused { reason } => Err(ApiError::new(ErrorCode::Forbidden, reason)),
            PathAccess::Ask { folder: real } if Path::new(&real) == Path::new(&folder) => {
                self.store.grant(session_id, &format!("{FOLDER_GRANT}{real}")).await.map_err(storage_error)
            }
            PathAccess::Ask { .. } => {
                Err(ApiError::invalid(format!("`{folder}` is not a folder, or leads through a link.")))
            }
        }
    }

    pub async fn note_applet_opened(&self, label: String, href: String, is_file: bool) -> Result<()> {
        if !href.starts_with("/?applet=") || href.len() > MAX_HREF_BYTES {
            return Err(ApiError::invalid("This is not an applet's link."));
        }
        let kind = if is_file { RecentKind::File } else { RecentKind::Applet };
        self.panels.note_opened(kind, label.chars().take(MAX_LABEL_CHARS).collect(), href).await;
        Ok(())
    }

    /// The session whose scratch folder a path names.
    pub async fn scratch_owner(&self, path: &Path) -> Option<String> {
        let folder = self.scratch_folders();
        let real = tokio::fs::canonicalize(&folder).await.unwrap_or_else(|_| folder.clone());
        let within = path.strip_prefix(&folder).or_else(|_| path.strip_prefix(&real)).ok()?;
        let (record, _) = self.store.session(within.iter().next()?.to_str()?).await.ok()??;
        Some(record.id)
    }

    /// It holds a folder for each session, named by its id.
    pub(crate) fn scratch_folders(&self) -> PathBuf {
        self.roster().paths().data_dir.join("scratch")
    }

    fn applets_folder(&self) -> PathBuf {
        self.roster().paths().data_dir.join("applets")
    }
}
