//! The project's instructions, and `@` completion.

use skilldock_tools::{Instructions, Permissions, Workspace, list_files, project_instructions};

use crate::support::Project;

/// The text and the notice.
fn instructions_in(project: &Project, folder: &str) -> (String, String) {
    let Instructions { text, notice } = project_instructions(&Permissions::new(&Workspace {
        working_dir: project.path(folder),
        ..project.workspace.clone()
    }));
    (text.unwrap_or_default(), notice.unwrap_or_default())
}

#[test]
fn instructions_are_joined_from_the_repositorys_root_down() {
    let project = Project::new();
    project.write("repo/.git/HEAD", "");
    project.write("repo/AGENTS.md", "\u{feff}Use tabs.\r\nBe brief.\r\n");
    project.write("repo/CLAUDE.md", "Second choice.");
    project.write("repo/src/main.rs", "");
    project.write("repo/web/claude.md", b"R\xe8gles du d\xe9p\xf4t.");
    project.write("repo/vendored/.git", "");
    project.write("repo/big/AGENTS.md", format!("a{}The end.", "é".repeat(40_000)));

    let expected = "# Project instructions from ../AGENTS.md\n\nUse tabs.\nBe brief.";
    assert_eq!(instructions_in(&project, "repo/src"), (expected.into(), String::new()));
    let joined = format!("{expected}\n\n# Project instructions from claude.md\n\nRègles du dépôt.");
    assert_eq!(instructions_in(&project, "repo/web").0, joined);
    assert_eq!(instructions_in(&project, "repo/vendored").0, "");
    for (name, text) in
        [("AGENTS.md", "A."), ("CLAUDE.md", "@AGENTS.md **@d.md#top**"), ("CLAUDE.local.md", "L."), ("d.md", "D.")]
    {
        project.write(&format!("repo/both/{name}"), text);
    }
    let both = instructions_in(&project, "repo/both").0;
    let sources: Vec<&str> =
        both.lines().filter_map(|line| line.strip_prefix("# Project instructions from ")).collect();
    assert_eq!(sources, ["../AGENTS.md", "AGENTS.md", "CLAUDE.md", "d.md", "CLAUDE.local.md"]);
    let (text, notice) = instructions_in(&project, "repo/big");
    assert!(text.contains("aéé") && text.ends_with('é'));
    assert_eq!(notice, "AGENTS.md is over 64 KB, so the model got only its start.");
}

#[test]
fn instructions_that_link_outward_or_are_a_pipe_are_left_out() {
    let project = Project::new();
    project.write("outside.md", "Private words.");
    project.write("repo/.git/HEAD", "");
    project.write("repo/docs/rules.md", "Shared rules.");
    project.link("repo/AGENTS.md", "../outside.md");
    project.link("repo/CLAUDE.md", "docs/rules.md");
    project.link("work/AGENTS.md", "../outside.md");
    project.make_pipe("work/CLAUDE.md");

    let (text, notice) = instructions_in(&project, "repo");
    assert_eq!(text, "# Project instructions from CLAUDE.md\n\nShared rules.");
    assert_eq!(notice, "AGENTS.md was left out: it leads out of the project.");
    let (text, notice) = instructions_in(&project, "work");
    assert_eq!(text, "");
    assert!(notice.ends_with("the project. CLAUDE.md was left out: it is not a regular file."), "{notice}");
}

#[test]
fn an_import_is_read_once_and_passes_the_same_check() {
    let project = Project::new();
    project.write("outside.md", "OUTSIDE");
    project.write("repo/.git/HEAD", "");
    project.write("repo/.env", "KEY=SECRET");
    project.write(
        "repo/.claude/CLAUDE.md",
        "See @../docs/a.md, not `@../docs/code.md`. Ask @nobody. @../.env @../../outside.md",
    );
    project.write("repo/docs/a.md", "RULE-A @b.md");
    project.write("repo/docs/b.md", "RULE-B @a.md");
    project.write("repo/docs/code.md", "QUOTED");

    let (text, notice) = instructions_in(&project, "repo");
    let counts = ["RULE-A", "RULE-B", "QUOTED", "SECRET", "OUTSIDE"].map(|word| text.matches(word).count());
    assert_eq!(counts, [1, 1, 0, 0, 0], "{text}");
    assert!(notice.starts_with(".env was left out: it leads to a file that may hold secrets."), "{notice}");
    assert!(notice.ends_with("outside.md was left out: it leads out of the project."), "{notice}");
}

#[test]
fn file_completion_hides_what_is_ignored_or_private() {
    let project = Project::at_root();
    project.write(".gitignore", "built/\n");
    let hidden = ["built/report.md", "src/a/built/report.md", ".git/report", "data/report"];
    for file in ["report/index.md", "src/a/b/Report.md", "re-export.md"].into_iter().chain(hidden) {
        project.write(file, "");
    }
    project.link("linked", "src");

    let mut listed = list_files(&project.workspace);
    listed.sort();
    assert_eq!(
        listed,
        [
            ".gitignore",
            "re-export.md",
            "report/index.md",
            "skills/notes/SKILL.md",
            "src/a/b/Report.md",
            "work/hello.txt"
        ]
    );
}

#[test]
fn instructions_that_link_to_a_secret_are_left_out() {
    let project = Project::new();
    project.write("work/.env", "KEY=hush");
    project.link("work/AGENTS.md", ".env");
    let (text, notice) = instructions_in(&project, "work");
    assert_eq!((&*text, &*notice), ("", "AGENTS.md was left out: it leads to a file that may hold secrets."));
}
