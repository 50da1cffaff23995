//! Commands that need no server, run in this process. The server's tests run the binary.

use std::fs;
use std::process::ExitCode;

use clap::Parser;
use skilldock_cli::Command;

#[derive(Parser)]
struct Line {
    #[command(subcommand)]
    command: Command,
}

fn parse(words: &[&str]) -> Result<Command, clap::Error> {
    Line::try_parse_from(["skilldock"].iter().chain(words)).map(|line| line.command)
}

#[test]
fn sync_needs_a_timeout_of_a_second_or_more() {
    assert!(parse(&["sync", "--timeout", "0"]).is_err() && parse(&["sync", "--timeout", "1"]).is_ok());
}

#[test]
fn a_dry_run_refuses_a_conflict_that_cannot_be_marked_as_the_update_does() {
    let folder = tempfile::tempdir().unwrap();
    let (source, out) = (folder.path().join("pdf"), folder.path().join("out"));
    let run = |words: &[&str]| {
        parse(&[words, &["--yes", "--out-dir", out.to_str().unwrap()]].concat()).unwrap().run().unwrap()
    };
    fs::create_dir(&source).unwrap();
    fs::write(source.join("SKILL.md"), "---\nname: pdf\ndescription: Reads PDFs.\n---\nRead it.\n").unwrap();
    fs::write(source.join("logo.bin"), b"\0first").unwrap();
    assert_eq!(run(&["install", source.to_str().unwrap()]), ExitCode::SUCCESS);
    fs::write(source.join("logo.bin"), b"\0theirs").unwrap();
    assert_eq!(run(&["update", "--mark-conflicts", "--dry-run"]), ExitCode::SUCCESS);

    fs::write(out.join("pdf/logo.bin"), b"\0mine").unwrap();
    assert_eq!(run(&["update", "--mark-conflicts", "--dry-run"]), ExitCode::FAILURE);
    assert_eq!(run(&["update", "--mark-conflicts"]), ExitCode::FAILURE);
}
