use std::fs::File;
use std::time::{Duration, SystemTime};

use serde_json::json;
use skilldock_protocol::{Checkpoints, FileChangeKind};

use crate::support::Project;

/// Every file's bytes, kind and mode, and git's own state.
const STATE: &str = "cd work; find . -type f -exec md5sum {} + | sort; find . -printf '%p %y %m %l\\n' | sort";

/// Runs a command as a turn, and gives its checkpoints.
async fn turn(project: &Project, command: &str) -> Checkpoints {
    let output = project.shell(command).await;
    assert!(output.ok, "{output:?}");
    project.end_turn().unwrap().checkpoints
}

/// The restored files and the conflicts, each joined by spaces, and the checkpoints around the step.
fn revert(project: &Project, checkpoints: &Checkpoints, force: bool) -> (String, String, Option<Checkpoints>) {
    let since = SystemTime::now() - Duration::from_secs(600);
    let (outcome, step) = project.checkpoints().revert(checkpoints, force, since).unwrap();
    (outcome.restored.join(" "), outcome.conflicts.join(" "), step)
}

#[tokio::test]
async fn undo_restores_uncommitted_work_byte_for_byte_and_can_be_undone() {
    let project = Project::new();
    project.write("work/.gitattributes", "* text=auto eol=lf\n");
    project.init_repository();
    project.write("work/hello.txt", "uncommitted\r\n");
    project.write("work/naïve \"name\"\n.bin", b"\0\xff");
    project.write("work/inner/file", "in a repository of its own");
    project.run(
        "cd work; git init -q inner; touch becomes-folder; echo x >run.sh; chmod 750 run.sh; ln -s hello.txt link",
    );
    let before = project.run(STATE);

    let changes = "echo new >hello.txt; rm na* becomes-folder; mkdir -p becomes-folder/deep; touch becomes-folder/deep/new; \
                   echo y >>run.sh; ln -sf run.sh link; echo new >inner/file";
    let checkpoints = turn(&project, changes).await;
    let after = project.run(STATE);
    let files = project.checkpoints().changes(&checkpoints).unwrap();
    let kinds: Vec<FileChangeKind> = files.iter().map(|file| file.change).collect();
    use FileChangeKind::{Added, Deleted, Modified};
    assert_eq!(kinds, [Deleted, Added, Modified, Modified, Modified, Deleted, Modified], "{files:?}");
    assert_eq!(project.checkpoints().diff(&checkpoints, "run.sh").unwrap().unwrap(), "@@ -1 +1,2 @@\n x\n+y\n");

    let (_, conflicts, undo) = revert(&project, &checkpoints, false);
    assert_eq!((project.run(STATE), conflicts), (before, String::new()));
    assert_eq!(revert(&project, &checkpoints, false), (String::new(), String::new(), None));
    revert(&project, &undo.unwrap(), false);
    assert_eq!(project.run(STATE), after);
}

#[tokio::test]
async fn undo_keeps_later_changes_and_names_conflicts() {
    let project = Project::new();
    project.run("cd work; seq 9 >long.txt; echo old >same-line.txt");
    let checkpoints = turn(&project, "sed -i s/1/one/ long.txt; echo turn >same-line.txt; echo turn >added.txt").await;
    project
        .run("cd work; sed -i s/9/nine/ long.txt; echo mine >same-line.txt; echo mine >>added.txt; echo mine >own.txt");

    let (restored, conflicts, _) = revert(&project, &checkpoints, false);
    assert_eq!((&*restored, &*conflicts), ("long.txt", "added.txt same-line.txt"));
    assert_eq!(project.run("cd work; cat long.txt same-line.txt own.txt | xargs"), "1 2 3 4 5 6 7 8 nine mine mine\n");

    let (restored, conflicts, forced) = revert(&project, &checkpoints, true);
    assert_eq!((&*restored, &*conflicts), ("added.txt same-line.txt", ""));
    assert_eq!(project.run("cd work; cat same-line.txt; tail -1 long.txt; test ! -e added.txt"), "old\nnine\n");
    revert(&project, &forced.unwrap(), false);
    assert_eq!(project.run("cd work; cat same-line.txt added.txt"), "mine\nturn\nmine\n");
}

