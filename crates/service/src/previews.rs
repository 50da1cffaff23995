//! Previews and downloads of a session's files.

use std::collections::VecDeque;
use std::path::PathBuf;

use parking_lot::Mutex;
use skilldock_applets::preview::{self, Download};
use skilldock_protocol::{ApiError, ErrorCode, FilePreview, PREVIEW_PREFIX, PathText, SessionId, Ticket};
use skilldock_viewmodel::files::encoded;

use crate::Result;
use crate::applets::AppletService;

const PAGES_KEPT: usize = 64;

/// The HTML files that were last opened. A page's scripts can read its address, so that holds no other secret.
#[derive(Default)]
pub(crate) struct OpenPages(Mutex<VecDeque<OpenPage>>);

#[derive(Clone)]
struct OpenPage {
    ticket: String,
    session_id: SessionId,
    folder: PathBuf,
    network: bool,
}

impl AppletService {
    /// Describes a file, with its content unless the version `known` still holds.
    pub async fn preview(&self, session_id: &SessionId, path: PathText, known: Option<String>) -> Result<FilePreview> {
        self.with_permissions(session_id, move |permissions| preview::preview(permissions, &path, known.as_deref()))
            .await
    }

    /// Opens a file to send it.
    pub async fn download(&self, session_id: &SessionId, path: PathText) -> Result<Download> {
        self.with_permissions(session_id, move |permissions| preview::download(permissions, &path)).await
    }

    /// Gives the address at which a frame can load an HTML file.
    pub async fn open_page(&self, session_id: &SessionId, path: PathText, network: bool) -> Result<String> {
        let file = self.with_permissions(session_id, move |permissions| preview::page_path(permissions, &path)).await?;
        let mut random = [0; 24];
        getrandom::fill(&mut random).map_err(|error| ApiError::new(ErrorCode::Internal, error.to_string()))?;
        let (ticket, folder) = (hex::encode(random), file.parent().unwrap_or(&file).to_owned());
        let address =
            format!("{PREVIEW_PREFIX}{ticket}/{}", encoded(&file.file_name().unwrap_or_default().to_string_lossy()));
        let mut pages = self.pages.0.lock();
        pages.push_front(OpenPage { ticket, session_id: session_id.to_owned(), folder, network });
        pages.truncate(PAGES_KEPT);
        Ok(address)
    }

    /// Opens a page or what it embeds, and says whether the page may use the network.
    pub async fn page_asset(&self, ticket: &Ticket, inside: String) -> Result<(Download, bool)> {
        let page = self.pages.0.lock().iter().find(|page| page.ticket == *ticket).cloned();
        let OpenPage { session_id, folder, network, .. } =
            page.ok_or_else(|| ApiError::new(ErrorCode::Unauthorized, "This preview has ended. Open the file again."))?;
        let asset =
            self.with_permissions(&session_id, move |permissions| preview::page_asset(permissions, &folder, &inside));
        Ok((asset.await?, network))
    }
}
