//! The git applets, on real repositories.

mod diff;
mod safety;
mod status;

use std::path::PathBuf;
use std::process::Command;

use skilldock_applets::git;
use skilldock_base::permissions::{Permissions, Workspace};
use skilldock_protocol::{GitAction, GitDiffQuery, GitOutcome, GitSection, GitView, RepoDiff, RepoStatus};
use tempfile::TempDir;

/// A new repository in `repo/`, with room beside it.
struct Fixture {
    _temp: TempDir,
    base: PathBuf,
    /// From `base`.
    working_dir: &'static str,
}

impl Fixture {
    fn new(script: &str) -> Self {
        let temp = TempDir::new().unwrap();
        let fixture = Self { base: temp.path().canonicalize().unwrap(), _temp: temp, working_dir: "repo" };
        std::fs::create_dir(fixture.base.join("repo")).unwrap();
        fixture.sh(&format!("start\n{script}"));
        fixture
    }

    /// Runs in `repo/`. `start` makes a repository, and `save` commits everything.
    fn sh(&self, script: &str) -> String {
        let helpers = "start() { git init -qb main; git config user.name Test; git config user.email test@example.com
                git config commit.gpgsign false; }
            save() { git add -A; git commit -qm save; }";
        let mut command = Command::new("sh");
        command.args(["-ec", &format!("{helpers}\n{script}")]).current_dir(self.base.join("repo"));
        command.env("BASE", &self.base).env("GIT_CONFIG_GLOBAL", "/dev/null").env_remove("GIT_NO_LAZY_FETCH");
        let output = command.output().unwrap();
        assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    fn permissions(&self) -> Permissions {
        Permissions::new(&Workspace {
            working_dir: self.base.join(self.working_dir),
            scratch_dir: self.base.join("scratch"),
            skill_folders: Vec::new(),
            private_paths: vec![self.base.join("repo/private")],
            secret_variables: vec!["HOME".to_owned()],
            ..Workspace::default()
        })
    }

    fn status(&self) -> RepoStatus {
        ready(git::status(&self.permissions(), ".").unwrap())
    }

    fn listing(&self) -> Vec<String> {
        let files = self.status().files;
        files.iter().map(|file| format!("{:?} {:?} {}", file.section, file.change, file.path)).collect()
    }

    fn diff(&self, file: Option<&str>, staged: bool) -> RepoDiff {
        ready(git::diff(&self.permissions(), &query(file, staged)).unwrap()).unwrap()
    }

    fn shift(&self, section: GitSection, file: Option<&str>) {
        let action = GitAction::Move { section, file: file.map(str::to_owned) };
        let outcome = git::act(&self.permissions(), ".", &action).unwrap();
        assert!(outcome.done, "{}", outcome.words);
    }

    fn staged(&self) -> Vec<skilldock_protocol::GitFile> {
        match git::status(&self.permissions(), ".").unwrap() {
            GitView::Ready(status) => status.staged_files(),
            _ => Vec::new(),
        }
    }

    fn commit(&self, message: &str, staged: usize) -> GitOutcome {
        git::act(
            &self.permissions(),
            ".",
            &GitAction::Commit { message: message.to_owned(), staged, listed: self.staged() },
        )
        .unwrap()
    }
}

fn query(file: Option<&str>, staged: bool) -> GitDiffQuery {
    GitDiffQuery { path: ".".into(), file: file.map(str::to_owned), staged, known: None }
}

fn ready<T: std::fmt::Debug>(view: GitView<T>) -> T {
    match view {
        GitView::Ready(value) => value,
        other => panic!("{other:?}"),
    }
}

const CONFLICT: &str = "echo base > a; save; git checkout -qb other; echo theirs > a; save
    git checkout -q main; echo ours > a; save; git merge other || true";
