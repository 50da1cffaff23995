//! The folders of a session: where it starts, its scratch folder, and whether its project is trusted.

use std::fs;
use std::path::{Path, PathBuf};

use skilldock_agent_registry::Agent;
use skilldock_base::project::{agent_settings, is_broad, project_root};
use skilldock_config::Trust;
use skilldock_protocol::{
    ApiError, ApprovalMode, Attributes, ErrorCode, FolderAdvice, LiveMessage, SessionId, WorkspaceInfo,
};
use skilldock_tools::{Permissions, why_no_sandbox};
use walkdir::WalkDir;

use crate::session::working_dir;
use crate::{Result, SessionHandle, Sessions, blocking};

/// In the place of a session's id, before it has one.
const NEW_SESSION: &str = "new";

impl Sessions {
    pub(crate) fn scratch_folder(&self, session_id: &SessionId) -> PathBuf {
        self.resources.scratch_folders().join(session_id.as_str())
    }

    /// The folder that holds each session's checkpoints, named by its id.
    pub(crate) fn checkpoint_folders(&self) -> PathBuf {
        self.agent_registry.paths().data_dir.join("checkpoints")
    }

    /// Whether a project folder is some session's scratch folder.
    pub fn is_scratch(&self, folder: &str) -> bool {
        Path::new(folder).parent() == Some(&self.resources.scratch_folders())
    }

    /// Where a session of this agent starts. [`Self::own_folder`] turns a scratch folder into the session's own.
    pub(crate) fn first_folder(&self, agent: &Agent) -> String {
        let folder =
            if agent.starts_in_scratch() { self.scratch_folder(&NEW_SESSION.into()) } else { agent.working_dir() };
        folder.to_string_lossy().into_owned()
    }

    /// `folder`, unless that is a scratch folder: a session can work in no other than its own.
    pub(crate) fn own_folder(&self, session_id: &SessionId, folder: &str) -> String {
        let own = || self.scratch_folder(session_id).to_string_lossy().into_owned();
        if self.is_scratch(folder) { own() } else { folder.to_owned() }
    }

    /// Gives a new session its own scratch folder if it is to work in one, with a copy of what `source_id` has in its.
    pub(crate) async fn settle_folder(
        &self,
        session_id: &SessionId,
        attributes: &mut Attributes,
        source_id: Option<&SessionId>,
    ) -> Result<()> {
        if !self.is_scratch(&attributes.working_dir) {
            return Ok(());
        }
        attributes.working_dir = self.own_folder(session_id, &attributes.working_dir);
        let (own, source) = (self.scratch_folder(session_id), source_id.map(|id| self.scratch_folder(id)));
        let made =
            blocking(move || fs::create_dir_all(&own).and_then(|()| source.map_or(Ok(()), |it| copy_files(&it, &own))));
        made.await?
            .map_err(|error| ApiError::new(ErrorCode::Storage, format!("The scratch folder cannot be made: {error}.")))
    }

    /// Makes an empty folder for a session to work in, within its scratch folder. It blocks.
    pub(crate) fn throwaway_folder(&self, session_id: &SessionId) -> std::io::Result<PathBuf> {
        let folder = self.scratch_folder(session_id).join("trial");
        // The data folder may lie in a repository, which must not pass for this folder's own.
        [".git", "work"].iter().try_for_each(|name| fs::create_dir_all(folder.join(name)))?;
        Ok(folder.join("work"))
    }

    /// The mode with which a session starts in this folder.
    pub(crate) fn remembered_mode(&self, folder: &str) -> ApprovalMode {
        self.agent_registry.trust().trust_of(Path::new(folder)).unwrap_or_default().approval_mode
    }

