use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use skilldock_protocol::Preview;

use crate::support::Project;

/// Arguments that suit every file tool.
fn aimed_at(path: &str) -> Value {
    json!({"path": path, "content": "changed", "oldText": "hidden", "newText": "changed", "pattern": "hidden"})
}

const FILE_TOOLS: [&str; 5] = ["read", "write", "edit", "list", "search"];

#[tokio::test]
async fn no_tool_leaves_the_working_folder() {
    let project = Project::new();
    project.write("outside/file.txt", "hidden");
    project.link("work/to-file", "../outside/file.txt");
    project.link("work/to-folder", "../outside");
    project.link("work/dangling", "../outside/new.txt");
    for tool in FILE_TOOLS {
        for way in ["../outside/file.txt", "to-file", "to-folder", "to-folder/new/new.txt", "dangling"] {
            project.refused(tool, aimed_at(way), "outside the project folder").await;
        }
    }
    assert_eq!(project.text("search", json!({"pattern": "hidden"})).await, "[No line matches.]");
    assert_eq!(project.file("outside/file.txt"), "hidden");
    assert_eq!(fs::read_dir(project.path("outside")).unwrap().count(), 1);

    project.link("work/inside", project.path("work/hello.txt").to_str().unwrap());
    assert_eq!(project.text("read", json!({"path": "../work/inside"})).await, "one\ntwo\nthree\n");
}

#[tokio::test]
async fn config_and_data_are_out_of_reach_inside_the_working_folder_too() {
    let project = Project::at_root();
    project.write("data/scratch/other/note.txt", "hidden");
    project.link("work/to-data", "../data");
    for tool in FILE_TOOLS {
        for way in ["config.json", "data", "data/new.txt", "data/scratch/other/note.txt", "work/to-data/lock"] {
            project.refused(tool, aimed_at(way), "Skilldock's own config or data").await;
        }
    }
    let listed = project.text("list", json!({})).await;
    assert!(listed.contains("work/\n") && !listed.contains("data") && !listed.contains("config"), "{listed}");
    assert_eq!(project.text("search", json!({"pattern": "hidden|agentId|^two"})).await, "work/hello.txt:2:two\n");

    let own = "data/scratch/own/note.txt";
    project.text("write", json!({"path": own, "content": "mine\n"})).await;
    assert_eq!(project.text("read", json!({"path": own})).await, "mine\n");
}

#[tokio::test]
async fn a_link_swapped_in_while_the_person_decides_leads_nowhere() {
    let project = Project::at_root();
    let swap = || {
        project.link("sub", "data");
        true
    };
    assert!(!project.decide("write", json!({"path": "sub/new.txt", "content": "x"}), swap).await.output.ok);
    assert!(!project.path("data/new.txt").exists());
}

#[tokio::test]
async fn a_selected_skill_can_be_read_but_not_changed() {
    let project = Project::new();
    project.write("skills/notes/reference.md", "Use ISO dates.\n");
    project.link("skills/notes/way-out", "../personal/lists/SKILL.md");
    let path = project.path("skills/notes/reference.md");
    let read = project.call("read", json!({"path": path})).await.output;
    assert_eq!(
        (read.text.as_str(), read.skill_read.as_ref().map(|skill| &*skill.id)),
        ("Use ISO dates.\n", Some("notes"))
    );
    assert_eq!(project.call("read", json!({"path": "hello.txt"})).await.output.skill_read, None);
    project.refused("write", json!({"path": path, "content": "x"}), "read-only").await;
    project.refused("read", json!({"path": "../skills/notes/way-out"}), "outside the project folder").await;
}

#[tokio::test]
async fn read_gives_pages_of_text_and_nothing_else() {
    let project = Project::new();
    let page = project.text("read", json!({"path": "hello.txt", "offset": 2, "limit": 1})).await;
    assert_eq!(page, "two\n[These are lines 2 to 2. Read on with offset 3.]");
    project.write("work/windows.txt", "\u{feff}a\r\nb\r\n");
    assert_eq!(project.text("read", json!({"path": "windows.txt"})).await, "a\nb\n");
    project.write("work/wide.txt", format!("{}\nlast\n", "é".repeat(1 << 20)));
    let wide = project.text("read", json!({"path": "wide.txt"})).await;
    assert!(wide.len() < 52_000 && wide.ends_with("Read on with offset 2.]"));
    assert_eq!(project.text("read", json!({"path": "wide.txt", "offset": 2})).await, "last\n");

    project.write("work/program", "ELF\0\0");
    project.make_pipe("work/pipe");
    for (path, reason) in [("program", "binary"), ("pipe", "regular file"), (".", "folder"), ("no", "not exist")] {
        project.refused("read", json!({"path": path}), reason).await;
    }
    project.refused("read", json!({"path": "hello.txt", "offset": 9}), "past its last line, 3").await;
    project.refused("read", json!({}), "missing field `path`").await;
}

