//! The applets, and what they do on disk for a session.

use std::path::{Path, PathBuf};

use skilldock_applets::highlight::highlight;
use skilldock_applets::{browse, catalogue, git, image, text};
use skilldock_base::permissions::Permissions;
use skilldock_panels::RecentKind;
use skilldock_protocol::{
    ApiError, AppletList, CodeKind, ErrorCode, FolderPage, FolderQuery, GitAction, GitDiffQuery, GitOutcome, GitView,
    Grant, ImageInfo, PathAccess, PathText, RepoDiff, RepoStatus, SessionId, TextReply, TextRequest,
};
use skilldock_sessions::{Resources, Sessions};

use crate::previews::OpenPages;
use crate::{Result, blocking};

const FOLDER_GRANT: &str = "folder:";
const MAX_HREF_BYTES: usize = 32 * 1024;
const MAX_LABEL_CHARS: usize = 200;

/// The use cases of applets. Every file access passes the tools' own permission check.
pub struct AppletService {
    resources: Resources,
    sessions: Sessions,
    pub(crate) pages: OpenPages,
}

impl AppletService {
    pub(crate) fn new(resources: Resources, sessions: Sessions) -> Self {
        Self { resources, sessions, pages: OpenPages::default() }
    }

    /// Lists the built-in applets, and those that are in the folder now.
    pub async fn list(&self) -> Result<AppletList> {
        self.resources.applets().await
    }

    /// Gives one of people's own applets as a whole HTML document.
    pub async fn document(&self, slug: String) -> Result<String> {
        let folder = self.resources.applets_folder();
        blocking(move || catalogue::document(&folder, &slug)).await?
    }

    /// Puts an applet's link in Recent.
    pub async fn note_opened(&self, label: String, href: String, is_file: bool) -> Result<()> {
        if !href.starts_with("/?applet=") || href.len() > MAX_HREF_BYTES {
            return Err(ApiError::invalid("This is not an applet's link."));
        }
        let kind = if is_file { RecentKind::File } else { RecentKind::Applet };
        self.resources.panels.note_opened(kind, label.chars().take(MAX_LABEL_CHARS).collect(), href).await;
        Ok(())
    }

    /// Says whether the session's applets may reach a path.
    pub async fn check_path(&self, session_id: &SessionId, path: PathText) -> Result<PathAccess> {
        self.with_permissions(session_id, move |permissions| Ok(permissions.check(Path::new(&path)))).await
    }

    /// Opens a folder to the session's applets. It takes the folder as `check_path` named it, so that what is allowed
    /// is what the person was shown.
    pub async fn allow_folder(&self, session_id: &SessionId, folder: PathText) -> Result<()> {
        match self.check_path(session_id, folder.clone()).await? {
            PathAccess::Allowed => Ok(()),
            PathAccess::Refused { reason } => Err(ApiError::new(ErrorCode::Forbidden, reason)),
            PathAccess::Ask { folder: real } if Path::new(&real) == Path::new(&folder) => {
                let grant = Grant { scope: format!("{FOLDER_GRANT}{real}"), covers: format!("applets to open {real}") };
                self.sessions.open(session_id).grant(&grant).await
            }
            PathAccess::Ask { .. } => {
                Err(ApiError::invalid(format!("`{folder}` is not a folder, or leads through a link.")))
            }
        }
    }

    /// Lists one page of a folder.
    pub async fn list_folder(&self, session_id: &SessionId, query: FolderQuery) -> Result<FolderPage> {
        self.with_permissions(session_id, move |permissions| browse::list_folder(permissions, &query)).await
    }

    /// Gives an image file's kind and size.
    pub async fn image_info(&self, session_id: &SessionId, path: PathText) -> Result<ImageInfo> {
        self.with_permissions(session_id, move |permissions| image::image_info(permissions, &path)).await
    }

    /// Reads an image file.
    pub async fn read_image(&self, session_id: &SessionId, path: PathText) -> Result<(ImageInfo, Vec<u8>)> {
        self.with_permissions(session_id, move |permissions| image::read_image(permissions, &path)).await
    }

    /// Reads or saves a file for the editor.
    pub async fn text_file(&self, session_id: &SessionId, path: PathText, request: TextRequest) -> Result<TextReply> {
        self.with_permissions(session_id, move |permissions| text::answer(permissions, &path, request)).await
    }

    /// Gives a repository's status.
    pub async fn git_status(&self, session_id: &SessionId, path: PathText) -> Result<GitView<RepoStatus>> {
        self.with_permissions(session_id, move |permissions| git::status(permissions, &path)).await
    }

    /// Gives a repository's diff, unless the version that the query knows still holds.
    pub async fn git_diff(&self, session_id: &SessionId, query: GitDiffQuery) -> Result<GitView<Option<RepoDiff>>> {
        self.with_permissions(session_id, move |permissions| git::diff(permissions, &query)).await
    }

    /// Changes a repository.
    pub async fn act_on_git(&self, session_id: &SessionId, path: PathText, action: GitAction) -> Result<GitOutcome> {
        self.with_permissions(session_id, move |permissions| git::act(permissions, &path, &action)).await
    }

    /// Colours code, and gives each run's kind and the offset at which it ends.
    pub async fn highlight(&self, language: String, code: String) -> Result<Vec<(CodeKind, usize)>> {
        let spans = blocking(move || highlight(&language, &code)).await?;
        let runs = spans.iter().scan(0, |end, span| {
            *end += span.text.len();
            Some((span.kind, *end))
        });
        Ok(runs.collect())
    }

    /// Runs `work` with the tools' own check, plus the folders that the person has allowed the session's applets.
    pub(crate) async fn with_permissions<T: Send + 'static>(
        &self,
        session_id: &SessionId,
        work: impl FnOnce(&Permissions) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let workspace = self.sessions.open(session_id).workspace().await?;
        let grants = self.resources.store.grants(session_id).await?;
        let folders =
            grants.iter().filter_map(|grant| grant.scope.strip_prefix(FOLDER_GRANT)).map(PathBuf::from).collect();
        blocking(move || work(&Permissions::for_applets(&workspace, folders))).await?
    }
}
