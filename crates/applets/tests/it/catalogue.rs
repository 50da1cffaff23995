use std::fs;
use std::path::Path;

use skilldock_applets::catalogue::{document, list};

fn write(folder: &Path, relative: &str, bytes: impl AsRef<[u8]>) {
    let path = folder.join(relative);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

fn applet(folder: &Path, name: &str, meta: impl AsRef<[u8]>) {
    write(folder, &format!("{name}/meta.json"), meta);
    write(folder, &format!("{name}/content.html"), "<p>Hello</p>");
}

#[test]
fn the_built_in_applets_and_the_example_are_whole() {
    let (folder, example) =
        (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples"));
    let found = list(&folder.path().join("missing"));
    assert_eq!(found.ignored, []);
    let required: Vec<(&str, Vec<&str>)> = (found.applets.iter())
        .map(|applet| {
            let required = applet.params.iter().filter(|(_, param)| param.required);
            (applet.slug.as_str(), required.map(|(name, _)| name.as_str()).collect())
        })
        .collect();
    let expected = [
        ("git-status", vec!["path"]),
        ("git-diff", vec!["path"]),
        ("file-browser", vec!["path"]),
        ("text-editor", vec!["file"]),
        ("image-viewer", vec!["file"]),
        ("file-preview", vec!["file"]),
        ("jobs", vec![]),
    ];
    assert_eq!(required, expected);
    assert!(document(&example, "checklist").unwrap().contains("Tell the agent"));
}

#[test]
fn meta_as_people_save_it_gives_the_same_applet() {
    let clean = r#"{"slug": "notes", "name": "Café", "params": {"day": {"required": true}}}"#;
    let messy = "\u{feff}{\r\n// Mine\r\n\"name\": \" Café \", \"createdAt\": 1, \"triggers\": null,\r\n\"params\": {\"day\": {\"required\": true,},},}\r\n";
    let utf16: Vec<u8> = "\u{feff}".encode_utf16().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let read = |name: &str, bytes: &[u8]| {
        let folder = tempfile::tempdir().unwrap();
        write(folder.path(), &format!("notes/{name}"), bytes);
        write(folder.path(), "notes/Content.HTML", "");
        list(folder.path()).applets.pop().unwrap()
    };
    let expected = read("meta.json", clean.as_bytes());
    assert!(expected.name == "Café" && expected.params["day"].required && !expected.builtin);
    assert_eq!(read("Meta.json", messy.as_bytes()), expected);
    assert_eq!(read("meta.json", &utf16), expected);
}

#[test]
fn a_broken_applet_is_reported_and_hides_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let large = format!("{}{{}}", " ".repeat(17_000));
    let broken: [(&str, &[u8], &str); 10] = [
        ("cut", b"{\"name\": ", "not valid JSON"),
        ("array", b"[]", "JSON object"),
        ("Bad_Slug", b"{}", "lower-case"),
        ("edge-", b"{}", "inner hyphens"),
        ("mismatch", br#"{"slug": "other"}"#, "`other`"),
        ("jobs", b"{}", "built-in"),
        ("typed", br#"{"params": {"a": {"required": "yes"}}}"#, "params.a.required"),
        ("reserved", br#"{"params": {"applet": {}}}"#, "Skilldock uses"),
        ("binary", b"{\"name\": \"\0\"}", "not text"),
        ("large", large.as_bytes(), "over 16 KiB"),
    ];
    for (name, meta, _) in broken {
        applet(folder, name, meta);
    }
    applet(folder, "good", "{}");
    write(folder, "bare/meta.json", "{}");
    write(folder, "README.md", "");
    write(folder, ".git/config", "");

    let found = list(folder);
    assert_eq!(found.applets[7..].iter().map(|applet| &applet.name).collect::<Vec<_>>(), ["good"]);
    assert_eq!(found.ignored.len(), broken.len() + 1);
    for (name, reason) in broken.map(|(name, _, reason)| (name, reason)).into_iter().chain([("bare", "content.html")]) {
        let ignored = found.ignored.iter().find(|ignored| Path::new(&ignored.source).ends_with(name)).unwrap();
        assert!(ignored.reason.contains(reason), "{ignored:?}");
        assert!(document(folder, name).unwrap_err().message.contains(reason));
    }
    assert!(document(&folder.join("bare"), "../good").is_err());
}

#[cfg(unix)]
#[test]
fn links_out_of_the_folder_are_not_followed() {
    use std::os::unix::fs::symlink;

    let data = tempfile::tempdir().unwrap();
    let folder = data.path().join("applets");
    write(data.path(), "token", "secret");
    applet(data.path(), "elsewhere", "{}");
    applet(&folder, "leak", "{}");
    symlink("../../token", folder.join("leak/script.js")).unwrap();
    symlink(data.path().join("elsewhere"), folder.join("elsewhere")).unwrap();
    let ignored = list(&folder).ignored;
    assert!(ignored.len() == 2 && ignored.iter().all(|each| each.reason.contains("not followed")), "{ignored:?}");
    assert!(document(&folder, "leak").is_err());
}
