use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use skilldock_base::permissions::{Access, Permissions, Workspace};
use skilldock_protocol::PathAccess;
use tempfile::TempDir;

const OUTSIDE: Result<&str, &str> = Err("outside the project folder");
const PRIVATE: Result<&str, &str> = Err("Skilldock's own config or data");

/// A project folder that holds the config and the data, beside a skill and other folders.
fn workspace() -> (TempDir, PathBuf, Workspace) {
    let folder = TempDir::new().unwrap();
    let root = folder.path().canonicalize().unwrap();
    for inner in ["work/data/scratch/own", "work/.git/hooks", "work/inner/store", "work-too", "outside", "skill"] {
        fs::create_dir_all(root.join(inner)).unwrap();
        fs::write(root.join(inner).join("file"), "").unwrap();
    }
    for (link, target) in [
        ("work/to-file", "../outside/file"),
        ("work/to-folder", "../outside"),
        ("work/dangling", "../outside/new"),
        ("work/loop", "loop"),
        ("work/to-data", "data"),
        ("work/to-inner", "../work/inner"),
        ("work/config.json", "real.json"),
        ("work/hooks", ".git/hooks"),
        ("work/inner/.git", "store"),
        ("skill/way-out", "../outside/file"),
    ] {
        symlink(target, root.join(link)).unwrap();
    }
    let workspace = Workspace {
        working_dir: root.join("work"),
        scratch_dir: root.join("work/data/scratch/own"),
        skill_folders: vec![root.join("skill")],
        private_paths: vec![root.join("work/data"), root.join("work/config.json")],
        secret_variables: vec!["FOR_THE_MODEL".into()],
        ..Workspace::default()
    };
    (folder, root, workspace)
}

#[test]
fn a_path_is_judged_by_where_it_leads() {
    let (_folder, root, workspace) = workspace();
    let permissions = Permissions::new(&workspace);
    let (absolute, long) = (root.join("outside/file"), "a/".repeat(3000));
    // The path, and how it is shown or why it is refused.
    let cases = [
        ("", Ok(".")),
        ("new/file", Ok("new/file")),
        ("../work/file", Ok("file")),
        ("to-inner/new", Ok("inner/new")),
        ("data-too", Ok("data-too")),
        ("data/scratch/own/note", Ok("data/scratch/own/note")),
        ("..", OUTSIDE),
        ("../outside/file", OUTSIDE),
        ("../work-too/file", OUTSIDE),
        ("missing/../../outside/file", OUTSIDE),
        ("missing/../to-file", OUTSIDE),
        (absolute.to_str().unwrap(), OUTSIDE),
        ("to-file", OUTSIDE),
        ("to-folder", OUTSIDE),
        ("to-folder/new/new", OUTSIDE),
        ("dangling", OUTSIDE),
        ("../skill/way-out", OUTSIDE),
        ("config.json", PRIVATE),
        ("real.json", PRIVATE),
        ("data", PRIVATE),
        ("data/new", PRIVATE),
        ("data/scratch/other/note", PRIVATE),
        ("to-data/lock", PRIVATE),
        ("loop", Err("too many links")),
        (&long, Err("over 4096 bytes")),
    ];
    for (path, expected) in cases {
        for access in [Access::Read, Access::Write] {
            match (permissions.locate(Path::new(path), access), expected) {
                (Ok(checked), Ok(shown)) => assert_eq!(checked.shown, shown),
                (Err(reason), Err(words)) => assert!(reason.contains(words), "{path}: {reason}"),
                (found, _) => panic!("{access:?} {path}: {found:?}"),
            }
        }
    }
}

#[test]
fn a_skills_folder_is_read_only() {
    let (_folder, root, workspace) = workspace();
    let locate = |access| Permissions::new(&workspace).locate(Path::new("../skill/file"), access);
    assert_eq!(locate(Access::Read).unwrap().real, root.join("skill/file"));
    assert!(locate(Access::Write).unwrap_err().contains("read-only"));
}

#[test]
fn a_write_under_git_is_marked() {
    let (_folder, _, workspace) = workspace();
    let in_git = |path| Permissions::new(&workspace).locate(Path::new(path), Access::Write).unwrap().is_protected;
    for path in [".git/config", "sub/.GIT/config", "hooks/pre-commit", "inner/store/config", "sub/.git"] {
        assert!(in_git(path), "{path}");
    }
    assert!(!in_git(".gitignore") && !in_git("inner/file"));
}

#[test]
fn an_applet_reaches_a_folder_once_it_is_allowed() {
    let (_folder, root, workspace) = workspace();
    let outside = root.join("outside");
    let check = |allowed: &[PathBuf], path| Permissions::for_applets(&workspace, allowed.into()).check(Path::new(path));
    assert_eq!(check(&[], "to-file"), PathAccess::Ask { folder: outside.display().to_string() });
    assert_eq!(check(&[outside], "to-file"), PathAccess::Allowed);
    assert!(matches!(check(&[root], "data/lock"), PathAccess::Refused { .. }));
}

#[test]
fn secret_variables_are_known_by_the_config_or_by_their_name() {
    let permissions = Permissions::new(&workspace().2);
    for name in ["FOR_THE_MODEL", "OTHER_API_KEY", "github_token", "SKILLDOCK_TOKEN", "AWS_ACCESS_KEY_ID"] {
        assert!(permissions.is_secret_variable(name), "{name}");
    }
    for name in ["PATH", "GIT_CONFIG_KEY_0", "KEYBOARD"] {
        assert!(!permissions.is_secret_variable(name), "{name}");
    }
}
