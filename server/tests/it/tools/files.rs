use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::Bench;

/// Arguments that suit every file tool.
fn aimed_at(path: &str) -> Value {
    json!({"path": path, "content": "changed", "oldText": "hidden", "newText": "changed", "pattern": "hidden"})
}

const FILE_TOOLS: [&str; 5] = ["read", "write", "edit", "list", "search"];

#[tokio::test]
async fn each_way_out_of_the_working_folder_is_refused() {
    let mut bench = Bench::new().await;
    bench.app.write("outside/file.txt", "hidden");
    bench.app.write("work-too/file.txt", "hidden");
    bench.link("work/to-file", "../outside/file.txt");
    bench.link("work/to-folder", "../outside");
    bench.link("work/dangling", "../outside/new.txt");
    bench.link("work/loop", "loop");
    let absolute = bench.app.path("outside/file.txt");
    let ways = [
        "../outside/file.txt",
        "../work-too/file.txt",
        "missing/../../outside/file.txt",
        "missing/../to-file",
        absolute.to_str().unwrap(),
        "to-file",
        "to-folder",
        "to-folder/new/new.txt",
        "dangling",
        "../skills/notes/SKILL.md",
    ];
    for tool in FILE_TOOLS {
        for way in ways {
            bench.refused(tool, aimed_at(way), "outside the working folder").await;
        }
    }
    bench.refused("read", aimed_at("loop"), "too many links").await;
    assert_eq!(bench.text("search", json!({"pattern": "hidden"})).await, "[No line matches.]");
    assert_eq!(bench.file("outside/file.txt"), "hidden");
    assert_eq!(fs::read_dir(bench.app.path("outside")).unwrap().count(), 1);

    bench.link("work/inside", bench.app.path("work/hello.txt").to_str().unwrap());
    assert_eq!(bench.text("read", json!({"path": "../work/inside"})).await, "one\ntwo\nthree\n");
}

#[tokio::test]
async fn config_and_data_are_out_of_reach_inside_the_working_folder_too() {
    let mut bench = Bench::with(|app| app.config["agents"][0]["workingDir"] = json!(".")).await;
    bench.app.write("data/scratch/other/note.txt", "hidden");
    bench.link("work/to-data", "../data");
    for tool in FILE_TOOLS {
        for way in ["config.json", "data", "data/new.txt", "data/scratch/other/note.txt", "work/to-data/lock"] {
            bench.refused(tool, aimed_at(way), "Skilldock's own config or data").await;
        }
    }
    let listed = bench.text("list", json!({})).await;
    assert!(listed.contains("work/\n") && !listed.contains("data") && !listed.contains("config"), "{listed}");
    assert_eq!(bench.text("search", json!({"pattern": "hidden|agentId|^two"})).await, "work/hello.txt:2:two\n");

    let own = format!("data/scratch/{}/note.txt", bench.client.session);
    bench.text("write", json!({"path": own, "content": "mine\n"})).await;
    assert_eq!(bench.text("read", json!({"path": own})).await, "mine\n");
}

#[tokio::test]
async fn a_link_swapped_in_while_the_person_decides_leads_nowhere() {
    let mut bench = Bench::with(|app| app.config["agents"][0]["workingDir"] = json!(".")).await;
    bench.begin("write", json!({"path": "sub/new.txt", "content": "x"})).await;
    let request = bench.client.until("approval_request").await;
    bench.link("sub", "data");
    bench.answer(&request, "once").await;
    assert!(!bench.finish("deny").await.ok);
    assert!(!bench.app.path("data/new.txt").exists());
}

#[tokio::test]
async fn a_selected_skill_can_be_read_but_not_changed() {
    let mut bench = Bench::new().await;
    bench.app.write("skills/notes/reference.md", "Use ISO dates.\n");
    bench.link("skills/notes/way-out", "../personal/lists/SKILL.md");
    bench.select("notes").await;
    let path = bench.app.path("skills/notes/reference.md");
    let read = bench.call("read", json!({"path": path})).await;
    assert_eq!((read.text.as_str(), &read.receipt["skills"][0]["use"]), ("Use ISO dates.\n", &json!("read")));
    assert_eq!(bench.call("read", json!({"path": "hello.txt"})).await.receipt["skills"][0]["use"], "unread");
    bench.refused("write", json!({"path": path, "content": "x"}), "read-only").await;
    bench.refused("read", json!({"path": "../skills/notes/way-out"}), "outside the working folder").await;
}

