use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::App;

pub struct Ran {
    status: i32,
    pub stdout: String,
    stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.status, 0, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn fails(self, status: i32, causes: &[&str]) -> Self {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        for cause in causes {
            assert!(self.stderr.contains(cause), "{cause} is not in {}", self.stderr);
        }
        self
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    pub fn column(&self, field: &str) -> Value {
        self.json()["results"].as_array().unwrap().iter().map(|result| result[field].clone()).collect()
    }
}

/// The binary, with git on its path. Git may use local files alone, so nothing leaves the machine.
pub async fn app() -> App {
    let mut app = App::new().await;
    app.env.push(("PATH", std::env::var("PATH").unwrap()));
    let prefixes = ["https://github.com/", "https://me:s3cret@github.com/", "git@github.com:", "ssh://git@github.com/"];
    let rewrites: String = prefixes.iter().map(|prefix| format!("insteadOf = {prefix}\n")).collect();
    app.write("home/.gitconfig", &format!("[url \"file://{}/\"]\n{rewrites}", app.path("hub").display()));
    app
}

async fn install(app: &App, arguments: &str) -> Ran {
    run(app, &format!("install {arguments}")).await
}

pub async fn run(app: &App, arguments: &str) -> Ran {
    let arguments: Vec<&str> = arguments.split(' ').collect();
    let output = app.run(&arguments).await;
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

pub fn skill(app: &App, folder: &str, description: &str) {
    let name = folder.rsplit('/').next().unwrap();
    app.write(&format!("{folder}/SKILL.md"), &format!("---\nname: {name}\ndescription: {description}\n---\n"));
}

pub fn read(app: &App, file: &str) -> String {
    fs::read_to_string(app.path(file)).unwrap()
}

pub fn record(app: &App, folder: &str) -> Value {
    serde_json::from_str(&read(app, &format!("{folder}/.skilldock-install.json"))).unwrap()
}

pub fn names_in(app: &App, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(app.path(folder)).unwrap();
    let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

pub const REPOSITORY: &str = "hub/acme/tools";

pub fn git(app: &App, arguments: &str) -> String {
    let mut command = Command::new("git");
    command.env_clear().env("PATH", std::env::var("PATH").unwrap()).current_dir(app.path(REPOSITORY));
    command.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]);
    let output = command.args(arguments.split(' ')).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

pub fn commit(app: &App) -> String {
    git(app, "init --quiet --initial-branch=main");
    git(app, "add --all");
    git(app, "commit --quiet --message=Change");
    git(app, "rev-parse HEAD")
}

#[tokio::test]
async fn a_folder_a_name_and_a_skill_file_install_what_they_name() {
    let app = app().await;
    app.write("skills/broken/SKILL.md", "---\nname: broken\n");
    let ran = install(&app, "skills --out-dir all").await.ok();
    assert!(ran.stdout.contains("2 installed") && ran.stderr.contains("broken/SKILL.md"), "{}", ran.stderr);
    assert_eq!(names_in(&app, "all"), ["lists", "notes"]);
    assert_eq!(record(&app, "all/lists")["path"], "personal/lists");

    install(&app, "skills notes --out-dir named").await.ok();
    skill(&app, "skills/notes/inner", "Nested.");
    install(&app, "skills/notes/SKILL.md --out-dir file").await.ok();
    assert_eq!((names_in(&app, "named"), names_in(&app, "file")), (vec!["notes".into()], vec!["notes".into()]));

    install(&app, "skills notes lsits --out-dir none").await.fails(1, &["lsits", "lists"]);
    install(&app, "skills --exclude * --out-dir none").await.fails(1, &["filters leave none"]);
    install(&app, "skills/broken --out-dir none").await.fails(1, &["No skills"]);
    install(&app, "gone --out-dir none").await.fails(1, &["gone does not exist"]);
    install(&app, "skills --branch main --out-dir none").await.fails(2, &["needs a git repository"]);
    assert!(!app.path("none").exists());
}

#[tokio::test]
async fn scopes_follow_folders_and_honour_the_tools_variables() {
    let mut app = app().await;
    let every = "--out-scope claude,claude:@project,claude:@user --out-scope codex,agents:@project,agents:@user";
    let ran = install(&app, &format!("skills notes {every} --out-dir out --json")).await.ok();
    let roots = [".claude", "home/.claude", "home/.codex", ".agents", "home/.agents"].map(|it| format!("{it}/skills"));
    let paths = ["out".to_owned()].into_iter().chain(roots).map(|root| app.path(&format!("{root}/notes")));
    let paths: Vec<_> = paths.collect();
    assert_eq!(ran.column("path"), json!(paths));
    assert!(paths.iter().all(|path| path.join("SKILL.md").is_file()));

    app.env.extend([("CLAUDE_CONFIG_DIR", "claude-home".into()), ("CODEX_HOME", "codex-home".into())]);
    install(&app, "skills notes --out-scope claude:@user,codex:@user").await.ok();
    assert!(app.path("claude-home/skills/notes").exists() && app.path("codex-home/skills/notes").exists());
    install(&app, "skills --out-scope codex:@project").await.fails(2, &["agents:@project"]);
}

#[tokio::test]
async fn the_only_standard_root_is_the_default() {
    let app = app().await;
    install(&app, "skills").await.fails(2, &["No standard", "--out-scope", "--out-dir"]);
    fs::create_dir_all(app.path("home/.codex/skills")).unwrap();
    install(&app, "skills").await.ok();
    assert_eq!(names_in(&app, "home/.codex/skills"), ["lists", "notes"]);
    fs::create_dir_all(app.path(".claude/skills")).unwrap();
    install(&app, "skills").await.fails(2, &["Several", "--out-scope", "--out-dir"]);
}

#[tokio::test]
async fn a_different_skill_stays_unless_forced_and_a_dry_run_changes_nothing() {
    let app = app().await;
    install(&app, "skills --out-scope claude --dry-run").await.ok();
    assert!(!app.path(".claude").exists());
    skill(&app, ".claude/skills/lists", "Mine.");
    let path = app.path(".claude/skills/lists");
    let ran = install(&app, "skills --out-scope claude --json").await.fails(1, &["claude", path.to_str().unwrap()]);
    assert_eq!(ran.column("status"), json!(["conflict", "installed"]));
    let ran = install(&app, "skills --out-scope claude --json --force --dry-run").await.ok();
    assert_eq!(ran.column("status"), json!(["replaced", "already_installed"]));
    assert!(read(&app, ".claude/skills/lists/SKILL.md").contains("Mine."));

    install(&app, "skills --out-scope claude --override").await.ok();
    assert_eq!(read(&app, ".claude/skills/lists/SKILL.md"), read(&app, "skills/personal/lists/SKILL.md"));
    assert!(install(&app, "skills --out-scope claude").await.ok().stdout.contains("2 already installed"));
    fs::rename(path.join("SKILL.md"), path.join(".SKILL.md")).unwrap();
    install(&app, "skills --out-scope claude").await.fails(1, &["disabled"]);
    assert!(!path.join("SKILL.md").exists());
}

#[tokio::test]
async fn copies_in_agent_folders_install_once_or_must_be_chosen_between() {
    let app = app().await;
    skill(&app, "source/.claude/skills/same", "Same.");
    skill(&app, "source/.agents/skills/same", "Same.");
    skill(&app, "source/.claude/skills/pdf", "For Claude.");
    skill(&app, "source/.codex/skills/pdf", "For Codex.");
    install(&app, "source --out-dir out").await.fails(1, &[".claude/skills/pdf", ".codex/skills/pdf", "--include"]);
    assert!(!app.path("out").exists());

    let ran = install(&app, "source --exclude claude:pdf --out-dir out --json").await.ok();
    assert_eq!((ran.column("id"), ran.column("provider")), (json!(["pdf", "same"]), json!(["codex", "agents"])));
    for choice in [".claude/skills/pdf", "claude:pdf", "--include claude:p*", "pdf --path .claude"] {
        let ran = install(&app, &format!("source {choice} --out-dir other --dry-run --json")).await.ok();
        assert_eq!(ran.column("sourcePath"), json!([".claude/skills/pdf"]), "{choice}");
    }
}

#[tokio::test]
async fn a_marketplace_offers_its_plugins_skills_and_none_outside_it() {
    let app = app().await;
    for folder in ["market/skills/pdf", "market/plugins/git/skills/commit", "market/template"] {
        skill(&app, folder, "Offered.");
    }
    let plugins = json!({"name": "market", "plugins": [
        {"name": "docs", "source": "./", "skills": ["./skills/pdf"]},
        {"name": "git", "source": "./plugins/git"},
        {"name": "outside", "source": "./", "skills": ["../skills/notes"]},
    ]});
    app.write("market/.claude-plugin/marketplace.json", &plugins.to_string());
    for source in ["market", "market/.claude-plugin/marketplace.json"] {
        let ran = install(&app, &format!("{source} --out-dir out --json")).await.ok();
        assert_eq!((ran.column("id"), ran.column("plugin")), (json!(["commit", "pdf"]), json!(["git", "docs"])));
        assert!(ran.stderr.contains("skills/notes"), "{}", ran.stderr);
    }
    let ran = install(&app, "market --include @plugins:docs --out-dir out --json").await.ok();
    assert_eq!(ran.column("id"), json!(["pdf"]));
    install(&app, "market --path ../skills --out-dir out").await.fails(2, &["leads out of the source"]);
}

#[tokio::test]
async fn git_urls_install_the_branch_and_path_that_they_name() {
    let app = app().await;
    skill(&app, "hub/acme/tools/my skills/pdf", "Released.");
    skill(&app, "hub/acme/tools/other", "Other.");
    let released = commit(&app);
    git(&app, "tag v1");
    git(&app, "checkout --quiet -b feature/next");
    skill(&app, "hub/acme/tools/my skills/pdf", "Next.");
    let next = commit(&app);
    git(&app, "checkout --quiet main");

    let hub = "https://github.com/acme/tools";
    let (main, feature) = ((json!("main"), &released), (json!("feature/next"), &next));
    let cases = [
        (format!("file://{} pdf", app.path(REPOSITORY).display()), main.clone()),
        ("git@github.com:acme/tools pdf".to_owned(), main.clone()),
        ("ssh://git@github.com/acme/tools pdf --branch v1".to_owned(), (json!("v1"), &released)),
        (format!("{REPOSITORY} pdf --branch feature/next"), feature.clone()),
        (format!("{hub}/tree/feature/next/my%20skills"), feature.clone()),
        (format!("{hub}/blob/main/my%20skills/pdf/SKILL.md?plain=1#L2"), main),
        (format!("{hub}/tree/main/my%20skills --branch feature/next --path pdf"), feature),
        (format!("{hub}/tree/{next}/my%20skills"), (Value::Null, &next)),
    ];
    for (index, (source, (branch, commit))) in cases.into_iter().enumerate() {
        install(&app, &format!("{source} --out-dir out{index}")).await.ok();
        assert_eq!(names_in(&app, &format!("out{index}")), ["pdf"], "{source}");
        let record = record(&app, &format!("out{index}/pdf"));
        assert_eq!(
            json!([record["branch"], record["commit"], record["path"]]),
            json!([branch, commit, "my skills/pdf"])
        );
        assert_eq!(read(&app, &format!("out{index}/pdf/SKILL.md")).contains("Next."), *commit == next, "{source}");
    }
    install(&app, &format!("{hub} --branch gone --out-dir none")).await.fails(1, &["gone"]);
    install(&app, &format!("{hub}/tree/gone/other --out-dir none")).await.fails(1, &["No branch or tag"]);
    install(&app, &format!("{hub} --path gone --out-dir none")).await.fails(1, &["has no gone on main"]);
}

#[tokio::test]
async fn a_repository_that_is_a_skill_takes_its_name_and_records_no_credentials() {
    let app = app().await;
    app.write("hub/acme/tools/SKILL.md", "---\nname: pdf\ndescription: At the top.\n---\n");
    commit(&app);
    let ran = install(&app, "https://me:s3cret@github.com/acme/tools --out-dir out").await.ok();
    assert_eq!(names_in(&app, "out/pdf"), [".skilldock-install.json", "SKILL.md"]);
    assert_eq!(record(&app, "out/pdf")["source"], "https://github.com/acme/tools");
    let failed = install(&app, "https://me:s3cret@github.com/acme/gone --out-dir out").await.fails(1, &["acme/gone"]);
    assert!(![ran.stdout, ran.stderr, failed.stderr].concat().contains("s3cret"));
}

#[cfg(unix)]
#[tokio::test]
async fn fetching_starts_no_hook_or_filter_and_hides_the_token() {
    use std::os::unix::fs::PermissionsExt;

    let app = app().await;
    skill(&app, "hub/acme/tools/pdf", "Filtered.");
    app.write("hub/acme/tools/.gitattributes", "* filter=spy\n");
    commit(&app);
    let script = |name: &str, body: String| {
        app.write(name, &format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(app.path(name), fs::Permissions::from_mode(0o755)).unwrap();
        app.path(name).display().to_string()
    };
    let spy = script("hooks/post-checkout", format!("touch '{}'", app.path("ran").display()));
    let ssh = script("ssh", format!("env > '{}'; exit 1", app.path("environment").display()));
    let hooks = app.path("hooks").display().to_string();
    let settings = format!(
        "[filter \"spy\"]\nsmudge = {spy}\n[core]\nhooksPath = {hooks}\nfsmonitor = {spy}\nsshCommand = {ssh}\n"
    );
    app.write("home/.gitconfig", &(read(&app, "home/.gitconfig") + &settings));

    install(&app, "https://github.com/acme/tools --out-dir out").await.ok();
    assert!(!app.path("ran").exists() && read(&app, "out/pdf/SKILL.md").contains("Filtered."));
    install(&app, "git@stand-in.invalid:tools --out-dir out").await.fails(1, &["could not fetch"]);
    let environment = read(&app, "environment");
    assert!(environment.contains("GIT_TERMINAL_PROMPT=0") && !environment.contains("SKILLDOCK_TOKEN"));
    install(&app, "ext::true --out-dir out").await.fails(2, &["git URL"]);
}

#[tokio::test]
async fn a_silent_git_server_meets_the_time_limit() {
    let app = app().await;
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let arguments = format!("git://{}/tools --timeout 1 --out-dir out", silent.local_addr().unwrap());
    install(&app, &arguments).await.fails(1, &["took over 1 s"]);
}