#[tokio::test]
async fn what_is_not_covered_is_neither_stored_nor_touched() {
    let project = Project::new();
    project.write("work/.gitignore", "precious/\n");
    project.write("work/precious/data", "ignored");
    project.write("work/.env", "API_KEY=hush");
    project.write("work/huge", vec![b'x'; 11 << 20]);
    // The turn stops ignoring one file, starts ignoring another, and shrinks the huge one.
    let checkpoints = turn(&project, "echo hello.txt >.gitignore; echo small >huge; echo more >>.env").await;
    assert_eq!(revert(&project, &checkpoints, true).0, ".gitignore");
    assert_eq!((project.file("work/precious/data"), project.file("work/huge")), ("ignored".into(), "small\n".into()));
    let stored =
        project.run("git --git-dir data/checkpoints/own/* cat-file --batch-all-objects --batch | tr -cd '[:print:]'");
    assert!(stored.contains("three") && !stored.contains("hush") && !stored.contains("ignored"), "{stored}");
}

#[tokio::test]
async fn undo_writes_through_no_link() {
    let project = Project::new();
    project.write("work/docs/a.txt", "old");
    project.write("outside/a.txt", "new");
    let checkpoints = turn(&project, "printf new >docs/a.txt").await;
    project.run("rm -r work/docs; ln -s ../outside work/docs");
    assert_eq!(revert(&project, &checkpoints, true).1, "docs/a.txt");
    assert_eq!(project.file("outside/a.txt"), "new");
}

#[tokio::test]
async fn what_the_person_saves_during_a_turn_of_edits_is_not_the_turns() {
    let project = Project::new();
    project.text("write", json!({"path": "first.txt", "content": "new"})).await;
    project.write("work/hello.txt", "one\nsaved\n");
    project.write("work/mine.txt", "saved");
    project.text("edit", json!({"path": "hello.txt", "oldText": "one", "newText": "1"})).await;
    assert_eq!(revert(&project, &project.end_turn().unwrap().checkpoints, false).0, "first.txt hello.txt");
    assert_eq!(project.file("work/hello.txt"), "one\nsaved\n");
}

#[tokio::test]
async fn a_turn_that_only_reads_takes_no_checkpoint() {
    let project = Project::new();
    project.text("read", json!({"path": "hello.txt"})).await;
    assert!(project.end_turn().is_none() && !project.path("data/checkpoints").exists());
    assert!(project.shell("true").await.ok && project.end_turn().is_none());
}

#[tokio::test]
async fn undo_never_deletes_a_file_that_was_moved_in_from_outside_its_cover() {
    let project = Project::new();
    project.write("work/.gitignore", "*.log\n");
    project.write("work/.env", "KEY=1");
    project.write("work/old.log", "log");
    project.write("work/plain.txt", "plain");
    let checkpoints = turn(&project, "mv .env conf.txt; mv old.log old.txt; mv plain.txt moved.txt; touch new").await;
    assert_eq!(revert(&project, &checkpoints, true).0, "moved.txt new plain.txt");
    assert_eq!(project.run("cat work/conf.txt work/old.txt"), "KEY=1log");
}

#[tokio::test]
async fn each_turn_names_its_own_changes_among_folders_that_stay_as_they_are() {
    let project = Project::new();
    project.run("cd work; mkdir -p a/deep b c; for f in a/1 a/2 a/deep/1 b/1 b/2 c/1; do echo old >$f; done");
    let steps = [
        ("echo new >a/2", "a/2"),
        ("echo NEW >a/2; echo new >b/0", "a/2 b/0"),
        ("rm -r a/deep b/1", "a/deep/1 b/1"),
        ("rm c/1; mkdir a/deep; echo new >a/deep/1", "a/deep/1 c/1"),
        ("mv b d", "b/0 b/2 d/0 d/2"),
    ];
    for (command, paths) in steps {
        // The person's own change between turns.
        project.run("cd work; echo more >>a/1");
        let changes = project.checkpoints().changes(&turn(&project, command).await).unwrap();
        assert_eq!(changes.iter().map(|file| file.path.as_str()).collect::<Vec<_>>().join(" "), paths, "{command}");
    }
}

#[test]
fn a_project_folder_over_the_limit_is_refused_and_not_taken_in_part() {
    let project = Project::new();
    // They are sparse, so they take no room.
    for number in 0..103 {
        File::create(project.path(&format!("work/{number}"))).unwrap().set_len(10 << 20).unwrap();
    }
    let refusal = project.checkpoints().copy_to(None, &project.path("copy")).unwrap_err();
    assert!(refusal.contains("over 100000 files or 1 GB") && !project.path("copy").exists(), "{refusal}");
}

#[test]
fn one_folder_of_too_many_files_is_refused_and_not_cut_short() {
    let project = Project::new();
    project.run("mkdir work/many; cd work/many; seq 100002 | xargs touch");
    let refusal = project.checkpoints().copy_to(None, &project.path("copy")).unwrap_err();
    assert!(refusal.contains("over 100000 files") && !project.path("copy").exists(), "{refusal}");
}
