//! Where each size's files are on this machine.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::catalog::{FILES, PUBLISHER, Size};
use crate::folder;

pub struct ModelStore {
    pub root: PathBuf,
    pub hub_cache: Option<PathBuf>,
}

pub struct ModelFolder {
    pub folder: PathBuf,
    pub source: Source,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Chosen,
    Downloaded,
    HubCache,
}

/// The name of a file until it is whole.
pub fn partial(file: &Path) -> PathBuf {
    file.with_added_extension("part")
}

impl ModelStore {
    pub fn download_folder(&self, size: &Size) -> PathBuf {
        self.root.join(size.id)
    }

    pub fn find(&self, size: &Size) -> Option<ModelFolder> {
        let whole =
            |folder: PathBuf, source| folder::missing(&folder).is_empty().then_some(ModelFolder { folder, source });
        let chosen = fs::read_to_string(self.choice_file(size)).ok();
        chosen
            .and_then(|path| whole(path.into(), Source::Chosen))
            .or_else(|| whole(self.download_folder(size), Source::Downloaded))
            .or_else(|| self.snapshots(size).into_iter().find_map(|folder| whole(folder, Source::HubCache)))
    }

    pub fn kept_bytes(&self, size: &Size) -> u64 {
        let files = FILES.map(|name| self.download_folder(size).join(name));
        let found = files.iter().filter_map(|file| fs::metadata(file).or_else(|_| fs::metadata(partial(file))).ok());
        found.map(|metadata| metadata.len()).sum()
    }

    pub fn choose(&self, size: &Size, folder: &str) -> io::Result<()> {
        let file = self.choice_file(size);
        fs::create_dir_all(&self.root)?;
        fs::write(partial(&file), folder)?;
        fs::rename(partial(&file), file)
    }

    /// Deletes only what was downloaded here; files from elsewhere are just forgotten.
    pub fn remove(&self, size: &Size) -> io::Result<()> {
        let downloads = self.download_folder(size);
        match self.find(size).map(|found| found.source) {
            Some(Source::Chosen) => fs::remove_file(self.choice_file(size)),
            Some(Source::HubCache) => {
                fs::create_dir_all(&self.root).and_then(|()| fs::write(self.skip_cache_file(size), ""))
            }
            _ if downloads.exists() => fs::remove_dir_all(downloads),
            _ => Ok(()),
        }
    }

    fn choice_file(&self, size: &Size) -> PathBuf {
        self.root.join(format!("{}.folder", size.id))
    }

    fn skip_cache_file(&self, size: &Size) -> PathBuf {
        self.root.join(format!("{}.skip-hub-cache", size.id))
    }

    /// The revisions in the hub's cache, with that of the main branch first.
    fn snapshots(&self, size: &Size) -> Vec<PathBuf> {
        let Some(cache) = self.hub_cache.as_ref().filter(|_| !self.skip_cache_file(size).exists()) else {
            return Vec::new();
        };
        let repository = cache.join(format!("models--{PUBLISHER}--{}", size.id));
        let main = fs::read_to_string(repository.join("refs/main")).unwrap_or_default();
        let entries = fs::read_dir(repository.join("snapshots")).into_iter().flatten().flatten();
        let mut folders: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
        folders.sort_by_key(|folder| (!folder.ends_with(main.trim()), folder.clone()));
        folders
    }
}
