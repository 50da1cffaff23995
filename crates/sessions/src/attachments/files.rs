//! Uploads on disk: the original in the data folder, and a copy where the session's tools can reach it.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use futures::StreamExt;
use futures::stream::BoxStream;
use sha2::{Digest, Sha256};
use skilldock_agent::attachment_path;
use skilldock_base::sha256_hex;
use skilldock_protocol::limits::{MAX_ATTACHMENT_BYTES, MAX_IMAGE_BYTES};
use skilldock_protocol::{ApiError, Attachment, ErrorCode, InputItem, SessionId, Turn};
use skilldock_tools::{CheckedPath, Permissions, Workspace};
use tokio::io::AsyncWriteExt;

use crate::{Result, SessionHandle, Sessions, blocking};

fn unsaved(error: io::Error) -> ApiError {
    ApiError::new(ErrorCode::Storage, format!("The file could not be saved: {error}."))
}

fn is_digest(name: &str) -> bool {
    name.len() == 64 && name.bytes().all(|digit| digit.is_ascii_hexdigit())
}

impl SessionHandle<'_> {
    /// Stores any file as it comes, for a message to name by its digest.
    pub async fn attach(self, mut chunks: BoxStream<'_, Result<Vec<u8>>>) -> Result<Attachment> {
        self.describe().await?;
        let folder = self.sessions.upload_folder(self.id);
        tokio::fs::create_dir_all(&folder).await.map_err(unsaved)?;
        let (file, unfinished) = tempfile::NamedTempFile::new_in(&folder).map_err(unsaved)?.into_parts();
        let (mut file, mut hasher, mut start, mut bytes) =
            (tokio::fs::File::from_std(file), Sha256::new(), Vec::new(), 0);
        while let Some(chunk) = chunks.next().await.transpose()? {
            bytes += chunk.len() as u64;
            if bytes > MAX_ATTACHMENT_BYTES {
                return Err(ApiError::new(
                    ErrorCode::TooLarge,
                    format!("A file may have {} MB.", MAX_ATTACHMENT_BYTES >> 20),
                ));
            }
            hasher.update(&chunk);
            start.extend(chunk.iter().take((MAX_IMAGE_BYTES + 1).saturating_sub(start.len())));
            file.write_all(&chunk).await.map_err(unsaved)?;
        }
        file.flush().await.and(file.sync_all().await).map_err(unsaved)?;

        let (media_type, digest) = match super::checked("", start).ok().filter(|_| bytes <= MAX_IMAGE_BYTES as u64) {
            Some((media_type, content)) => {
                let digest = sha256_hex(&content);
                self.sessions.store.save_contents(self.id, &[(&digest, &content)]).await?;
                bytes = content.len() as u64;
                (media_type, digest)
            }
            None => ("application/octet-stream", hex::encode(hasher.finalize())),
        };
        unfinished.persist(folder.join(&digest)).map_err(|failed| unsaved(failed.error))?;
        Ok(Attachment { digest, media_type: media_type.to_owned(), bytes })
    }

    /// Opens an upload as it came.
    pub async fn upload(self, digest: &str) -> Option<tokio::fs::File> {
        self.describe().await.ok()?;
        tokio::fs::File::open(self.sessions.upload_file(self.id, digest)?).await.ok()
    }
}

impl Sessions {
    pub(crate) fn upload_folder(&self, session_id: &SessionId) -> PathBuf {
        self.agent_registry.paths().data_dir.join("attachments").join(session_id.as_str())
    }

    /// None for what is not a digest.
    pub(crate) fn upload_file(&self, session_id: &SessionId, digest: &str) -> Option<PathBuf> {
        is_digest(digest).then(|| self.upload_folder(session_id).join(digest))
    }

    /// Whether a whole upload is in the session's folder, or may be. It blocks.
    pub(crate) fn has_uploads(&self, session_id: &SessionId) -> bool {
        match fs::read_dir(self.upload_folder(session_id)) {
            Ok(entries) => entries.flatten().any(|entry| is_digest(&entry.file_name().to_string_lossy())),
            Err(error) => error.kind() != io::ErrorKind::NotFound,
        }
    }

    /// Gives a fork its source's uploads. They never change, so a second name for each will do.
    pub(crate) async fn share_uploads(&self, source_id: &SessionId, fork_id: &SessionId) -> Result<()> {
        let (from, to) = (self.upload_folder(source_id), self.upload_folder(fork_id));
        let share = |entry: fs::DirEntry, to: &Path| {
            let target = to.join(entry.file_name());
            fs::create_dir_all(to)?;
            fs::hard_link(entry.path(), &target).or_else(|_| fs::copy(entry.path(), target).map(drop))
        };
        let entries = move || fs::read_dir(from).into_iter().flatten().flatten();
        blocking(move || entries().try_for_each(|entry| share(entry, &to))).await?.map_err(unsaved)
    }

    /// Copies the attachments of `turns` that are not in the scratch folder yet. Gives their folder, and the failures.
    pub(crate) async fn place_attachments(
        &self,
        session_id: &SessionId,
        workspace: &Workspace,
        turns: &[Turn],
    ) -> Result<(PathBuf, Vec<String>)> {
        let for_check = workspace.clone();
        let permissions = blocking(move || Permissions::new(&for_check)).await?;
        let (folder, mut failures) = (permissions.scratch_dir.join("attachments"), Vec::new());
        let items = turns.iter().flat_map(|turn| &turn.message.input.items);
        for item in items.filter(|item| !matches!(item, InputItem::File { path: Some(_), .. })) {
            let Some(digest) = item.digest() else { continue };
            let target = attachment_path(&folder, digest, item.name());
            if tokio::fs::try_exists(&target).await.unwrap_or(false) {
                continue;
            }
            let mut source: Box<dyn Read + Send> = match self.upload_file(session_id, digest).map(File::open) {
                Some(Ok(file)) => Box::new(file),
                _ => match self.store.content(session_id, digest).await? {
                    Some(bytes) => Box::new(io::Cursor::new(bytes)),
                    None => {
                        failures.push(format!("The attachment {} is no longer in the data folder.", item.name()));
                        continue;
                    }
                },
            };
            let scratch = permissions.scratch_dir.clone();
            // With no link followed, since commands write here too.
            let copy = move || {
                fs::create_dir_all(&scratch)?;
                CheckedPath::within(&scratch, String::new(), target)?.replace_from(&mut source)
            };
            let failure = blocking(copy).await?.err();
            failures.extend(failure.map(|error| format!("{} could not be saved for the tools: {error}.", item.name())));
        }
        Ok((folder, failures))
    }
}
