//! Which files the model has seen, and as what.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use skilldock_base::permissions::real_path;
use skilldock_base::sha256_hex;
use skilldock_protocol::{InputItem, SeenFile, Turn};

/// The files whose content is in a session's history. It follows the transcript, so an edit or a fork gets it right.
#[derive(Debug, Clone, Default)]
pub struct SeenFiles {
    digests: HashMap<PathBuf, String>,
    /// The person attached these with `@`, which is consent to read them.
    mentioned: HashSet<PathBuf>,
}

impl SeenFiles {
    /// What `turns` have read, written and attached. It touches the disk.
    pub fn of(turns: &[Turn], working_dir: &Path) -> Self {
        let mut seen = Self::default();
        for turn in turns {
            for item in &turn.message.input.items {
                if let InputItem::File { path: Some(path), digest: Some(digest), .. } = item
                    && let Some(real) = real_path(&working_dir.join(path))
                {
                    seen.mentioned.insert(real.clone());
                    seen.digests.insert(real, digest.to_string());
                }
            }
            turn.results().filter_map(|result| result.seen.as_deref()).for_each(|file| seen.add(file));
        }
        seen
    }

    pub(crate) fn add(&mut self, file: &SeenFile) {
        self.digests.insert(PathBuf::from(&file.path), file.digest.clone());
    }

    pub(crate) fn is_mentioned(&self, real: &Path) -> bool {
        self.mentioned.contains(real)
    }

    pub(super) fn knowledge(&self, real: &Path, text: &str) -> Knowledge {
        match self.digests.get(real) {
            None => Knowledge::Unread,
            Some(digest) if *digest == sha256_hex(text.as_bytes()) => Knowledge::Current,
            Some(_) => Knowledge::Stale,
        }
    }
}

/// What the model knows of a file as it is now.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Knowledge {
    Unread,
    Stale,
    Current,
}

pub(super) fn seen_file(real: &Path, text: &str) -> Box<SeenFile> {
    Box::new(SeenFile { path: real.to_string_lossy().into_owned(), digest: sha256_hex(text.as_bytes()) })
}
