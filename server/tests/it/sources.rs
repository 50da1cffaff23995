//! Skills that lie in archives, submodules and other repositories, or have parts outside their folder.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::install::{REPOSITORY, app, commit, git, names_in, read, record, run, skill};

#[tokio::test]
async fn an_archive_installs_and_cannot_write_outside_itself() {
    let app = app().await;
    skill(&app, &format!("{REPOSITORY}/pdf"), "Zipped.");
    commit(&app);
    git(&app, "archive --format=zip --output=../../../pdf.skill HEAD");
    git(&app, "archive --format=zip --prefix=../../ --output=../../../climbs.zip HEAD");
    run(&app, "install pdf.skill --out-dir out").await.ok();
    assert!(read(&app, "out/pdf/SKILL.md").contains("Zipped."));
    run(&app, "install climbs.zip --out-dir other").await.fails(1, &["../../"]);
    app.write("text.zip", "no archive");
    run(&app, "install text.zip --out-dir other").await.fails(1, &["text.zip"]);
}

#[tokio::test]
async fn a_marketplace_brings_plugins_from_other_repositories_and_names_those_it_cannot() {
    let app = app().await;
    app.write(&format!("{REPOSITORY}/kit/.claude-plugin/plugin.json"), r#"{"name": "kit"}"#);
    app.write(&format!("{REPOSITORY}/kit/scripts/run.sh"), "echo ran");
    let text = "---\nname: pdf\ndescription: D.\n---\nRun ${CLAUDE_PLUGIN_ROOT}/scripts/run.sh\n";
    app.write(&format!("{REPOSITORY}/kit/skills/pdf/SKILL.md"), text);
    commit(&app);
    let plugins = json!([
        {"name": "kit", "source": {"source": "git-subdir", "url": "https://github.com/acme/tools", "path": "kit"}},
        {"name": "lost", "source": {"source": "github", "repo": "acme/lost"}},
    ]);
    app.write("market/.claude-plugin/marketplace.json", &json!({"name": "m", "plugins": plugins}).to_string());
    run(&app, "install market --out-dir out").await.fails(0, &["`lost` is left out"]);
    assert_eq!(read(&app, "out/pdf/.plugin/scripts/run.sh"), "echo ran");
    assert_eq!(record(&app, "out/pdf")["source"], "https://github.com/acme/tools");
    assert_eq!(run(&app, "update --out-dir out --json").await.ok().column("status"), json!(["up_to_date"]));
}

#[tokio::test]
async fn a_submodule_and_a_link_within_the_source_come_along() {
    let app = app().await;
    skill(&app, &format!("{REPOSITORY}/inner"), "From a submodule.");
    let inner = commit(&app);
    std::fs::rename(app.path(REPOSITORY), app.path("hub/acme/part")).unwrap();
    skill(&app, &format!("{REPOSITORY}/pdf"), "Linked.");
    app.write(&format!("{REPOSITORY}/common/guide.md"), "Shared.");
    symlink("../common", app.path(&format!("{REPOSITORY}/pdf/references"))).unwrap();
    app.write(&format!("{REPOSITORY}/.gitmodules"), "[submodule \"part\"]\npath = part\nurl = ../part\n");
    commit(&app);
    git(&app, &format!("update-index --add --cacheinfo 160000,{inner},part"));
    git(&app, "commit --quiet --message=Part");
    run(&app, "install acme/tools --out-dir out").await.ok();
    assert_eq!(names_in(&app, "out"), ["inner", "pdf"]);
    assert_eq!(read(&app, "out/pdf/references/guide.md"), "Shared.");
}
