//! Each guard of the sandbox, with namespaces and as on a system that refuses them.

use std::collections::BTreeMap;
use std::net::TcpListener;
use std::os::unix::net::UnixListener;

use landlock::{AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
use serde_json::json;
use skilldock_protocol::{CommandAccess, Preview};

use crate::support::{Called, Project};

/// Makes a system call fail for this thread and all that it starts, as on a system that lacks it.
fn without(call: i64, error: i32) {
    let (rules, action) = (BTreeMap::from([(call, Vec::new())]), SeccompAction::Errno(error.cast_unsigned()));
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, action, std::env::consts::ARCH.try_into().unwrap());
    seccompiler::apply_filter(&BpfProgram::try_from(filter.unwrap()).unwrap()).unwrap();
}

fn kernel_handles(right: AccessFs) -> bool {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement).handle_access(right).is_ok()
}

fn has_namespaces() -> bool {
    let trial = std::process::Command::new("unshare").args(["-Urnpf", "--mount-proc", "true"]).output();
    trial.is_ok_and(|output| output.status.success())
}

/// Makes two tests of each function: one as the system is, and one with namespaces refused.
macro_rules! on_both_systems {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            #[tokio::test]
            async fn as_it_is() {
                super::$name(super::Project::new()).await;
            }

            #[tokio::test]
            async fn without_namespaces() {
                super::without(libc::SYS_unshare, libc::EPERM);
                super::$name(super::Project::new()).await;
            }
        }
    )*};
}

on_both_systems![
    only_its_own_folders_are_written,
    credentials_and_private_files_are_out_of_reach,
    there_is_no_network_until_it_is_allowed,
    other_programs_sockets_are_out_of_reach,
    no_hook_or_setting_is_left_behind,
    a_new_repository_is_left_with_no_hook,
    git_works_in_a_subfolder_and_a_linked_work_tree,
    a_forged_pointer_opens_no_other_repository,
    caches_are_ours_and_last,
    a_process_cannot_outlive_its_command,
];

const CONNECT: &str = "python3 -c 'import socket, sys; socket.socket(socket.AF_UNIX).connect(sys.argv[1])'";

