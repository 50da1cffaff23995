//! The file browser's listings and the image viewer's files.

use std::fs;
use std::path::{Path, PathBuf};

use skilldock_applets::browse::list_folder;
use skilldock_applets::image::{image_info, read_image};
use skilldock_base::permissions::{Permissions, Workspace};
use skilldock_protocol::limits::MAX_VIEWED_IMAGE_BYTES;
use skilldock_protocol::{ErrorCode, FOLDER_PAGE_ENTRIES, FolderPage, FolderQuery};
use tempfile::TempDir;

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";

struct Project {
    _temp: TempDir,
    dir: PathBuf,
    permissions: Permissions,
}

impl Project {
    fn with(files: &[&str]) -> Self {
        let temp = TempDir::new().unwrap();
        let dir = temp.path().canonicalize().unwrap().join("project");
        fs::create_dir(&dir).unwrap();
        let permissions = Permissions::new(&Workspace {
            working_dir: dir.clone(),
            scratch_dir: dir.join("data/scratch"),
            skill_folders: Vec::new(),
            private_paths: vec![dir.join("data"), dir.join("config.json")],
            secret_variables: Vec::new(),
            ..Workspace::default()
        });
        let project = Self { _temp: temp, dir, permissions };
        files.iter().for_each(|file| project.write(file, "12345"));
        project
    }

    fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.dir.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn list(&self, query: FolderQuery) -> FolderPage {
        list_folder(&self.permissions, &query).unwrap()
    }
}

fn at(path: &str) -> FolderQuery {
    FolderQuery { path: path.to_owned().into(), ..FolderQuery::default() }
}

fn names(page: &FolderPage) -> Vec<&str> {
    page.entries.iter().map(|entry| entry.name.as_str()).collect()
}

#[test]
fn folders_come_first_in_natural_order_and_private_paths_never() {
    let project = Project::with(&["a10", "A9", "Été 2", ".env", "z10/x", "z2/x", "config.json", "data/db"]);
    let page = project.list(at("."));
    assert_eq!((names(&page), page.hidden), (vec!["z2", "z10", "A9", "a10", "Été 2"], 1));
    assert_eq!((page.entries[0].bytes, page.entries[2].bytes), (None, Some(5)));
    assert_eq!(names(&project.list(FolderQuery { show_hidden: true, ..at(".") }))[2], ".env");
    assert_eq!(names(&project.list(FolderQuery { filter: " 2 ÉTÉ".to_owned(), ..at(".") })), ["Été 2"]);
    for (path, code) in [("..", ErrorCode::Forbidden), ("data", ErrorCode::Forbidden), ("gone", ErrorCode::NotFound)] {
        assert_eq!(list_folder(&project.permissions, &at(path)).unwrap_err().code, code, "{path}");
    }
}

#[test]
fn any_page_is_a_stretch_of_the_whole_order() {
    let all: Vec<String> = (0..450).map(|number| format!("file{number}")).collect();
    let project = Project::with(&all.iter().map(String::as_str).collect::<Vec<_>>());
    for offset in [0, 50, 250, 449, 450, usize::MAX] {
        let page = project.list(FolderQuery { offset, ..at(".") });
        let expected: Vec<&str> = all.iter().skip(offset).take(FOLDER_PAGE_ENTRIES).map(String::as_str).collect();
        assert_eq!((names(&page), page.total), (expected, 450));
    }
}

#[test]
fn a_file_stands_for_its_folder_even_if_hidden() {
    let project = Project::with(&["src/.a", "src/.b", "src/c", "src/d/x"]);
    let page = project.list(at("src/.b"));
    assert_eq!((names(&page), page.named), (vec!["d", ".b", "c"], Some(1)));
    assert_eq!(Path::new(&page.folder), project.dir.join("src"));
}

