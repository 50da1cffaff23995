//! Reads the frontmatter of one skill file, unless an earlier scan's result still holds.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use crate::finding::{Finding, FindingKind};
use crate::folder::Kind;
use crate::parse::{Parsed, parse_head, parse_skill};
use crate::read::MAX_FILE_BYTES;
use crate::walk::{FoundFile, unreachable_path};

/// Enough for nearly every frontmatter.
const HEAD_BYTES: u64 = 2048;
/// Within the coarsest file system's clock tick, a file can change again and keep its stamp.
const CLOCK_TICK: Duration = Duration::from_secs(2);

/// Differs whenever a file does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Stamp {
    pub size: u64,
    pub modified: SystemTime,
    /// Catches tools that put the modification time back.
    #[cfg(unix)]
    changed: (i64, i64),
}

impl Stamp {
    pub const NONE: Self = Self {
        size: 0,
        modified: SystemTime::UNIX_EPOCH,
        #[cfg(unix)]
        changed: (0, 0),
    };

    fn of(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        Self {
            size: metadata.len(),
            modified: metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH),
            #[cfg(unix)]
            changed: (metadata.ctime(), metadata.ctime_nsec()),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Loaded {
    pub stamp: Stamp,
    pub parsed: Arc<Parsed>,
}

/// The files of one scan, for the next to reuse.
#[derive(Default)]
pub(crate) struct Cache(HashMap<OsString, Loaded>);

impl Cache {
    pub fn keep(&mut self, path: PathBuf, loaded: Loaded, scan_started: SystemTime) {
        if scan_started.duration_since(loaded.stamp.modified).is_ok_and(|age| age > CLOCK_TICK) {
            self.0.insert(path.into(), loaded);
        }
    }

    pub fn load(&self, found: &FoundFile, id: &str) -> Result<Loaded, Finding> {
        let path = &found.place.path;
        let known = self.0.get(path.as_os_str());
        // Asking an open file saves a walk along its path. Opening a pipe, though, waits for a writer.
        let open = (found.kind == Kind::File && known.is_none()).then(|| found.open().ok()).flatten();
        let metadata = open.as_ref().map_or_else(|| fs::metadata(path), File::metadata);
        let metadata = metadata.map_err(|error| unreachable_path(path, &error))?;
        if !metadata.is_file() {
            let what = if metadata.is_dir() { "a folder" } else { "a pipe, socket or device" };
            return Err(Finding::error(FindingKind::NotAFile, format!("This is {what}, not a file.")));
        }
        let stamp = Stamp::of(&metadata);
        if stamp.size > MAX_FILE_BYTES {
            let message = "The file is over 2 MB. Move the bulk of it into files beside it.";
            return Err(Finding::error(FindingKind::TooLarge, message));
        }
        if let Some(known) = known.filter(|known| known.stamp == stamp) {
            return Ok(known.clone());
        }
        let file = open.map_or_else(|| File::open(path), Ok);
        let parsed = file.and_then(|file| read(file, stamp.size, id)).map_err(|error| {
            let message = format!("The file cannot be read: {}.", error.kind());
            Finding::error(FindingKind::Unreadable, message)
        })?;
        Ok(Loaded { stamp, parsed: Arc::new(parsed) })
    }
}

fn read(file: File, size: u64, id: &str) -> io::Result<Parsed> {
    let mut bytes = Vec::with_capacity(HEAD_BYTES as usize);
    (&file).take(size.min(HEAD_BYTES)).read_to_end(&mut bytes)?;
    if size > HEAD_BYTES {
        if let Some(parsed) = parse_head(&bytes, id) {
            return Ok(parsed);
        }
        file.take(size - HEAD_BYTES).read_to_end(&mut bytes)?;
    }
    Ok(parse_skill(&bytes, id))
}
