use skilldock_protocol::GitSection::{Changed, Conflicted, Staged, Untracked};
use skilldock_protocol::limits::MAX_GIT_LISTED_FILES;

use super::*;

#[test]
fn every_kind_of_change_is_listed_staged_and_unstaged() {
    let repo = Fixture::new(
        "echo 1 > both; echo 2 > gone; seq 20 > old; save
        git mv old 'new name'; rm gone; echo 3 > both; git add both; echo 4 > both; mkdir d; echo 5 > d/é",
    );
    let unmoved = ["Changed Modified both", "Changed Deleted gone"];
    let expected = ["Staged Modified both", unmoved[0], unmoved[1], "Staged Renamed new name", "Untracked Added d/é"];
    assert_eq!(repo.listing(), expected);
    assert_eq!(repo.status().files[3].from.as_deref(), Some("old"));

    repo.shift(Staged, Some("new name"));
    repo.shift(Changed, None);
    repo.shift(Untracked, None);
    assert_eq!(repo.listing(), ["Staged Modified both", "Staged Added d/é", "Staged Deleted gone", expected[3]]);
    repo.shift(Staged, None);
    assert_eq!(repo.sh("git diff --cached --name-only; cat both"), "4\n");
}

#[test]
fn names_are_never_options_or_patterns() {
    let names = ["--all", "*", ":(top)a", ":!a", "a #&b", "line\nbreak"];
    let repo = Fixture::new("echo 1 > a");
    for name in names {
        std::fs::write(repo.base.join("repo").join(name), "text\n").unwrap();
    }
    for name in names {
        repo.shift(Untracked, Some(name));
        assert_eq!(repo.sh("git ls-files -z"), format!("{name}\0"));
        assert_eq!(repo.diff(Some(name), true).files.len(), 1);
        repo.shift(Staged, Some(name));
        assert_eq!(repo.sh("git ls-files"), "");
    }
}

#[test]
fn the_head_is_told_from_no_commits_to_detached() {
    let repo = Fixture::new("");
    let head = repo.status().head;
    assert_eq!((head.branch.as_deref(), head.commit), (Some("main"), None));
    repo.sh("echo 1 > a; save; git checkout -qb up; echo 2 > a; save; git checkout -q main
        echo 3 > a; save; echo 4 > a; save; git branch -u up");
    let head = repo.status().head;
    assert_eq!((head.upstream.as_deref(), head.distance), (Some("up"), Some((2, 1))));
    repo.sh("git checkout -q --detach");
    assert_eq!(repo.status().head.branch, None);
    repo.sh("rm -rf .git");
    assert_eq!(git::status(&repo.permissions(), ".").unwrap(), GitView::NoRepository);
    assert_eq!(git::parse_status(b"1 M. cut short\0"), None);
}

#[test]
fn a_merge_is_resolved_and_committed() {
    let repo = Fixture::new(CONFLICT);
    assert_eq!(repo.listing(), ["Conflicted BothModified a"]);
    assert_eq!(repo.status().operation.as_deref(), Some("merge"));
    repo.sh("echo ours > a");
    repo.shift(Conflicted, Some("a"));
    assert!(repo.commit("Merge", 0).done);
    assert_eq!(repo.sh("git rev-list --merges --count HEAD"), "1\n");
}

#[test]
fn staging_and_committing_keep_filters_and_hooks_but_get_no_secrets() {
    let repo = Fixture::new(
        r#"git config filter.up.clean 'tr a-z A-Z'; echo 'a filter=up' > .git/info/attributes; echo text > a
        printf '#!/bin/sh\necho "Lint failed, ${HOME:-withheld}"; exit 1' > .git/hooks/pre-commit
        chmod +x .git/hooks/pre-commit"#,
    );
    repo.shift(Untracked, None);
    assert_eq!(repo.sh("git show :a"), "TEXT\n");
    assert_eq!(repo.commit("First", 1), GitOutcome { done: false, words: "Lint failed, withheld".to_owned() });
    repo.sh("rm .git/hooks/pre-commit");
    let listed = repo
        .status()
        .staged_files()
        .into_iter()
        .map(|file| skilldock_protocol::GitFile { path: "other".into(), ..file })
        .collect();
    let unseen = skilldock_protocol::GitAction::Commit { message: "First".into(), staged: 1, listed };
    assert!(skilldock_applets::git::act(&repo.permissions(), ".", &unseen).unwrap().words.contains("just changed"));
    assert!(repo.commit("First", 2).words.contains("just changed"));
    assert!(repo.commit("--amend\n\n#1 é", 1).done);
    assert_eq!(repo.sh("git log --format=%B").trim(), "--amend\n\n#1 é");
}

#[test]
fn a_subfolder_shows_and_stages_only_itself() {
    let mut repo = Fixture::new("mkdir sub; echo 1 > sub/in; echo 2 > out; echo 3 > staged; git add staged");
    repo.working_dir = "repo/sub";
    assert_eq!(repo.listing(), ["Untracked Added in"]);
    repo.shift(Untracked, None);
    assert_eq!(repo.sh("git ls-files"), "staged\nsub/in\n");
    assert_eq!((repo.status().hidden_staged, repo.diff(None, true).files.len()), (1, 1));
    assert!(git::diff(&repo.permissions(), &query(Some("../out"), false)).is_err());
    assert!(git::status(&repo.permissions(), "..").is_err());
    assert!(!repo.commit("Both", 1).done);
    repo.sh("git rm -q --cached staged");
    assert!(repo.commit("One", 1).done);
}

#[test]
fn private_files_are_never_shown_staged_or_committed() {
    let repo = Fixture::new("mkdir private; echo key > private/config; echo 1 > a");
    repo.shift(Untracked, None);
    assert_eq!(repo.sh("git ls-files"), "a\n");
    repo.sh("git add private");
    assert_eq!(repo.listing(), ["Staged Added a"]);
    assert_eq!(repo.diff(Some("private/config"), true).files, []);
    assert!(!repo.commit("All", 1).done);
}

#[test]
fn thousands_of_files_are_counted_and_all_staged() {
    let count = MAX_GIT_LISTED_FILES + 10;
    let repo = Fixture::new(&format!("seq {count} | xargs touch"));
    let status = repo.status();
    assert_eq!((status.files.len(), status.total(Untracked)), (MAX_GIT_LISTED_FILES, count));
    repo.shift(Untracked, None);
    let diff = repo.diff(None, true);
    assert_eq!(diff.files.len() + diff.left_out, count);
}