#[tokio::test]
async fn read_gives_pages_of_text_and_nothing_else() {
    let mut bench = Bench::new().await;
    let page = bench.text("read", json!({"path": "hello.txt", "offset": 2, "limit": 1})).await;
    assert_eq!(page, "two\n[These are lines 2 to 2. Read on with offset 3.]");
    bench.app.write("work/windows.txt", "\u{feff}a\r\nb\r\n");
    assert_eq!(bench.text("read", json!({"path": "windows.txt"})).await, "a\nb\n");
    bench.app.write("work/wide.txt", &format!("{}\nlast\n", "é".repeat(1 << 20)));
    let wide = bench.text("read", json!({"path": "wide.txt"})).await;
    assert!(wide.len() < 52_000 && wide.ends_with("Read on with offset 2.]"));
    assert_eq!(bench.text("read", json!({"path": "wide.txt", "offset": 2})).await, "last\n");

    bench.app.write("work/program", "ELF\0\0");
    bench.make_pipe("work/pipe");
    for (path, reason) in [("program", "binary"), ("pipe", "regular file"), (".", "folder"), ("no", "not exist")] {
        bench.refused("read", json!({"path": path}), reason).await;
    }
    bench.refused("read", json!({"path": "hello.txt", "offset": 9}), "past its last line, 3").await;
    bench.refused("read", json!({}), "missing field `path`").await;
}

#[tokio::test]
async fn edit_changes_the_text_alone() {
    let mut bench = Bench::new().await;
    bench.app.write("work/run.sh", "\u{feff}a\r\nb\r\nc\nb\r\n");
    fs::set_permissions(bench.app.path("work/run.sh"), fs::Permissions::from_mode(0o750)).unwrap();
    let edit = |old: &str, new: &str| json!({"path": "run.sh", "oldText": old, "newText": new});
    bench.refused("edit", edit("b", "x"), "more than once").await;
    bench.refused("edit", edit("z", "x"), "is not in").await;
    bench.refused("edit", edit("", "x"), "empty").await;

    let edited = bench.call("edit", edit("a\nb", "a\nnew\nb")).await;
    assert_eq!(bench.file("work/run.sh"), "\u{feff}a\r\nnew\r\nb\r\nc\nb\r\n");
    assert_eq!(edited.diff, "--- run.sh\n+++ run.sh\n@@ -1,4 +1,5 @@\n a\r\n+new\r\n b\r\n c\n b\r\n");
    assert_eq!(edited.asked["preview"], json!({"type": "diff", "path": "run.sh", "diff": edited.diff}));
    bench.text("edit", json!({"path": "run.sh", "oldText": "b", "newText": "é", "replaceAll": true})).await;
    assert_eq!(bench.file("work/run.sh"), "\u{feff}a\r\nnew\r\né\r\nc\né\r\n");
    bench.text("write", json!({"path": "run.sh", "content": "whole\n"})).await;
    assert_eq!(bench.file("work/run.sh"), "\u{feff}whole\r\n");
    assert_eq!(fs::metadata(bench.app.path("work/run.sh")).unwrap().permissions().mode() & 0o777, 0o750);
    assert_eq!(bench.text("list", json!({})).await, "hello.txt\nrun.sh\n");
}

#[tokio::test]
async fn a_file_that_changed_while_the_person_decided_is_left_alone() {
    let mut bench = Bench::new().await;
    bench.begin("edit", json!({"path": "hello.txt", "oldText": "two", "newText": "2"})).await;
    let request = bench.client.until("approval_request").await;
    bench.app.write("work/hello.txt", "two, by hand\n");
    bench.answer(&request, "once").await;
    let called = bench.finish("deny").await;
    assert!(!called.ok && called.text.contains("changed while"), "{called:?}");
    assert_eq!(bench.file("work/hello.txt"), "two, by hand\n");
}

#[tokio::test]
async fn search_honours_gitignore_and_globs_and_stops_at_its_limit() {
    let mut bench = Bench::new().await;
    bench.app.write("work/.gitignore", "built/\r\n*.log\r\n");
    bench.app.write("work/src/.gitignore", "!kept.log\n");
    for file in ["built/a.rs", "src/a.rs", "src/a.log", "src/kept.log", ".git/config"] {
        bench.app.write(&format!("work/{file}"), "first\nNeedle\n");
    }
    bench.app.write("work/src/binary", "\0Needle");
    let both = "src/a.rs:2:Needle\nsrc/kept.log:2:Needle\n";
    assert_eq!(bench.text("search", json!({"pattern": "(?i)need+le"})).await, both);
    assert_eq!(bench.text("search", json!({"pattern": "Needle", "path": "src"})).await, both);
    assert_eq!(bench.text("search", json!({"pattern": "Needle", "glob": "*.rs"})).await, "src/a.rs:2:Needle\n");
    bench.refused("search", json!({"pattern": "("}), "not valid").await;

    bench.app.write("work/many.txt", &"hay\n".repeat(5000));
    let many = bench.text("search", json!({"pattern": "hay", "path": "many.txt"})).await;
    assert!(many.lines().count() == 201 && many.contains("stopped at its limit"), "{many}");
}
