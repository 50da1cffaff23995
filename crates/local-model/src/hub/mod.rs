//! Downloads from Hugging Face, or from a hub that speaks like it.

mod client;
mod settings;
mod transfer;

use std::path::Path;

use tokio_util::sync::CancellationToken;

use crate::catalog::{FILES, Size};
use client::HubClient;
pub use settings::HubSettings;

/// Why a download ended early.
pub enum DownloadError {
    Paused,
    Refused(String),
    Failed(String),
}

/// Takes the bytes done and the bytes in all.
type Progress<'a> = &'a (dyn Fn(u64, u64) + Sync);

/// Fetches the files that `folder` lacks.
pub async fn download(
    settings: &HubSettings,
    size: &Size,
    folder: &Path,
    cancel: &CancellationToken,
    progress: Progress<'_>,
) -> Result<(), DownloadError> {
    let hub = HubClient::new(settings, size, cancel)?;
    tokio::fs::create_dir_all(folder).await.map_err(|error| transfer::disk_fault(folder, &error))?;
    let mut before = 0;
    for (index, name) in FILES.into_iter().enumerate() {
        let file = folder.join(name);
        let after: u64 = size.file_bytes[index + 1..].iter().sum();
        before += match tokio::fs::metadata(&file).await {
            Ok(metadata) => metadata.len(),
            Err(_) => {
                let progress = |done, total| progress(before + done, before + total + after);
                transfer::fetch(&hub, name, &file, size.file_bytes[index], &progress).await?
            }
        };
    }
    Ok(())
}
