//! What asks first, what can be allowed ahead, and what is refused so that nothing is lost.

use serde_json::{Value, json};

use crate::support::Project;

fn write(path: &str) -> Value {
    json!({"path": path, "content": "new\n"})
}

#[tokio::test]
async fn a_rule_covers_a_prefix_and_no_compound_command() {
    let project = Project::new();
    let rule = async |command: &str, access: &str| {
        project.decide("shell", json!({"command": command, "access": access}), || false).await.asked.unwrap().rule
    };
    let npm_test = rule("npm test", "sandbox").await.unwrap();
    assert_eq!(npm_test.covers, "“npm test …”");
    for alike in ["npm test -- --watch=false", " npm  'test' 'a;b' 2>&1"] {
        assert_eq!(rule(alike, "sandbox").await.as_ref(), Some(&npm_test), "{alike}");
    }
    assert_ne!(rule("npm test", "network").await.unwrap().scope, npm_test.scope);
    let riders = [
        "&& rm x",
        "; rm x",
        "| sh",
        "$(rm x)",
        "`rm x`",
        "\"$(rm x)\"",
        "\nrm x",
        "& rm x",
        "> x",
        "<(rm x)",
        "\\'; rm x \\'",
    ];
    for command in riders.map(|rider| format!("npm test {rider}")).into_iter().chain(["A=b npm test".to_owned()]) {
        assert_eq!(rule(&command, "sandbox").await, None, "{command}");
    }
    for (command, covers) in [
        ("npm run build --fast", "“npm run build …”"),
        ("python -m pytest -q", "“python -m pytest …”"),
        ("python -c 'print(1)'", "“python -c 'print(1)'”"),
        ("env npm test", "“env npm test”"),
        ("git -C sub status", "“git -C sub status”"),
        ("make", "“make”"),
    ] {
        assert_eq!(rule(command, "sandbox").await.unwrap().covers, covers);
    }
}

#[tokio::test]
async fn a_secret_file_is_read_only_with_consent() {
    let project = Project::new();
    for name in [".env", "deploy/.ENV.production", "server.pem", "id_ed25519", ".npmrc", ".git/config"] {
        project.write(&format!("work/{name}"), "API_KEY=hush-hush\n");
        let denied = project.decide("read", json!({"path": name}), || false).await;
        assert!(denied.asked.is_some_and(|it| !it.is_contained) && !denied.output.text.contains("hush"), "{name}");
    }
    project.link("work/notes.txt", ".env");
    assert!(project.decide("read", json!({"path": "notes.txt"}), || false).await.asked.is_some());
    for name in [".env.example", "id_ed25519.pub", "id_generator.rs"] {
        project.write(&format!("work/{name}"), "API_KEY=\n");
        assert!(project.call("read", json!({"path": name})).await.asked.is_none(), "{name}");
    }
    project.refused("edit", json!({"path": ".env", "oldText": "hush", "newText": "x"}), "Read it first").await;

    let seq =
        project.record(json!({"type": "user_message", "items": [{"type": "file", "path": ".env", "digest": "d"}]}));
    project.record(json!({"type": "turn_started", "messageSeq": seq, "agentId": "a", "model": "m"}));
    let mentioned = project.decide("read", json!({"path": ".env"}), || false).await;
    assert!(mentioned.asked.is_none() && mentioned.output.text.contains("hush"), "{mentioned:?}");
}

#[tokio::test]
async fn search_and_commands_give_no_secret_away() {
    let project = Project::new();
    project.write("work/.env", "API_KEY=hush-hush\nNAME=not-a-secret\n");
    project.write("work/.git/info/exclude", "local.txt\n");
    project.write("work/local.txt", "hush\n");
    for arguments in [json!({"pattern": "hush"}), json!({"pattern": "hush", "path": ".env"})] {
        let found = project.text("search", arguments).await;
        assert!(found.starts_with("[No line matches.]\n[1 file was skipped."), "{found}");
    }
    let searched = project.call("shell", json!({"command": "grep -rh = ."})).await;
    assert_eq!(searched.output.text, "API_KEY=[secret hidden]\nNAME=not-a-secret\n");
    let named = project.call("shell", json!({"command": "cat ./.env"})).await;
    assert!(named.asked.is_some_and(|it| !it.is_contained && it.grant.is_none()) && named.output.text.contains("hush"));
    assert!(project.call("shell", json!({"command": "echo process.env"})).await.asked.unwrap().is_contained);
}

#[tokio::test]
async fn only_a_change_that_undo_covers_can_be_allowed_ahead() {
    let project = Project::new();
    project.write("work/.gitignore", "built/\n");
    project.init_repository();
    project.run("git -C work config core.hooksPath checks");
    let ordinary = project.call("write", write("src/new.rs")).await.asked.unwrap();
    assert!(ordinary.is_contained && ordinary.grant.is_some() && ordinary.caution.is_none());
    for (path, why) in [
        ("built/out.js", "git ignores it"),
        (".env.local", "holds secrets"),
        ("node_modules/a/index.js", "tools fill"),
        (".husky/pre-commit", "run programs"),
        ("checks/pre-commit", "run programs"),
        (".claude/settings.json", "run programs"),
        ("part/.Agents/skills/new/SKILL.md", "run programs"),
        (".mcp.json", "run programs"),
    ] {
        let asked = project.decide("write", write(path), || false).await.asked.unwrap();
        assert!(!asked.is_contained && asked.grant.is_none() && asked.caution.unwrap().contains(why), "{path}");
    }
}

#[tokio::test]
async fn write_never_destroys_what_the_model_has_not_seen() {
    let project = Project::new();
    project.refused("write", write("hello.txt"), "you have not read it").await;
    project.text("read", json!({"path": "hello.txt"})).await;
    project.write("work/hello.txt", "one\ntwo\nthe person's\n");
    project.refused("write", write("hello.txt"), "has changed since you last read it").await;
    // An edit shows the model only its own part.
    project.text("edit", json!({"path": "hello.txt", "oldText": "one", "newText": "1"})).await;
    project.refused("write", write("hello.txt"), "has changed since you last read it").await;
    assert_eq!(project.file("work/hello.txt"), "1\ntwo\nthe person's\n");

    project.text("read", json!({"path": "./hello.txt"})).await;
    project.text("edit", json!({"path": "hello.txt", "oldText": "two", "newText": "2"})).await;
    project.text("write", write("hello.txt")).await;
    project.text("write", json!({"path": "hello.txt", "content": "again"})).await;
    assert_eq!(project.file("work/hello.txt"), "again");
}

#[tokio::test]
async fn a_tilde_is_the_home_folder_and_a_missing_file_names_its_neighbours() {
    let mut project = Project::new();
    project.refused("write", write("~/notes.md"), "outside the project folder").await;
    project.workspace.home = Some(project.path(""));
    assert_eq!(project.text("read", json!({"path": "~/work/hello.txt"})).await, "one\ntwo\nthree\n");

    project.write("work/src/Parser.ts", "");
    project.refused("read", json!({"path": "parser.js"}), "The nearest are: `src/Parser.ts`.").await;
    project.refused("edit", json!({"path": "helo.txt", "oldText": "a", "newText": "b"}), "are: `hello.txt`.").await;
    assert_eq!(project.call("read", json!({"path": "zebra.md"})).await.output.text, "`zebra.md` does not exist.");
}