    /// Trusts the project that holds a folder, or takes that back. With a `mode`, its new sessions start in that.
    pub async fn set_trust(&self, folder: &str, trusted: bool, mode: Option<ApprovalMode>) -> Result<()> {
        if folder.trim().is_empty() {
            return Err(ApiError::invalid("`folder` is empty."));
        }
        // One that is gone can still lose its trust.
        let folder = if trusted { working_dir(folder)?.into() } else { skilldock_config::resolve_path(folder) };
        let file = self.agent_registry.trust().clone();
        blocking(move || {
            let trust = mode.map(|approval_mode| Trust { approval_mode }).or_else(|| file.trust_of(&folder));
            file.set(&folder, trusted.then(|| trust.unwrap_or_default()))
        })
        .await??;
        self.follow_libraries().await;
        self.announce(LiveMessage::PermissionsChanged);
        self.announce(LiveMessage::LibraryChanged);
        Ok(())
    }

    /// Whether a folder, as a person wrote it, is too wide to be a project.
    pub fn is_broad_folder(&self, written: &str) -> bool {
        is_broad(&skilldock_config::resolve_path(written))
    }
}

impl SessionHandle<'_> {
    /// Says whether the session's folder is trusted and sandboxed, and what is granted.
    pub async fn workspace_info(self) -> Result<WorkspaceInfo> {
        let (workspace, grants) = (self.workspace().await?, self.grants().await?);
        let file = self.sessions.agent_registry.trust().clone();
        let (rules, mcp_servers) =
            (self.sessions.agent_registry.rules().all().count(), self.sessions.agent_registry.mcp_servers());
        let mcp_servers =
            mcp_servers.into_iter().filter(|(_, server)| !server.disabled).map(|(name, _)| name).collect();
        blocking(move || {
            let trust = file.trust_of(&workspace.working_dir);
            WorkspaceInfo {
                project: project_root(&workspace.working_dir).to_string_lossy().into_owned(),
                trusted: trust.is_some(),
                remembered_mode: trust.unwrap_or_default().approval_mode,
                no_sandbox: why_no_sandbox(&Permissions::new(&workspace)).map(str::to_owned),
                grants,
                rules,
                mcp_servers,
            }
        })
        .await
    }

    /// Says what the person should decide about the session's folder, if anything.
    pub async fn folder_advice(self) -> Result<Option<FolderAdvice>> {
        let folder = self.describe().await?.attributes.working_dir;
        if self.sessions.is_scratch(&folder) {
            return Ok(Some(FolderAdvice::ChooseProject));
        }
        let (library, file) = (self.library().await?, self.sessions.agent_registry.trust().clone());
        let runs_program = self.with_task(|task| task.agent().is_ok_and(|it| it.runs_program())).await?;
        blocking(move || {
            let folder = Path::new(&folder);
            let skills = library.copies().filter(|(copy, _)| copy.skill.untrusted && !copy.skill.disabled).count();
            let skills = (skills > 0).then(|| format!("{skills} skill{}", if skills == 1 { "" } else { "s" }));
            let settings = agent_settings(folder).into_iter().filter(|_| runs_program).map(str::to_owned);
            let held_back: Vec<String> = skills.into_iter().chain(settings).collect();
            let project = project_root(folder).to_string_lossy().into_owned();
            (!held_back.is_empty() && file.trust_of(folder).is_none())
                .then_some(FolderAdvice::Trust { project, held_back })
        })
        .await
    }
}

/// Copies a file or a folder. Links within are not followed, since a command may have left one that leads anywhere.
pub fn copy_files(from: &Path, to: &Path) -> std::io::Result<()> {
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    for entry in WalkDir::new(from).follow_root_links(from.is_dir()).into_iter().flatten() {
        let target: PathBuf = to.iter().chain(entry.path().strip_prefix(from).unwrap_or(entry.path())).collect();
        match entry.file_type() {
            kind if kind.is_dir() || entry.depth() == 0 && from.is_dir() => fs::create_dir_all(target)?,
            kind if kind.is_file() => _ = fs::copy(entry.path(), target)?,
            #[cfg(unix)]
            kind if kind.is_symlink() => std::os::unix::fs::symlink(fs::read_link(entry.path())?, target)?,
            _ => {}
        }
    }
    Ok(())
}
