use skilldock_skills::{MAX_FILE_BYTES, ReadError, bundled_files, read_bundled, read_bundled_bytes, read_skill};

use crate::tree::Tree;

#[test]
fn a_skill_is_read_as_clean_text_with_the_digest_of_its_bytes() {
    let tree = Tree::new();
    let file = tree.write("oars/SKILL.md", "\u{feff}---\r\ndescription: Rows.\r\n---\r\nBody.\r\n");
    let skill = read_skill(&file).unwrap();
    assert_eq!(skill.text, "---\ndescription: Rows.\n---\nBody.\n");
    assert_eq!(skill.description, "Rows.");
    assert_eq!(skill.digest, "e8ee38ff952a7f906ef639241a0f7e7553a4613ef62d9606db1c74062e73bf6d");
}

#[test]
fn a_skill_that_cannot_be_read_says_why() {
    let tree = Tree::new();
    let why = || read_skill(&tree.path("oars/SKILL.md")).unwrap_err().to_string();
    assert!(why().ends_with("SKILL.md does not exist."));
    tree.write("oars/SKILL.md", "---\nname: oars\n");
    assert!(why().contains("never closed"));
    tree.write("oars/SKILL.md", b"---\ndescription: Rows.\n---\nPK\0");
    assert!(why().ends_with("is not text (line 4)."));
}

#[test]
fn a_skill_in_windows_1252_is_read_with_its_accents() {
    let tree = Tree::new();
    let path =
        tree.write("oars/SKILL.md", b"---\r\ndescription: R\xe9dige un r\xe9sum\xe9.\r\n---\r\n\x93Voil\xe0\x94");
    let skill = read_skill(&path).unwrap();
    assert_eq!(skill.description, "Rédige un résumé.");
    assert_eq!(skill.text, "---\ndescription: Rédige un résumé.\n---\n“Voilà”");
    tree.write("oars/ports.csv", b"port;pris\r\nMalm\xf6;5 \x80\r\n");
    assert_eq!(read_bundled(&tree.path("oars"), "ports.csv").unwrap(), "port;pris\nMalmö;5 €\n");
}

#[test]
fn a_bundled_file_is_found_by_any_path_that_stays_inside() {
    let tree = Tree::new();
    let absolute = tree.write("oars/references/knots.md", "Bowline.\r\n");
    for file in ["references/knots.md", "./references/../references/knots.md", absolute.to_str().unwrap()] {
        assert_eq!(read_bundled(&tree.path("oars"), file).unwrap(), "Bowline.\n");
    }
}

#[test]
fn a_miss_lists_what_the_folder_holds() {
    let tree = Tree::new();
    tree.skill("oars");
    tree.write("oars/references/knots.md", "");
    for file in ["knots.md", "references"] {
        assert_eq!(
            read_bundled(&tree.path("oars"), file).unwrap_err().to_string(),
            format!("The skill has no file `{file}`. Its folder holds: SKILL.md, references/knots.md.")
        );
    }
}

#[test]
fn only_text_within_the_limit_is_read() {
    let tree = Tree::new();
    tree.write("oars/logo.png", b"\x89PNG\0");
    tree.write("oars/log.txt", "x".repeat(MAX_FILE_BYTES as usize + 1));
    let read = |file| read_bundled(&tree.path("oars"), file);
    assert!(matches!(read("logo.png"), Err(ReadError::NotText { .. })));
    assert!(matches!(read("log.txt"), Err(ReadError::TooLarge(_))));
}

#[cfg(unix)]
#[test]
fn nothing_outside_the_folder_is_read_or_revealed() {
    let tree = Tree::new();
    let private = tree.write("oars-private/diary.md", "Private.");
    tree.write("oars/knots.md", "Bowline.");
    tree.link("oars/file", "../oars-private/diary.md");
    tree.link("oars/folder", "../oars-private");
    for file in
        ["../oars-private/diary.md", "../absent", private.to_str().unwrap(), "file", "folder/diary.md", "folder/absent"]
    {
        let outcome = read_bundled(&tree.path("oars"), file);
        assert!(matches!(outcome, Err(ReadError::Outside(_))), "{file}: {outcome:?}");
    }
    tree.link("oars/inside", "knots.md");
    tree.link("linked", "oars");
    assert_eq!(read_bundled(&tree.path("linked"), "inside").unwrap(), "Bowline.");
}

#[cfg(unix)]
#[test]
fn the_bundled_files_are_the_visible_ones_inside_the_folder() {
    let tree = Tree::new();
    for file in ["oars/SKILL.md", "oars/.env", "oars/.system/a", "oars/node_modules/b", "oars/z.md", "private/diary.md"]
    {
        tree.write(file, "");
    }
    tree.write("oars/assets/logo.png", b"\x89PNG\0");
    tree.link("oars/inside", "z.md");
    tree.link("oars/outside", "../private/diary.md");
    tree.link("oars/folder", "../private");
    let folder = tree.path("oars");
    assert_eq!(bundled_files(&folder), ["SKILL.md", "assets/logo.png", "inside", "z.md"]);
    assert_eq!(read_bundled_bytes(&folder, "assets/logo.png").unwrap(), b"\x89PNG\0");
    assert!(matches!(read_bundled_bytes(&folder, "outside"), Err(ReadError::Outside(_))));
}
