//! `list`, `search`, `info`, `validate`, `enable` and `disable`.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::App;

struct Run {
    status: i32,
    out: String,
    err: String,
}

impl Run {
    fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {}{}", self.out, self.err))
    }

    /// `provider:id` of each skill in the JSON array.
    fn names(&self) -> Vec<String> {
        let name = |skill: &Value| format!("{}:{}", skill["provider"].as_str().unwrap(), skill["id"].as_str().unwrap());
        self.json().as_array().unwrap().iter().map(name).collect()
    }
}

async fn run(app: &App, line: &str) -> Run {
    let output = app.run(&line.split(' ').collect::<Vec<_>>()).await;
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

fn write_skill(app: &App, file: &str, description: &str) {
    let name = file.rsplit('/').nth(1).unwrap();
    app.write(file, &format!("---\nname: {name}\ndescription: {description}\n---\nThe text of {name}.\n"));
}

/// `review` is both Claude's and Codex's, and `old` is disabled.
async fn library() -> App {
    let app = App::new().await;
    write_skill(&app, ".claude/skills/deploy/SKILL.md", "Ships a build.");
    write_skill(&app, "home/.claude/skills/review/SKILL.md", "Reads a change before you deploy.");
    write_skill(&app, "home/.claude/skills/old/.SKILL.md", "Retired.");
    write_skill(&app, "home/.codex/skills/review/SKILL.md", "Reads a diff.");
    app
}

#[tokio::test]
async fn a_listing_is_grouped_and_counted() {
    let app = library().await;
    write_skill(&app, "home/.codex/skills/tidy/SKILL.md", "Tidies.");
    let listed = run(&app, "list --all --include all --exclude codex:review").await;
    let expected = "\
claude (3)
  project (1)
    deploy [claude]  Ships a build.
  user (2)
    old [claude] [disabled]  Retired.
    review [claude]          Reads a change before you deploy.

codex (1)
  user (1)
    tidy [codex]  Tidies.

Total: 4 skills
";
    assert_eq!((listed.status, &*listed.out, &*listed.err), (0, expected, ""));
    let total = "Total: 3 skills. Not shown: 1 shadowed (--include all), 1 disabled (--all)\n";
    assert!(run(&app, "list").await.out.ends_with(total));
    assert_eq!(run(&app, "list --json --disabled").await.names(), ["claude:old"]);
}

#[tokio::test]
async fn json_goes_to_standard_output_and_problems_to_standard_error() {
    let app = App::new().await;
    app.write("skills/broken/SKILL.md", "---\nname: broken\n");
    app.write_skill("colon", "Use when: asked.", "");
    let listed = run(&app, "list --json --skill-dir skills").await;
    assert_eq!(listed.status, 0);
    assert_eq!(listed.names(), ["custom:colon", "custom:notes", "custom:lists"]);
    assert_eq!(listed.json()[2]["path"], json!(app.path("skills/personal/lists")));
    let lines: Vec<&str> = listed.err.lines().collect();
    assert_eq!(lines.len(), 2, "{}", listed.err);
    assert!(lines[0].starts_with("skipped skills/broken/SKILL.md:1:1: The frontmatter is never closed."));
    assert!(lines[1].starts_with("1 warning in skills/colon/SKILL.md."));
}

#[tokio::test]
async fn an_empty_library_says_where_it_looked() {
    let app = App::new().await;
    let listed = run(&app, "list").await;
    assert!(listed.status == 0 && listed.out.contains("~/.claude/skills (no such folder)"), "{}", listed.out);
    for line in ["list --json", "search --json anything"] {
        assert_eq!(run(&app, line).await.out, "[]\n");
    }
}

#[tokio::test]
async fn wrong_usage_has_status_2() {
    let app = library().await;
    for line in [
        "list --include codex:@plugins",
        "list --all --disabled",
        "list --limit 3",
        "search x --limit 0",
        "search ",
        "info",
        "enable",
        "disable deploy --disabled",
        "--port 1 list",
    ] {
        let refused = run(&app, line).await;
        assert_eq!((refused.status, &*refused.out), (2, ""), "{line}: {}", refused.err);
    }
}

#[tokio::test]
async fn colour_is_asked_for_and_never_comes_from_a_skill() {
    let mut app = App::new().await;
    let text = "---\nname: loud\ndescription: \"a\\e[35mb\\e]0;title\\ac\"\n---\nd\u{1b}[35me\u{9b}2J\n";
    app.write("skills/loud\u{1b}[35m/SKILL.md", text);
    for command in ["list", "search loud", "info loud\u{1b}[35m", "validate"] {
        let shown = run(&app, &format!("{command} --skill-dir skills --color always")).await;
        let all = shown.out + &shown.err;
        assert!(all.contains("\u{1b}[1m") && all.contains("loud"), "{all:?}");
        assert!(!all.contains("\u{1b}[35m") && !all.contains(['\u{7}', '\u{9b}']), "{all:?}");
    }
    app.env.push(("CLICOLOR_FORCE", "1".into()));
    assert!(run(&app, "list --skill-dir skills").await.out.contains('\u{1b}'));
    assert!(run(&app, "list --help").await.out.contains('\u{1b}'));
    assert!(!run(&app, "list --help --color never").await.out.contains('\u{1b}'));
    app.env.push(("NO_COLOR", "1".into()));
    let listed = run(&app, "list --skill-dir skills").await;
    assert!(listed.out.contains("  abc\n") && !listed.out.contains('\u{1b}'), "{:?}", listed.out);
}

#[tokio::test]
async fn a_closed_pipe_ends_quietly() {
    let app = library().await;
    for arguments in [&["list"][..], &["list", "--json"], &["search", "deploy"], &["info", "deploy"], &["validate"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let child = app.command(arguments).stdout(writer).stderr(Stdio::piped()).spawn().unwrap();
        let output = child.wait_with_output().await.unwrap();
        assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]), "{arguments:?}");
    }
}

