use std::fs;
use std::path::PathBuf;

use skilldock_applets::text::answer;
use skilldock_base::permissions::{Permissions, Workspace};
use skilldock_protocol::limits::{MAX_EDITOR_BYTES, MAX_REQUEST_BYTES};
use skilldock_protocol::{ErrorCode, TextComparison, TextFile, TextReply, TextRequest};
use tempfile::TempDir;

const NAME: &str = "-notes #1 & é.txt";

struct Project {
    root: TempDir,
    file: PathBuf,
    permissions: Permissions,
}

impl Project {
    fn with(bytes: impl AsRef<[u8]>) -> Self {
        let root = TempDir::new().unwrap();
        let (working_dir, skill) = (root.path().join("project"), root.path().join("skill"));
        fs::create_dir(&working_dir).unwrap();
        fs::create_dir(&skill).unwrap();
        let file = working_dir.join(NAME);
        fs::write(&file, bytes).unwrap();
        let permissions = Permissions::new(&Workspace {
            working_dir,
            scratch_dir: root.path().join("scratch"),
            skill_folders: vec![skill],
            private_paths: Vec::new(),
            secret_variables: Vec::new(),
            ..Workspace::default()
        });
        Self { root, file, permissions }
    }

    fn ask(&self, request: TextRequest) -> TextReply {
        answer(&self.permissions, NAME, request).unwrap()
    }

    fn read(&self) -> TextReply {
        self.ask(TextRequest::Read { known: None })
    }

    fn open(&self) -> TextFile {
        match self.read() {
            TextReply::File(file) => file,
            other => panic!("{other:?}"),
        }
    }

    fn save(&self, from: &TextFile, text: &str) -> TextReply {
        self.ask(saving(from, text))
    }

    fn compare(&self, base: &str, mine: &str) -> TextComparison {
        match self.ask(TextRequest::Compare { base: base.into(), mine: mine.into() }) {
            TextReply::Compared(comparison) => comparison,
            other => panic!("{other:?}"),
        }
    }

    fn bytes(&self) -> Vec<u8> {
        fs::read(&self.file).unwrap()
    }
}

fn saving(from: &TextFile, text: &str) -> TextRequest {
    TextRequest::Save { text: text.into(), version: from.info.version.clone(), format: from.info.format.clone() }
}

#[track_caller]
fn assert_refused(reply: TextReply, words: &str) {
    assert!(matches!(&reply, TextReply::Refused(reason) if reason.contains(words)), "{reply:?}");
}

#[test]
fn a_save_keeps_the_encoding_and_the_line_endings() {
    let cases: [(&[u8], &str, &str, &[u8]); 10] = [
        (b"a\nb", "a\nb", "a\nc", b"a\nc"),
        (b"a\r\nb\r\n", "a\nb\n", "a\nx\nb\n", b"a\r\nx\r\nb\r\n"),
        (b"a\rb\r", "a\nb\n", "a\nc\n", b"a\rc\r"),
        (b"a\r\nb\nc\r\nd\ne\nf", "a\nb\nc\nd\ne\nf", "new\na\nb\nC\nd\nf\ng", b"new\na\r\nb\nC\r\nd\nf\ng"),
        (b"a\rb\nc\n", "a\nb\nc\n", "a\n\nb\nc\n", b"a\r\r\nb\nc\n"),
        (b"\xEF\xBB\xBFa\r\n", "a\n", "é\n", b"\xEF\xBB\xBF\xC3\xA9\r\n"),
        (b"\xFF\xFEa\0\r\0\n\0", "a\n", "😀\n", b"\xFF\xFE\x3D\xD8\x00\xDE\r\0\n\0"),
        (b"\xFE\xFF\0a", "a", "b\n", b"\xFE\xFF\0b\0\n"),
        (b"caf\xE9 cr\xE8me\r\n", "café crème\n", "café crème, 3 €\n", b"caf\xE9 cr\xE8me, 3 \x80\r\n"),
        (b"", "", "a\n", b"a\n"),
    ];
    for (before, shown, edited, after) in cases {
        let project = Project::with(before);
        let file = project.open();
        assert_eq!(file.text, shown);
        let reply = project.save(&file, edited);
        assert_eq!(project.bytes(), after, "{edited:?}");
        let reopened = project.open();
        assert_eq!((reply, reopened.text.as_str()), (TextReply::Saved(reopened.info), edited));
    }
}

#[test]
fn every_byte_of_an_unknown_encoding_comes_back() {
    let bytes: Vec<u8> = (1..=255).collect();
    let project = Project::with(&bytes);
    let file = project.open();
    project.save(&file, &format!("{}!", file.text));
    assert_eq!(project.bytes(), [&bytes[..], b"!"].concat());
}