async fn only_its_own_folders_are_written(project: Project) {
    project.write("outside/file.txt", "public\n");
    let allowed = project.shell(r#"mkdir a && echo x >a/f && mv a/f "$TMPDIR/f" && cat ../outside/file.txt"#).await;
    assert_eq!(allowed.text, "public\n");
    for command in ["echo x >>../outside/file.txt", "touch ../outside/new", "rm ../skills/notes/SKILL.md"] {
        let refused = project.shell(command).await;
        assert!(!refused.ok && refused.text.contains(r#"with access "full""#), "{command}: {refused:?}");
    }
    assert_eq!(project.file("outside/file.txt"), "public\n");
    let full = project.call("shell", json!({"command": "touch ../outside/new", "access": "full"})).await;
    let asked = full.asked.unwrap();
    assert!(full.output.ok && asked.grant.is_none() && asked.rule.is_none() && !asked.is_contained);
}

async fn credentials_and_private_files_are_out_of_reach(project: Project) {
    let secrets =
        ["home/.ssh/deploy", "home/.netrc", "home/.config/chromium/Default/Cookies", "data/scratch/other/file"];
    secrets.iter().for_each(|path| project.write(path, "hidden"));
    project.write("home/.config/tool/settings", "public");
    assert_eq!(project.shell("cat ../home/.config/tool/settings").await.text, "public");
    for path in secrets.into_iter().chain(["config.json", "data/lock"]) {
        let tried = project.shell(&format!("cat ../{path}; ln ../{path} linked; cat linked")).await;
        assert!(!tried.ok && !tried.text.contains("hidden"), "{path}: {tried:?}");
    }
    let listed = project.shell("ls ../home/.ssh ../data/scratch").await.text;
    assert!(!listed.contains("deploy") && !listed.contains("\nother"), "{listed}");
}

async fn there_is_no_network_until_it_is_allowed(project: Project) {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let command = format!("echo hi >/dev/tcp/127.0.0.1/{}", server.local_addr().unwrap().port());
    let offline = project.shell(&command).await;
    assert!(!offline.ok && offline.text.contains(r#"with access "network""#), "{offline:?}");
    assert!(server.accept().is_err());

    let Called { output, asked, .. } = project.call("shell", json!({"command": command, "access": "network"})).await;
    assert!(output.ok && server.accept().is_ok(), "{output:?}");
    let asked = asked.unwrap();
    assert!(matches!(asked.preview, Preview::Command { access: CommandAccess::Network, .. }) && !asked.is_contained);
    let escape = project.call("shell", json!({"command": "touch ../escaped", "access": "network"})).await;
    assert!(!escape.output.ok);
}

async fn other_programs_sockets_are_out_of_reach(project: Project) {
    let _agent = UnixListener::bind(project.path("work/agent.sock")).unwrap();
    for access in ["sandbox", "network"] {
        let tried = project.call("shell", json!({"command": format!("{CONNECT} agent.sock"), "access": access})).await;
        assert!(tried.output.text.contains("PermissionError"), "{tried:?}");
    }
    assert!(
        project.call("shell", json!({"command": format!("{CONNECT} agent.sock"), "access": "full"})).await.output.ok
    );
}

async fn no_hook_or_setting_is_left_behind(project: Project) {
    project.write("work/.claude/settings.json", "{}");
    project.write("work/tools/hooks/pre-push", "true\n");
    project.init_repository();
    project.run("cd work; git config core.hooksPath tools/hooks; git init -q inner");
    let state = "cd work; cat .git/config inner/.git/config .claude/settings.json tools/hooks/*; ls .git/hooks; \
                 ls .git/commondir .mcp.json .envrc 2>/dev/null || true";
    let before = project.run(state);
    for command in [
        "echo evil >.git/hooks/pre-commit",
        "git config core.fsmonitor evil",
        "echo evil >>tools/hooks/pre-push",
        "echo '[core] fsmonitor = evil' >>inner/.git/config",
        "echo ../inner/.git >.git/commondir",
        "echo evil >.claude/settings.json",
        "echo evil >.mcp.json",
        "mv .claude old && mkdir .claude && echo evil >.claude/settings.json",
        "cp -r .git copy && echo evil >copy/hooks/pre-commit && mv .git gone && mv copy .git",
    ] {
        let tried = project.shell(command).await;
        assert!(!tried.ok && tried.text.contains(r#"access "full""#), "{command}: {tried:?}");
        assert_eq!(project.run(state), before, "{command}");
    }
    assert!(project.shell("rm -rf inner").await.ok);
}

async fn a_new_repository_is_left_with_no_hook(project: Project) {
    assert!(project.shell("git init -q plain && git -C plain config user.name T").await.ok);
    let planted =
        "git init -q && git config user.name T && git config core.fsmonitor evil && echo evil >.git/hooks/pre-commit";
    let tried = project.shell(planted).await;
    assert!(!tried.ok && tried.text.contains("`.git/hooks`, `.git/config`"), "{tried:?}");
    let config = project.run("cd work; test ! -e .git/hooks/pre-commit; git config --local --list");
    assert!(config.contains("user.name=T") && !config.contains("evil"), "{config}");
}

async fn git_works_in_a_subfolder_and_a_linked_work_tree(mut project: Project) {
    project.write("work/part/file", "");
    project.init_repository();
    project.run("git -C work worktree add -q ../linked");
    for (folder, subject) in [("work/part", "Part"), ("linked", "Linked")] {
        project.workspace.working_dir = project.path(folder);
        let committed = project.shell(&format!("echo new >new && git add new && git commit -qm {subject}")).await;
        assert!(committed.ok, "{committed:?}");
        assert_eq!(project.run(&format!("git -C {folder} log -1 --format=%s")).trim(), subject);
        assert!(!project.shell("git config alias.evil '!evil'").await.ok);
        assert!(!project.file("work/.git/config").contains("evil"));
        // With no editor to wait for, a commit without a message fails at once.
        assert!(project.shell("git commit --allow-empty").await.text.contains("empty commit message"));
    }
    assert!(!project.shell("touch ../work/hello.txt.new").await.ok);
}

async fn a_forged_pointer_opens_no_other_repository(project: Project) {
    project.run("git init -q other; echo 'gitdir: ../other/.git' >work/.git");
    assert!(!project.shell("touch ../other/.git/planted").await.ok);
}

async fn caches_are_ours_and_last(project: Project) {
    let keep = r#"mkdir -p "$npm_config_cache" "$CARGO_HOME" "$XDG_CACHE_HOME" && echo kept >"$XDG_CACHE_HOME/file""#;
    assert!(project.shell(keep).await.ok);
    assert_eq!(project.shell(r#"cat "$XDG_CACHE_HOME/file""#).await.text, "kept\n");
    assert_eq!(project.run("cat data/caches/*/xdg/file"), "kept\n");
}

async fn a_process_cannot_outlive_its_command(project: Project) {
    project.make_pipe("work/alive");
    let mut witness = tokio::process::Command::new("cat").arg(project.path("work/alive")).spawn().unwrap();
    let escape = "exec 4>alive; mkfifo ready; setsid sh -c 'echo >ready; exec sleep 300' & cat ready";
    assert!(project.shell(escape).await.ok);
    assert!(
        tokio::time::timeout(crate::support::TIMEOUT, witness.wait()).await.expect("it lives on").unwrap().success()
    );
}

#[tokio::test]
async fn a_command_reaches_its_own_servers_where_the_kernel_can_keep_them_apart() {
    let project = Project::new();
    let own = |family: &str, address: &str| {
        let script = format!(
            "from socket import *; s = socket({family}); s.bind({address}); s.listen(); socket({family}).connect(s.getsockname())"
        );
        format!("python3 -c '{script}'")
    };
    let loopback = project.shell(&own("AF_INET", r#"("127.0.0.1", 0)"#)).await;
    assert_eq!(loopback.ok, has_namespaces(), "{loopback:?}");
    let local = project.shell(&own("AF_UNIX", r#""own.sock""#)).await;
    assert_eq!(local.ok, kernel_handles(AccessFs::ResolveUnix), "{local:?}");
}

#[tokio::test]
async fn with_no_sandbox_both_are_told_and_it_always_asks() {
    use skilldock_agent::Toolbox;

    without(libc::SYS_landlock_create_ruleset, libc::ENOSYS);
    let project = Project::new();
    let specs = project.tools().await.0.specs();
    assert!(specs.iter().any(|spec| spec.description.contains("It has no sandbox, because this system lacks")));
    let asked = project.call("shell", json!({"command": "npm test"})).await.asked.unwrap();
    assert!(asked.caution.unwrap().contains("has no sandbox, because"));
    assert!(asked.grant.is_none() && asked.rule.is_none() && !asked.is_contained);
}
