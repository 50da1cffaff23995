#![cfg(unix)]

use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use skilldock_protocol::{CopyFolder, FileChange, FolderChanges};
use skilldock_service::library::{copies_of, copy_over, diff_folders, preview_copy};
use skilldock_skills::install::RECORD_FILE;
use skilldock_skills::{Environment, Library, Sources};
use tempfile::TempDir;

const CLAUDE: &str = "home/.claude/skills/oars";
const CODEX: &str = "home/.codex/skills/oars";
const SHARED: &str = "home/.agents/skills/oars";
const PROJECT: &str = "project/.claude/skills/oars";
const STARTER: &str = "starters/oars";

struct Disk(TempDir);

impl Disk {
    /// Each skill has this body, and is newer than the one before.
    fn with(skills: &[(&str, &str)]) -> Self {
        let disk = Self(TempDir::new().unwrap());
        for (second, (folder, body)) in (1..).zip(skills) {
            disk.write(folder, "SKILL.md", &format!("---\nname: oars\ndescription: Row.\n---\n{body}\n"));
            let file = File::open(disk.path(folder).join("SKILL.md")).unwrap();
            file.set_modified(UNIX_EPOCH + Duration::from_secs(second)).unwrap();
        }
        disk
    }

    fn path(&self, folder: &str) -> PathBuf {
        self.0.path().join(folder)
    }

    fn write(&self, folder: &str, name: &str, text: &str) {
        let path = self.path(folder).join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn link(&self, link: &str, to: &str) {
        fs::create_dir_all(self.path(link).parent().unwrap()).unwrap();
        symlink(self.path(to), self.path(link)).unwrap();
    }

    fn library(&self) -> Library {
        let sources = Sources::standard(Environment::with_home(self.path("home")), self.path("project"));
        Library::scan(&sources.with_starters(self.path("starters")))
    }

    fn key(&self, folder: &str) -> String {
        let library = self.library();
        let found =
            library.copies().find(|(copy, _)| PathBuf::from(&copy.skill.skill_path).starts_with(self.path(folder)));
        found.unwrap().0.skill.key.clone()
    }

    fn copy(&self, folder: &str) -> CopyFolder {
        copies_of(&self.library(), &self.key(folder)).remove(0).copies.remove(0)
    }

    fn preview(&self, from: &str, to: &str) -> FolderChanges {
        preview_copy(&self.library(), &self.key(from), &self.key(to)).unwrap()
    }

    fn apply(&self, from: &str, to: &str, token: &str) -> Result<(), String> {
        copy_over(&self.library(), &self.key(from), &self.key(to), token).map_err(|error| error.message)
    }
}

#[test]
fn identical_folders_go_together_and_a_link_is_no_copy() {
    let disk = Disk::with(&[(CLAUDE, "a"), (CODEX, "a"), (PROJECT, "a")]);
    disk.link(SHARED, CLAUDE);
    disk.write(CODEX, RECORD_FILE, "{}");
    for (folder, text) in [(CLAUDE, "one"), (CODEX, "one"), (PROJECT, "two")] {
        disk.write(folder, "references/a.md", text);
    }
    let groups = copies_of(&disk.library(), &disk.key(CLAUDE));
    assert_eq!(groups.iter().map(|group| group.copies.len()).collect::<Vec<_>>(), [2, 1]);
    let this = &groups[0].copies[0];
    assert_eq!(this.paths, [CLAUDE, SHARED].map(|folder| disk.path(folder).display().to_string()));
    assert_eq!(this.seen_by, ["Claude Code", "Codex", "Skilldock"]);
}

#[test]
fn each_loser_is_told_the_rule_that_put_it_out() {
    let disk = Disk::with(&[(PROJECT, "a"), (CODEX, "b"), (CLAUDE, "c"), (STARTER, "d")]);
    assert!(disk.copy(CODEX).wins);
    assert_eq!(disk.copy(PROJECT).reason, "Loses to the winner: between tools, the newer SKILL.md wins.");
    assert_eq!(disk.copy(STARTER).reason, "Loses to the winner: a starter gives way to any other copy.");
    let start = format!("Loses to {}: a project's copy comes before", disk.path(PROJECT).display());
    assert!(disk.copy(CLAUDE).reason.starts_with(&start));
}

#[test]
fn copying_over_does_what_was_shown_and_keeps_the_target_disabled() {
    let disk = Disk::with(&[(CLAUDE, "new"), (CODEX, "old")]);
    disk.write(CLAUDE, "run.sh", "echo\n");
    fs::set_permissions(disk.path(CLAUDE).join("run.sh"), fs::Permissions::from_mode(0o755)).unwrap();
    disk.write(CODEX, ".notes", "mine\n");
    [CLAUDE, CODEX].iter().for_each(|folder| disk.write(folder, RECORD_FILE, "{}"));
    fs::rename(disk.path(CODEX).join("SKILL.md"), disk.path(CODEX).join(".SKILL.md")).unwrap();
    disk.link(SHARED, CODEX);

    let preview = disk.preview(CLAUDE, SHARED);
    let files: Vec<_> = preview.files.iter().map(|file| (&*file.path, file.change)).collect();
    assert_eq!(
        files,
        [("SKILL.md", FileChange::Changed), (".notes", FileChange::Removed), ("run.sh", FileChange::Added)]
    );
    assert_eq!(preview.notes.len(), 2);
    disk.apply(CLAUDE, SHARED, &preview.token.unwrap()).unwrap();

    assert_eq!(diff_folders(&disk.path(CODEX), &disk.path(CLAUDE)), []);
    assert!(disk.copy(CODEX).disabled && disk.path(SHARED).is_symlink());
    assert!(!disk.path(CODEX).join(RECORD_FILE).exists());
}

#[test]
fn an_edit_of_either_side_after_the_preview_stops_the_copy() {
    for edited in [CLAUDE, CODEX] {
        let disk = Disk::with(&[(CLAUDE, "new"), (CODEX, "old")]);
        let token = disk.preview(CLAUDE, CODEX).token.unwrap();
        disk.write(edited, "late.md", "late");
        assert!(disk.apply(CLAUDE, CODEX, &token).unwrap_err().contains("has changed since"));
        assert!(fs::read_to_string(disk.path(CODEX).join("SKILL.md")).unwrap().ends_with("old\n"));
    }
}

#[test]
fn plugins_starters_links_to_them_and_repositories_are_not_overwritten() {
    let plugin = "home/.claude/plugins/cache/boat/skills/oars";
    let disk = Disk::with(&[(CLAUDE, "a"), (STARTER, "b"), (CODEX, "c"), (plugin, "d")]);
    let install_path = disk.path("home/.claude/plugins/cache/boat");
    let registry = format!(r#"{{"version":1,"plugins":{{"boat@shop":{{"installPath":{install_path:?}}}}}}}"#);
    disk.write("home/.claude/plugins", "installed_plugins.json", &registry);
    disk.link(SHARED, STARTER);
    disk.write(CODEX, ".git/HEAD", "ref");
    for (target, why) in [(plugin, "plugin"), (STARTER, "own copy"), (SHARED, "own copy"), (CODEX, "git repository")] {
        let preview = disk.preview(CLAUDE, target);
        assert!(preview.token.is_none() && preview.notes[0].contains(why), "{preview:?}");
        assert!(disk.apply(CLAUDE, target, "").unwrap_err().contains(why));
    }
}