#[tokio::test]
async fn a_search_ranks_across_folders_and_stops_at_the_limit() {
    let app = App::new().await;
    app.write_skill("a/deploy", "Ships.", "");
    app.write_skill("a/watch", "Watches a deploy.", "");
    app.write_skill("b/deploy-docs", "Publishes.", "");
    for query in ["deploy", "deplxy"] {
        let found = run(&app, &format!("search {query} --json --skill-dir skills")).await;
        assert_eq!(found.names(), ["custom:deploy", "custom:deploy-docs", "custom:watch"], "{query}");
    }
    (0..12).for_each(|number| app.write_skill(&format!("extra-{number}"), "Spare.", ""));
    assert_eq!(run(&app, "search spare --json --skill-dir skills").await.names().len(), 10);
    let limited = run(&app, "search spare --limit 2 --skill-dir skills").await;
    assert!(limited.out.contains("Total: 2 skills, the best of 12"), "{}", limited.out);
    assert_eq!(run(&library().await, "search retired --all --json").await.names(), ["claude:old"]);
}

#[tokio::test]
async fn info_shows_the_files_the_other_copies_and_the_text() {
    let app = library().await;
    app.write("home/.claude/skills/review/references/checklist.md", "");
    let shown = run(&app, "info claude:review").await;
    for part in ["review [claude]", "references/checklist.md", "~/.codex/skills/review", "The text of review.\n"] {
        assert!(shown.out.contains(part), "{part} is not in {}{}", shown.out, shown.err);
    }
    let skill = run(&app, "info claude:review --json").await.json();
    assert_eq!(skill["files"], json!(["references/checklist.md"]));
    let other = run(&app, &format!("info {} --json", skill["otherCopies"][0]["key"].as_str().unwrap())).await;
    assert_eq!(other.json()["description"], "Reads a diff.");

    let missed = run(&app, "info deplyo").await;
    assert!(missed.status == 1 && missed.out.is_empty() && missed.err.contains("deploy"), "{}", missed.err);
}