#[test]
fn text_that_the_file_cannot_hold_is_refused() {
    let project = Project::with(b"caf\xE9\n");
    let file = project.open();
    assert_refused(project.save(&file, "café\n→\n"), "Line 2 has “→” (U+2192)");
    assert_refused(project.save(&file, "a\0"), "binary");
    assert_refused(project.save(&file, &"a".repeat(MAX_EDITOR_BYTES + 1)), "limit of 1 MB");
    assert_eq!(project.bytes(), b"caf\xE9\n");
}

#[test]
fn a_damaged_file_opens_but_is_not_saved() {
    let damaged = b"\xEF\xBB\xBFcaf\xE9\n";
    let project = Project::with(damaged);
    let file = project.open();
    assert_eq!((file.text.as_str(), file.info.format.encoding.label().as_str()), ("caf\u{fffd}\n", "UTF-8 with BOM"));
    assert_refused(project.save(&file, "caf\u{fffd}\nmore\n"), "bytes that would change");
    assert_eq!(project.bytes(), damaged);
}

#[test]
fn a_stale_save_writes_nothing() {
    let project = Project::with("one");
    let file = project.open();
    let check = || project.ask(TextRequest::Read { known: Some(file.info.version.clone()) });
    assert_eq!(check(), TextReply::Unchanged);
    fs::write(&project.file, "two").unwrap();
    assert_eq!(check(), TextReply::File(project.open()));
    assert_eq!(project.save(&file, "mine"), TextReply::Stale);
    assert_eq!(project.bytes(), b"two");
}

#[test]
fn a_missing_file_is_made_by_a_save_alone() {
    let project = Project::with("a\r\n");
    let old = project.open();
    fs::remove_file(&project.file).unwrap();
    let mut missing = project.open();
    assert_eq!(project.save(&old, "b\n"), TextReply::Stale);
    assert!(!missing.info.exists() && !project.file.exists());
    missing.info.format = old.info.format;
    project.save(&missing, "b\n");
    assert_eq!(project.save(&missing, "c\n"), TextReply::Stale);
    assert_eq!(project.bytes(), b"b\r\n");
}

#[cfg(unix)]
#[test]
fn the_mode_is_kept_and_respected() {
    use std::os::unix::fs::PermissionsExt;

    let project = Project::with("a");
    let set_mode = |mode| fs::set_permissions(&project.file, fs::Permissions::from_mode(mode)).unwrap();
    set_mode(0o750);
    project.save(&project.open(), "b");
    assert_eq!(fs::metadata(&project.file).unwrap().permissions().mode() & 0o777, 0o750);
    set_mode(0o444);
    assert!(project.open().info.read_only);
    assert_refused(project.save(&project.open(), "c"), "read-only");
    assert_eq!(project.bytes(), b"b");
}

#[test]
fn confinement_holds() {
    let project = Project::with("");
    fs::write(project.root.path().join("skill/SKILL.md"), "a").unwrap();
    let ask = |path, request| answer(&project.permissions, path, request);
    let read = || TextRequest::Read { known: None };
    assert_eq!(ask("../outside.txt", read()).unwrap_err().code, ErrorCode::Forbidden);
    assert_refused(ask(".", read()).unwrap(), "is a folder");
    let Ok(TextReply::File(skill)) = ask("../skill/SKILL.md", read()) else { panic!("the skill is readable") };
    assert_refused(ask("../skill/SKILL.md", saving(&skill, "b")).unwrap(), "read-only");
}

#[test]
fn binary_and_large_files_are_refused() {
    assert_refused(Project::with(b"\x89PNG\r\n\x1A\n\0\0").read(), "binary");
    assert_refused(Project::with([1; 100]).read(), "binary");
    assert_refused(Project::with(vec![b'a'; MAX_EDITOR_BYTES + 1]).read(), "limit of 1 MB");
    assert_eq!(Project::with("\x1B[1mok\x1B[0m\n".repeat(20)).open().text.lines().count(), 20);
}

#[test]
fn the_costliest_file_fits_a_request() {
    let mut bytes = vec![0x80; MAX_EDITOR_BYTES];
    bytes[..MAX_EDITOR_BYTES * 3 / 10].fill(1);
    let project = Project::with(bytes);
    let file = project.open();
    assert!(serde_json::to_vec(&saving(&file, &file.text)).unwrap().len() + 32 * 1024 < MAX_REQUEST_BYTES);
    assert_eq!(project.save(&file, &file.text), TextReply::Saved(file.info));
}

#[test]
fn a_merge_has_both_sides() {
    let project = Project::with("a\r\nb\r\nDISK");
    let apart = project.compare("a\nb\nc", "MINE\nb\nc");
    assert_eq!((apart.merged.as_str(), apart.overlaps), ("MINE\nb\nDISK", 0));
    assert!(apart.diff.contains("-MINE\n+a\n"), "{}", apart.diff);
    let overlapping = project.compare("a\nb\nc", "a\nb\nMINE");
    assert_eq!(overlapping.merged, "a\nb\n<<<<<<< mine\nMINE\n=======\nDISK\n>>>>>>> on disk\n");
    assert_eq!(overlapping.overlaps, 1);
}
