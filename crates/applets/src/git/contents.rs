//! The two sides of a change, as raw bytes that pass through none of the repository's programs.

use std::collections::HashMap;
use std::io::{self, Read};
use std::path::Path;

use skilldock_base::permissions::Access;
use skilldock_protocol::ApiError;

use super::porcelain::{Entry, Version};
use super::repo::Repo;
use super::run::{VIEW_TIME, run};

const MAX_FILE_BYTES: usize = 2 * 1024 * 1024;
/// For the stored versions of one answer, and again for those on disk.
const MAX_TOTAL_BYTES: usize = 16 * 1024 * 1024;
const SUBMODULE_MODE: &str = "160000";
/// Git looks this far for a zero byte.
const BINARY_PROBE_BYTES: usize = 8000;
pub(super) const OPEN_ALONE: &str = "There is too much to show at once. Click the file's name to see it alone.";

/// A text, or the reason why there is none to show.
type Content = Result<Vec<u8>, String>;

pub(super) struct Contents<'a> {
    repo: &'a Repo<'a>,
    stored: HashMap<String, Content>,
    disk_budget: usize,
}

impl<'a> Contents<'a> {
    pub fn load(repo: &'a Repo<'a>, entries: &[Entry]) -> Result<Self, ApiError> {
        let mut ids = String::new();
        for version in entries.iter().flat_map(|entry| [&entry.old, &entry.new]) {
            if let Version::Stored { mode, id } = version
                && mode != SUBMODULE_MODE
            {
                ids.extend([id, "\n"]);
            }
        }
        let sizes = repo.view(&["cat-file", "--batch-check=%(objectname) %(objectsize)"], ids.as_bytes())?;
        let sizes = String::from_utf8_lossy(&sizes);
        let (mut stored, mut wanted, mut budget) = (HashMap::new(), Vec::new(), MAX_TOTAL_BYTES);
        for (id, size) in sizes.lines().filter_map(|line| line.split_once(' ')) {
            let Ok(size) = size.parse() else { continue };
            match take_from_budget(size, &mut budget) {
                Ok(()) => wanted.push((id, size)),
                Err(reason) => _ = stored.insert(id.to_owned(), Err(reason)),
            }
        }
        let ids: String = wanted.iter().flat_map(|(id, _)| [*id, "\n"]).collect();
        let output = repo.view(&["cat-file", "--batch=%(objectname)"], ids.as_bytes())?;
        let mut start = 0;
        for (id, size) in wanted {
            // A line break follows both the name and the content.
            start += id.len() + 1;
            stored.extend(output.get(start..start + size).map(|bytes| (id.to_owned(), Ok(bytes.to_vec()))));
            start += size + 1;
        }
        Ok(Self { repo, stored, disk_budget: MAX_TOTAL_BYTES })
    }

    pub fn sides(&mut self, entry: &Entry) -> Result<(Vec<u8>, Vec<u8>), String> {
        let (old, mut new) = (self.side(&entry.path, &entry.old)?, self.side(&entry.path, &entry.new)?);
        if [&old, &new].iter().any(|bytes| bytes[..bytes.len().min(BINARY_PROBE_BYTES)].contains(&0)) {
            return Err("This is a binary file, so it has no lines to compare.".to_owned());
        }
        let is_tracked_on_disk = matches!(entry.new, Version::OnDisk { mode: Some(_) });
        if is_tracked_on_disk && new.contains(&b'\r') && !old.contains(&b'\r') && self.is_stored_with_lf(&entry.path) {
            let lines = new.split_inclusive(|byte| *byte == b'\n');
            let with_lf = lines.flat_map(|line| line.strip_suffix(b"\r\n").map_or([line, &[]], |text| [text, b"\n"]));
            new = with_lf.flatten().copied().collect();
        }
        Ok((old, new))
    }

    fn side(&mut self, path: &Path, version: &Version) -> Content {
        match version {
            Version::Absent => Ok(Vec::new()),
            Version::Stored { mode, id } if mode == SUBMODULE_MODE => Ok(format!("Submodule at {id}\n").into_bytes()),
            Version::Stored { id, .. } => (self.stored.get(id).cloned())
                .unwrap_or_else(|| Err("This clone lacks the stored version, and viewing fetches nothing.".to_owned())),
            Version::OnDisk { .. } => {
                self.read(&self.repo.root.join(path)).unwrap_or_else(|error| Err(format!("It cannot be read: {error}")))
            }
        }
    }

    fn read(&mut self, path: &Path) -> io::Result<Content> {
        let locate = |path: &Path| self.repo.permissions.locate(path, Access::Read).map_err(io::Error::other);
        let (parent, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::IsADirectory)?;
        let folder = locate(parent)?.open_folder()?;
        let metadata = folder.symlink_metadata(name)?;
        if metadata.is_symlink() {
            // Git stores where a link points, never what is there.
            return Ok(Ok(folder.read_link_contents(name)?.into_os_string().into_encoded_bytes()));
        }
        if metadata.is_dir() {
            return Ok(Err("This is a repository of its own. Open its status to see what changed there.".to_owned()));
        }
        let file = locate(path)?.open_file()?;
        if let Err(reason) =
            take_from_budget(usize::try_from(metadata.len()).unwrap_or(usize::MAX), &mut self.disk_budget)
        {
            return Ok(Err(reason));
        }
        let mut bytes = Vec::new();
        file.take(MAX_FILE_BYTES as u64).read_to_end(&mut bytes)?;
        Ok(Ok(bytes))
    }

    /// Whether staging would turn the file's CRLF into LF, which then is no change.
    fn is_stored_with_lf(&self, path: &Path) -> bool {
        let listing = run(self.repo.viewer().args(["ls-files", "--eol", "--"]).arg(path), &[], VIEW_TIME);
        let listing = listing.map(|output| output.message()).unwrap_or_default();
        let facts = listing.split('\t').next().unwrap_or_default();
        match facts.split_once("attr/").map_or("", |(_, attribute)| attribute.trim()) {
            "" => (self.repo.view(&["config", "--type=bool-or-str", "core.autocrlf"], &[]))
                .is_ok_and(|value| value.trim_ascii() != b"false"),
            attribute => attribute != "-text",
        }
    }
}

fn take_from_budget(size: usize, budget: &mut usize) -> Result<(), String> {
    if size > MAX_FILE_BYTES {
        return Err(format!("This file is too large to compare: the limit is {} MiB.", MAX_FILE_BYTES >> 20));
    }
    *budget = budget.checked_sub(size).ok_or(OPEN_ALONE)?;
    Ok(())
}