#[tokio::test]
async fn switching_renames_the_file_and_can_be_repeated() {
    let app = library().await;
    let is_enabled = |folder: &str| {
        let (on, off) = (app.path(folder).join("SKILL.md").exists(), app.path(folder).join(".SKILL.md").exists());
        assert_ne!(on, off);
        on
    };
    for (line, word, enabled) in [
        ("disable deploy codex:review", "Disabled deploy", false),
        ("disable deploy codex:review", "Already disabled: deploy", false),
        ("enable deploy deploy review", "Enabled deploy", true),
        ("enable deploy", "Already enabled: deploy", true),
    ] {
        let switched = run(&app, line).await;
        assert!(switched.status == 0 && switched.out.starts_with(word), "{line}: {}{}", switched.out, switched.err);
        assert_eq!((is_enabled(".claude/skills/deploy"), is_enabled("home/.codex/skills/review")), (enabled, enabled));
    }
    assert!(is_enabled("home/.claude/skills/review"));
}

#[tokio::test]
async fn an_unknown_or_ambiguous_name_switches_nothing() {
    let app = library().await;
    for (line, hint) in [("disable deploy review", "codex:review"), ("disable deploy reviwe", "review")] {
        let refused = run(&app, line).await;
        assert!(refused.status == 1 && refused.err.contains(hint), "{line}: {}", refused.err);
        assert_eq!(run(&app, "list --json --disabled").await.names(), ["claude:old"]);
    }
}

#[tokio::test]
async fn validation_names_each_place_and_totals_by_provider() {
    let app = library().await;
    assert_eq!(run(&app, "validate").await.status, 0);
    app.write(".claude/skills/broken/SKILL.md", "---\nname: broken\n---\n");
    write_skill(&app, ".codex/skills/long/SKILL.md", &"x".repeat(501));
    let checked = run(&app, "validate").await;
    let lines: Vec<&str> = checked.out.lines().collect();
    assert_eq!(checked.status, 1);
    assert!(lines[0].starts_with(".claude/skills/broken/SKILL.md:1:1: error: The frontmatter has no `description`"));
    assert!(lines[1].starts_with(".codex/skills/long/SKILL.md:3:1: warning: "), "{}", checked.out);
    let totals = "\
Provider  Skills  Errors  Warnings
claude         3       1         0
codex          2       0         1

Found 1 error and 1 warning in 5 skills.
";
    assert!(checked.out.ends_with(totals), "{}", checked.out);

    let report = run(&app, "validate --json --include codex").await;
    assert_eq!((report.status, &report.json()["errors"], &report.json()["warnings"]), (0, &json!(0), &json!(1)));
    assert_eq!(report.json()["problems"][0]["line"], 3);
}

#[tokio::test]
async fn validation_takes_names_and_paths() {
    let app = library().await;
    app.write(".claude/skills/broken/SKILL.md", "No frontmatter.");
    for (targets, status, skills) in [
        ("review", 0, 2),
        ("codex:review", 0, 1),
        ("broken", 1, 1),
        ("skills", 0, 2),
        ("skills/notes skills/notes/SKILL.md", 0, 1),
        (".claude/skills deploy", 1, 2),
    ] {
        let checked = run(&app, &format!("validate --json {targets}")).await;
        assert_eq!((checked.status, &checked.json()["skills"]), (status, &json!(skills)), "{targets}");
    }
    app.write("empty/README.md", "");
    for (target, cause) in [
        ("empty", "no SKILL.md"),
        ("empty/README.md", "not a SKILL.md"),
        ("./gone", "does not exist"),
        ("deplyo", "deploy"),
    ] {
        let refused = run(&app, &format!("validate {target}")).await;
        assert!(refused.status == 1 && refused.err.contains(cause), "{target}: {}", refused.err);
    }
}