#[tokio::test]
async fn edit_changes_the_text_alone() {
    let project = Project::new();
    project.write("work/run.sh", "\u{feff}a\r\nb\r\nc\nb\r\n");
    fs::set_permissions(project.path("work/run.sh"), fs::Permissions::from_mode(0o750)).unwrap();
    let edit = |old: &str, new: &str| json!({"path": "run.sh", "oldText": old, "newText": new});
    project.refused("edit", edit("b", "x"), "more than once").await;
    project.refused("edit", edit("z", "x"), "is not in").await;
    project.refused("edit", edit("", "x"), "empty").await;

    let edited = project.call("edit", edit("a\nb", "a\nnew\nb")).await;
    assert_eq!(project.file("work/run.sh"), "\u{feff}a\r\nnew\r\nb\r\nc\nb\r\n");
    let diff = edited.output.diff.unwrap();
    assert_eq!(diff, "--- run.sh\n+++ run.sh\n@@ -1,4 +1,5 @@\n a\r\n+new\r\n b\r\n c\n b\r\n");
    assert_eq!(edited.asked.unwrap().preview, Preview::Diff { path: "run.sh".into(), diff });
    project.text("edit", json!({"path": "run.sh", "oldText": "b", "newText": "é", "replaceAll": true})).await;
    assert_eq!(project.file("work/run.sh"), "\u{feff}a\r\nnew\r\né\r\nc\né\r\n");
    project.text("read", json!({"path": "run.sh"})).await;
    project.text("write", json!({"path": "run.sh", "content": "whole\n"})).await;
    assert_eq!(project.file("work/run.sh"), "\u{feff}whole\r\n");
    assert_eq!(fs::metadata(project.path("work/run.sh")).unwrap().permissions().mode() & 0o777, 0o750);
    assert_eq!(project.text("list", json!({})).await, "hello.txt\nrun.sh\n");
}

#[tokio::test]
async fn a_file_that_changed_while_the_person_decided_is_left_alone() {
    let project = Project::new();
    let change = || {
        project.write("work/hello.txt", "two, by hand\n");
        true
    };
    let called = project.decide("edit", json!({"path": "hello.txt", "oldText": "two", "newText": "2"}), change).await;
    assert!(!called.output.ok && called.output.text.contains("changed while"), "{called:?}");
    assert_eq!(project.file("work/hello.txt"), "two, by hand\n");
}

#[tokio::test]
async fn search_honours_gitignore_and_globs_and_stops_at_its_limit() {
    let project = Project::new();
    project.write("work/.gitignore", "built/\r\n*.log\r\n");
    project.write("work/src/.gitignore", "!kept.log\n");
    for file in ["built/a.rs", "src/a.rs", "src/a.log", "src/kept.log", ".git/config"] {
        project.write(&format!("work/{file}"), "first\nNeedle\n");
    }
    project.write("work/src/binary", "\0Needle");
    let both = "src/a.rs:2:Needle\nsrc/kept.log:2:Needle\n";
    assert_eq!(project.text("search", json!({"pattern": "(?i)need+le"})).await, both);
    assert_eq!(project.text("search", json!({"pattern": "Needle", "path": "src"})).await, both);
    assert_eq!(project.text("search", json!({"pattern": "Needle", "glob": "*.rs"})).await, "src/a.rs:2:Needle\n");
    project.refused("search", json!({"pattern": "("}), "not valid").await;

    project.write("work/many.txt", "hay\n".repeat(5000));
    let many = project.text("search", json!({"pattern": "hay", "path": "many.txt"})).await;
    assert!(many.lines().count() == 201 && many.contains("stopped at its limit"), "{many}");
}

#[tokio::test]
async fn a_write_under_git_comes_with_a_caution_and_no_grant() {
    let project = Project::new();
    let asked = async |path| project.call("write", json!({"path": path, "content": "new"})).await.asked.unwrap();
    let (in_git, beside) = (asked(".git/config").await, asked(".gitignore").await);
    assert!(in_git.grant.is_none() && in_git.caution.unwrap().contains(".git"));
    assert!(beside.grant.is_some() && beside.caution.is_none());
}
