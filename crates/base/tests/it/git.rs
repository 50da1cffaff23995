use std::fs;
use std::time::Duration;

use skilldock_base::git::{self, GitError};

const TIMEOUT: Duration = Duration::from_secs(60);

#[test]
fn git_gets_its_input_and_gives_both_outputs() {
    let folder = tempfile::tempdir().unwrap();
    let hashed = git::run(git::command(folder.path()).args(["hash-object", "--stdin"]), b"hello\n", TIMEOUT).unwrap();
    assert_eq!((hashed.succeeded, hashed.message().as_str()), (true, "ce013625030ba8dba906f756967f9e9ca394464a"));
    let failed = git::run(git::command(folder.path()).arg("no-such-command"), b"", TIMEOUT).unwrap();
    assert!(!failed.succeeded && failed.message().contains("no-such-command"), "{failed:?}");
}

#[test]
fn the_time_limit_ends_what_git_started_too() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("alive");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    // The read ends when the last process that holds the pipe has gone.
    let witness = std::thread::spawn(move || fs::read_to_string(pipe).unwrap());
    let alias = "alias.hang=!exec 3>alive; trap '' TERM; echo started >&3; sleep 60; echo survived >&3";
    let ran = git::run(git::command(folder.path()).args(["-c", alias, "hang"]), b"", Duration::from_secs(3));
    assert!(matches!(ran, Err(GitError::TimedOut(_))), "{ran:?}");
    assert_eq!(witness.join().unwrap(), "started\n");
}
