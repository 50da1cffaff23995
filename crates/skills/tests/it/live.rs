use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use skilldock_skills::{Library, LiveLibrary};

use crate::plugins;
use crate::tree::{Tree, descriptions};

const TIMEOUT: Duration = Duration::from_secs(20);

struct Followed {
    live: LiveLibrary,
    changes: Receiver<Arc<Library>>,
}

impl Followed {
    fn watch(tree: &Tree, root: &str) -> Self {
        let (sender, changes) = mpsc::channel();
        let live = LiveLibrary::watch(tree.sources(&[root]), move |library| drop(sender.send(library)));
        Self { live, changes }
    }

    #[track_caller]
    fn wait_for(&self, expected: &[&str]) {
        while let Ok(library) = self.changes.recv_timeout(TIMEOUT) {
            if descriptions(&library) == expected {
                return;
            }
        }
        panic!("{:?} never became {expected:?}", descriptions(&self.live.current()));
    }

    /// The scan that follows a new watch can catch one edit by luck, but not three in a row.
    #[track_caller]
    fn assert_follows_edits(&self, tree: &Tree, folder: &str) {
        for description in ["One", "Two", "Six"] {
            tree.described(folder, description);
            self.wait_for(&[description]);
        }
    }
}

#[test]
fn adding_editing_renaming_and_removing_all_show() {
    let tree = Tree::new();
    tree.write("root/readme", "");
    let followed = Followed::watch(&tree, "root");
    followed.assert_follows_edits(&tree, "root/boats/oars");

    tree.rename("root/boats", "root/ships");
    followed.wait_for(&["Six"]);
    assert_eq!(followed.live.current().find("oars").unwrap().relative_path, "ships/oars");
    followed.assert_follows_edits(&tree, "root/ships/oars");

    tree.described("draft/oars", "Saved by rename");
    tree.rename("draft/oars/SKILL.md", "root/ships/oars/SKILL.md");
    followed.wait_for(&["Saved by rename"]);
    tree.remove("root/ships/oars");
    followed.wait_for(&[]);
}

#[test]
fn a_root_may_appear_vanish_and_be_replaced() {
    let tree = Tree::new();
    let followed = Followed::watch(&tree, "a/b/root");
    followed.assert_follows_edits(&tree, "a/b/root/oars");
    tree.remove("a");
    followed.wait_for(&[]);
    followed.assert_follows_edits(&tree, "a/b/root/oars");
    tree.remove("a/b/root");
    followed.assert_follows_edits(&tree, "a/b/root/oars");
    tree.rename("a", "old");
    followed.assert_follows_edits(&tree, "a/b/root/oars");
}

#[cfg(unix)]
#[test]
fn links_are_followed_as_their_targets_come_and_go() {
    let tree = Tree::new();
    tree.link("root/oars", "../store/current/oars");
    tree.link("store/current", "v1");
    let followed = Followed::watch(&tree, "root");
    followed.assert_follows_edits(&tree, "store/v1/oars");

    tree.link("store/next", "v2");
    tree.rename("store/next", "store/current");
    followed.wait_for(&[]);
    followed.assert_follows_edits(&tree, "store/v2/oars");

    tree.remove("root");
    tree.link("root/oars/SKILL.md", "../../files/oars/SKILL.md");
    followed.assert_follows_edits(&tree, "files/oars");
}

#[test]
fn polling_shows_changes_too() {
    let tree = Tree::new();
    let (sender, changes) = mpsc::channel();
    let live = LiveLibrary::poll(tree.sources(&["root"]), move |library| drop(sender.send(library)));
    Followed { live, changes }.assert_follows_edits(&tree, "root/oars");
}

#[test]
fn a_rescan_is_current_at_once_and_announces_only_changes() {
    let tree = Tree::new();
    tree.described("root/oars", "Old");
    tree.set_day("root/oars", 1);
    let followed = Followed::watch(&tree, "root");
    assert_eq!(followed.live.rescan().version(), tree.scan(&["root"]).version());
    assert!(followed.changes.try_recv().is_err());

    tree.described("root/oars", "New");
    assert_eq!(descriptions(&followed.live.rescan()), ["New"]);
    assert_eq!(descriptions(&followed.changes.try_iter().last().unwrap()), ["New"]);
}

#[test]
fn dropping_it_ends_the_watch() {
    let tree = Tree::new();
    let Followed { live, changes } = Followed::watch(&tree, "root");
    drop(live);
    assert_eq!(changes.recv_timeout(TIMEOUT).unwrap_err(), RecvTimeoutError::Disconnected);
}

#[test]
fn switching_and_updating_a_plugin_show() {
    let tree = plugins::with_deck();
    let (sender, changes) = mpsc::channel();
    let live = LiveLibrary::watch(tree.standard("work"), move |library| drop(sender.send(library)));
    let followed = Followed { live, changes };
    for version in ["2.0", "3.0", "4.0"] {
        plugins::switch(&tree, "work/.claude/settings.local.json", false);
        followed.wait_for(&[]);
        tree.remove("work/.claude");
        while followed.changes.recv_timeout(TIMEOUT).unwrap().skills().count() == 0 {}
        tree.described(&format!("cache/{version}/skills/oars"), version);
        plugins::record(&tree, serde_json::json!({"installPath": tree.path(&format!("cache/{version}"))}));
        followed.wait_for(&[version]);
    }
}

#[test]
fn projects_share_the_users_skills_and_each_follows_them_and_its_own() {
    let tree = Tree::new();
    tree.described("home/.claude/skills/oars", "Rows a boat");
    tree.described("two/.claude/skills/sail", "Sets the sail");
    let [one, two] = ["one", "two"].map(|project| {
        let (sender, changes) = mpsc::channel();
        Followed { live: LiveLibrary::watch(tree.standard(project), move |it| drop(sender.send(it))), changes }
    });
    assert_eq!(two.live.current().search("set the sail of a boat").len(), 2);
    assert_eq!(one.live.current().search("set the sail of a boat").len(), 1);

    for description in ["One", "Two", "Six"] {
        tree.described("home/.claude/skills/oars", description);
        one.wait_for(&[description]);
        two.wait_for(&[description, "Sets the sail"]);
    }
    drop(one);
    tree.described("home/.claude/skills/oars", "Alone");
    two.wait_for(&["Alone", "Sets the sail"]);
    tree.remove("two/.claude");
    two.wait_for(&["Alone"]);
}