/// Other systems refuse a name that is not UTF-8.
#[cfg(target_os = "linux")]
#[test]
fn links_and_odd_names_are_marked() {
    use std::os::unix::ffi::OsStrExt;

    use skilldock_protocol::EntryKind::{BrokenLink, File, Folder};

    let project = Project::with(&["sub/file", "../outside", "config.json"]);
    project.write(std::ffi::OsStr::from_bytes(b"z\xe9"), "");
    let links = [("a", "sub/file"), ("b", "gone"), ("c", "c"), ("d", "../outside"), ("e", "config.json"), ("f", "sub")];
    for (name, target) in links {
        std::os::unix::fs::symlink(target, project.dir.join(name)).unwrap();
    }
    let page = project.list(at("."));
    let seen: Vec<_> = (page.entries.iter())
        .map(|entry| (entry.name.as_str(), entry.kind, entry.link_target.as_deref(), entry.bytes, entry.is_garbled))
        .collect();
    let expected = [
        ("f", Folder, Some("sub"), None, false),
        ("sub", Folder, None, None, false),
        ("a", File, Some("sub/file"), Some(5), false),
        ("b", BrokenLink, Some("gone"), None, false),
        ("c", BrokenLink, Some("c"), None, false),
        ("d", File, Some("../outside"), None, false),
        ("z\u{fffd}", File, None, Some(0), true),
    ];
    assert_eq!(seen, expected);
}

#[test]
fn an_image_is_known_by_its_content() {
    let project = Project::with(&[]);
    let utf16: Vec<u8> = "\u{feff}<svg/>".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let images: [(&str, &[u8]); 9] = [
        ("PNG", PNG),
        ("JPEG", b"\xff\xd8\xff\xe0\0\x10JFIF"),
        ("GIF", b"GIF89a\x01\0\x01\0"),
        ("WebP", b"RIFF\x1a\0\0\0WEBPVP8L"),
        ("AVIF", b"\0\0\0\x1cftypavif\0\0\0\0avifmif1miaf\0\0\0\0"),
        ("BMP", b"BM\x3a\0\0\0\0\0\0\0\x36\0\0\0\x28\0\0\0"),
        ("ICO", b"\0\0\x01\0\x01\0\x10\x10"),
        ("SVG", b"\xef\xbb\xbf<?xml version='1.0'?>\r\n<!-- c --><!DOCTYPE svg PUBLIC 'a' 'b'>\r\n<svg/>"),
        ("SVG", &utf16),
    ];
    for (format, content) in images {
        project.write("image.txt", content);
        let (info, served) = read_image(&project.permissions, "image.txt").unwrap();
        assert_eq!((info.format.as_str(), served.as_slice()), (format, content));
    }
    for (root, size) in [("", Some((640.0, 48.5))), ("width='100%'", Some((640.0, 48.5))), ("width='2cm'", None)] {
        project.write("a.svg", format!("<svg {root} viewBox='0,0 640 48.5'/>"));
        assert_eq!(image_info(&project.permissions, "a.svg").unwrap().drawn_size, size, "{root}");
    }
}

#[test]
fn only_permitted_images_within_the_limit_are_read() {
    let project = Project::with(&["text.png"]);
    project.write("page.svg", "<html><svg/></html>");
    for path in ["../outside.png", "data/private.png", "huge.png", "long.png"] {
        project.write(path, PNG);
    }
    for (path, bytes) in [("huge.png", MAX_VIEWED_IMAGE_BYTES + 1), ("long.png", 200_000)] {
        fs::File::options().write(true).open(project.dir.join(path)).unwrap().set_len(bytes).unwrap();
    }
    assert_eq!(read_image(&project.permissions, "long.png").unwrap().1.len(), 200_000);
    for (path, code) in [
        ("text.png", ErrorCode::InvalidRequest),
        ("page.svg", ErrorCode::InvalidRequest),
        ("gone.png", ErrorCode::NotFound),
        ("../outside.png", ErrorCode::Forbidden),
        ("data/private.png", ErrorCode::Forbidden),
        ("huge.png", ErrorCode::TooLarge),
    ] {
        assert_eq!(read_image(&project.permissions, path).unwrap_err().code, code, "{path}");
    }
}
