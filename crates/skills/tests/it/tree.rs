use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use skilldock_skills::{Environment, FindingKind, Library, Sources};
use tempfile::TempDir;

/// A scratch folder. Paths are relative to it.
pub struct Tree(TempDir);

impl Tree {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.with_parent(file);
        fs::write(&path, content).unwrap();
        path
    }

    /// A well-formed skill whose description is its folder's path.
    pub fn skill(&self, folder: &str) -> PathBuf {
        self.described(folder, folder)
    }

    pub fn described(&self, folder: &str, description: &str) -> PathBuf {
        let name = folder.rsplit('/').next().unwrap();
        let text = format!("---\nname: {name}\ndescription: {description}\n---\nBody.\n");
        self.write(&format!("{folder}/SKILL.md"), text)
    }

    pub fn set_day(&self, folder: &str, day: u64) {
        let file = File::options().write(true).open(self.path(folder).join("SKILL.md")).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(day * 86_400)).unwrap();
    }

    #[cfg(unix)]
    pub fn link(&self, link: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.with_parent(link)).unwrap();
    }

    pub fn rename(&self, from: &str, to: &str) {
        fs::rename(self.path(from), self.with_parent(to)).unwrap();
    }

    pub fn remove(&self, folder: &str) {
        fs::remove_dir_all(self.path(folder)).unwrap();
    }

    pub fn sources(&self, roots: &[&str]) -> Sources {
        Sources::folders(roots.iter().map(|root| self.path(root)).collect())
    }

    pub fn scan(&self, roots: &[&str]) -> Library {
        Library::scan(&self.sources(roots))
    }

    /// The standard roots, with `home` as the home folder.
    pub fn standard(&self, working_dir: &str) -> Sources {
        Sources::standard(Environment::with_home(self.path("home")), self.path(working_dir))
    }

    pub fn scan_from(&self, working_dir: &str) -> Library {
        Library::scan(&self.standard(working_dir))
    }

    fn with_parent(&self, relative: &str) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }
}

pub fn paths(library: &Library) -> Vec<&str> {
    library.skills().map(|skill| &*skill.relative_path).collect()
}

pub fn descriptions(library: &Library) -> Vec<&str> {
    library.skills().map(|skill| &*skill.description).collect()
}

pub fn kinds(library: &Library) -> Vec<FindingKind> {
    library.problems().iter().map(|problem| problem.finding.kind).collect()
}
