use std::fs;

use serde_json::json;

use crate::install::{REPOSITORY, app, commit, names_in, read, run, skill};
use crate::support::{App, system_prompt};

const PDF: &str = ".agents/skills/pdf";

/// `pdf` and `memo`, installed in the project and locked. The source has moved on since.
async fn locked() -> App {
    let app = app().await;
    app.write(
        &format!("{REPOSITORY}/pdf/SKILL.md"),
        "---\nname: pdf\ndescription: Fills forms.\n---\nThe locked text.\n",
    );
    app.write(&format!("{REPOSITORY}/pdf/scripts/fill.py"), "print('é')\r\n");
    skill(&app, &format!("{REPOSITORY}/memo"), "Memos.");
    commit(&app);
    run(&app, "install acme/tools --out-scope agents:@project").await.ok();
    run(&app, "lock").await.ok();
    skill(&app, &format!("{REPOSITORY}/pdf"), "Newer.");
    commit(&app);
    app
}

async fn serve_standard_roots(app: &mut App) {
    app.config["agents"] =
        json!([{"agentId": "a", "workingDir": app.path(""), "chat": app.config["agents"][0]["chat"]}]);
    app.start().await;
}

#[tokio::test]
async fn a_lock_and_a_preset_give_another_home_the_same_skills_in_its_chat() {
    let (mut ours, mut theirs) = (locked().await, app().await);
    serve_standard_roots(&mut ours).await;
    ours.ok("POST", "/api/presets", json!({"name": "Forms", "skillIds": ["memo"], "pinnedSkillIds": ["pdf"]})).await;
    let preset = ours.get("/api/presets/Forms/export").await;
    assert!(!preset.to_string().contains(ours.path("").to_str().unwrap()));

    theirs.write("home/.gitconfig", &read(&ours, "home/.gitconfig"));
    theirs.write("skills-lock.json", &read(&ours, "skills-lock.json"));
    skill(&theirs, "home/.claude/skills/pdf", "Only a namesake.");
    serve_standard_roots(&mut theirs).await;
    let (status, refusal) = theirs.call("POST", "/api/preset-imports", preset.clone()).await;
    assert!(status == 400 && refusal.to_string().contains("another skill has that name"), "{refusal}");
    run(&theirs, "sync --check").await.fails(1, &[]);
    run(&theirs, "sync --yes").await.ok();
    run(&theirs, "sync --check").await.ok();
    for file in ["pdf/SKILL.md", "pdf/scripts/fill.py", "memo/SKILL.md"].map(|file| format!(".agents/skills/{file}")) {
        assert_eq!(fs::read(ours.path(&file)).unwrap(), fs::read(theirs.path(&file)).unwrap());
    }

    theirs.ok("POST", "/api/preset-imports", preset).await;
    let mut digests = Vec::new();
    for app in [&ours, &theirs] {
        let session = app.ok("POST", "/api/sessions", json!({"preset": "Forms"})).await;
        let mut client =
            skilldock_test_support::Client::join(app, session["sessionId"].as_str().unwrap(), json!({})).await;
        let settled = client.turn(json!({"text": "Fill it"})).await;
        assert!(system_prompt(&app.model.requests()[0]).contains("The locked text."));
        let skills = settled["receipt"]["skills"].as_array().unwrap().iter();
        digests.push(skills.map(|skill| skill["digest"].as_str().unwrap().to_owned()).collect::<Vec<_>>());
    }
    assert!(digests[0].len() == 2 && digests[0] == digests[1], "{digests:?}");
}

#[tokio::test]
async fn an_edit_fails_the_check_and_the_lock_and_is_set_aside_by_a_sync() {
    let app = locked().await;
    app.write(&format!("{PDF}/scripts/__pycache__/fill.pyc"), "");
    run(&app, "sync --check").await.ok();
    app.write(&format!("{PDF}/scripts/fill.py"), "mine");
    run(&app, "sync --check").await.fails(1, &[]);
    run(&app, "lock").await.fails(1, &["fill.py was edited"]);
    run(&app, "sync --yes").await.ok();
    assert_eq!(read(&app, ".agents/skills/.pdf.before-sync-1/scripts/fill.py"), "mine");
    assert!(read(&app, &format!("{PDF}/SKILL.md")).contains("The locked text."));

    let copy = read(&app, ".agents/skills/.pdf.before-sync-1/SKILL.md");
    run(&app, "update --force --yes").await.ok();
    assert_ne!(read(&app, &format!("{PDF}/SKILL.md")), copy);
    assert_eq!(read(&app, ".agents/skills/.pdf.before-sync-1/SKILL.md"), copy);
}

#[tokio::test]
async fn a_lock_cannot_install_other_bytes_or_elsewhere() {
    let app = locked().await;
    fs::remove_dir_all(app.path(".agents")).unwrap();
    let mut lock: serde_json::Value = serde_json::from_str(&read(&app, "skills-lock.json")).unwrap();
    lock["skills"]["pdf"]["computedHash"] = json!("0");
    lock["skills"]["other"] = lock["skills"]["memo"].clone();
    lock["skills"]["other"]["folder"] = json!("../../planted");
    app.write("skills-lock.json", &lock.to_string());
    run(&app, "sync --yes").await.fails(1, &["does not match", "cannot be a folder"]);
    assert_eq!(names_in(&app, ".agents/skills"), ["memo"]);
}
