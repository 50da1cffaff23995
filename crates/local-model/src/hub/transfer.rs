//! One file's way to the disk: resumed where that is safe, and named only when whole.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use reqwest::header::{CONTENT_RANGE, CONTENT_TYPE};
use reqwest::{Response, StatusCode};
use ring::digest;
use tokio::fs;
use tokio::io::AsyncWriteExt;
use tokio_util::sync::CancellationToken;

use super::client::{HubClient, RemoteFile};
use super::{DownloadError, Progress};
use crate::store::partial;

pub fn disk_fault(path: &Path, error: &io::Error) -> DownloadError {
    DownloadError::Failed(format!("{} could not be written: {error}.", path.display()))
}

/// Returns the file's length. `usual_bytes` stands in where the hub states none.
pub async fn fetch(
    hub: &HubClient<'_>,
    name: &str,
    target: &Path,
    usual_bytes: u64,
    progress: Progress<'_>,
) -> Result<u64, DownloadError> {
    let (part, version_file) = (partial(target), target.with_added_extension("etag"));
    let disk = |error: io::Error| disk_fault(&part, &error);
    let (remote, start) = resume(hub, name, &part, &version_file).await?;
    let RemoteFile { mut response, version, sha256 } = remote;
    if response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"text/html")) {
        return Err(DownloadError::Failed(format!(
            "A web page came in place of {name}. Check HF_ENDPOINT and your proxy."
        )));
    }
    let stated = content_range(&response).map(|(_, total)| total).or(response.content_length());
    let total = stated.unwrap_or(usual_bytes);

    let mut file = fs::OpenOptions::new().create(true).append(true).open(&part).await.map_err(disk)?;
    // Old bytes go before the new version is recorded, so that a crash cannot pair the two.
    file.set_len(start).await.map_err(disk)?;
    fs::write(&version_file, version.unwrap_or_default()).await.map_err(disk)?;
    let mut done = start;
    let received = async {
        while done <= total
            && let Some(bytes) = hub.wait(response.chunk(), "broke off the download").await?
        {
            file.write_all(&bytes).await.map_err(disk)?;
            done += bytes.len() as u64;
            progress(done.min(total), total);
        }
        Ok(())
    }
    .await;
    file.flush().await.map_err(disk)?;
    received?;
    if done < total {
        return Err(DownloadError::Failed(format!(
            "{name} ended after {done} of {total} bytes. Try again to get the rest."
        )));
    }
    file.sync_all().await.map_err(disk)?;
    drop(file);

    let is_intact = match sha256 {
        _ if done > total => false,
        Some(expected) => checksum(part.clone(), hub.cancel.clone()).await?.eq_ignore_ascii_case(&expected),
        None => true,
    };
    if !is_intact {
        fs::remove_file(&part).await.map_err(disk)?;
        return Err(DownloadError::Failed(format!("{name} arrived damaged, and was thrown away. Try again.")));
    }
    fs::rename(&part, target).await.map_err(disk)?;
    fs::remove_file(&version_file).await.map_err(disk)?;
    Ok(done)
}

/// Gives a response and the offset at which its body belongs.
async fn resume(
    hub: &HubClient<'_>,
    name: &str,
    part: &Path,
    version_file: &Path,
) -> Result<(RemoteFile, u64), DownloadError> {
    let kept_version = fs::read_to_string(version_file).await.ok().filter(|version| !version.is_empty());
    // The last byte is asked for again, since a range that starts at the end of a file is an error.
    let start = fs::metadata(part).await.map_or(0, |metadata| metadata.len().saturating_sub(1));
    if start > 0 && kept_version.is_some() {
        let remote = hub.get(name, start).await?;
        if remote.response.status() == StatusCode::OK {
            return Ok((remote, 0));
        }
        if remote.version == kept_version && content_range(&remote.response).is_some_and(|(from, _)| from == start) {
            return Ok((remote, start));
        }
    }
    Ok((hub.get(name, 0).await?, 0))
}

/// The first byte sent, and the length of the whole file.
fn content_range(response: &Response) -> Option<(u64, u64)> {
    let header = response.headers().get(CONTENT_RANGE)?.to_str().ok()?;
    let (range, total) = header.strip_prefix("bytes ")?.split_once('/')?;
    Some((range.split_once('-')?.0.parse().ok()?, total.parse().ok()?))
}

async fn checksum(path: PathBuf, cancel: CancellationToken) -> Result<String, DownloadError> {
    let hash = move || {
        let unreadable = |error| DownloadError::Failed(format!("{} could not be read back: {error}.", path.display()));
        let mut file = std::fs::File::open(&path).map_err(unreadable)?;
        let mut context = digest::Context::new(&digest::SHA256);
        let mut buffer = vec![0; 1 << 20];
        while !cancel.is_cancelled() {
            match file.read(&mut buffer).map_err(unreadable)? {
                0 => return Ok(hex::encode(context.finish())),
                count => context.update(&buffer[..count]),
            }
        }
        Err(DownloadError::Paused)
    };
    skilldock_base::blocking(hash).await.map_err(|error| DownloadError::Failed(error.message))?
}
