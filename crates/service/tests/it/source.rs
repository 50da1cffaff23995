use std::fs;
use std::path::Path;
use std::sync::Arc;

use skilldock_protocol::{InstallAction, InstallChoice};
use skilldock_service::library::Conflicts;
use skilldock_service::library::PreviewCache;
use skilldock_service::library::source::{self, Opened, Preview};
use skilldock_skills::{Library, Sources};

fn write(root: &Path, folder: &str, body: &str) {
    fs::create_dir_all(root.join(folder)).unwrap();
    fs::write(root.join(folder).join("SKILL.md"), format!("---\nname: pdf\ndescription: PDFs.\n---\n{body}")).unwrap();
}

fn preview(root: &Path) -> Preview {
    let opened = Opened::new(root.join("from").to_str().unwrap(), "", None, root, &[root.join("to")]).unwrap();
    Preview::new(Arc::new(opened), &InstallChoice { skills: vec![0], destinations: vec![0] }, &[]).unwrap().0
}

#[test]
fn a_folder_that_changed_after_its_preview_is_not_installed() {
    let scratch = tempfile::tempdir().unwrap();
    let root = scratch.path();
    write(root, "from/pdf", "Shown.");
    let shown = preview(root);
    assert!(shown.text("pdf", "../pdf/SKILL.md").is_err());
    fs::write(root.join("from/pdf/unseen.sh"), "").unwrap();
    let action = shown.install(&[]).unwrap().remove(0).action;
    assert!(matches!(&action, InstallAction::Refuse(cause) if cause.contains("since it was shown")), "{action:?}");
    assert!(!root.join("to/pdf").exists());
}

#[test]
fn an_edit_that_was_not_shown_stops_an_update_and_a_removal() {
    let scratch = tempfile::tempdir().unwrap();
    let root = scratch.path();
    write(root, "from/pdf", "First.");
    preview(root).install(&[]).unwrap();
    let library = Library::scan(&Sources::folders(vec![root.join("to")]));
    let key = &library.find("pdf").unwrap().key;
    let text = || fs::read_to_string(root.join("to/pdf/SKILL.md")).unwrap();

    write(root, "from/pdf", "Second.");
    let (_, update) = source::check(&library, key).unwrap();
    write(root, "to/pdf", "Mine.");
    assert!(update.apply(Conflicts::Overwrite).is_err() && source::remove(&library, key, &[]).is_err());
    let (_, update) = source::check(&library, key).unwrap();
    assert!(update.apply(Conflicts::Refuse).is_err());
    assert!(text().ends_with("Mine."));

    write(root, "from/pdf", "Third.");
    update.apply(Conflicts::Overwrite).unwrap();
    assert!(text().ends_with("Second."));
}

#[tokio::test]
async fn what_was_used_least_recently_is_dropped_first() {
    let previews = PreviewCache::default();
    let [used, unused] = [1, 2].map(|number| previews.insert(number));
    for number in 3..40 {
        previews.insert(number);
        assert_eq!(previews.get(&used), Some(1));
    }
    assert_eq!(previews.get(&unused), None);
}
