//! Reads a skill's whole text, and the files bundled with it.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use skilldock_base::sha256_hex;
use skilldock_base::text::decode;
use walkdir::WalkDir;

use crate::layout;
use crate::parse::parse_skill;
use crate::text::FileText;

/// The limit on a skill file, and on a file bundled with one.
pub const MAX_FILE_BYTES: u64 = 2 * 1024 * 1024;
const MAX_BUNDLED_FILES: usize = 1000;
const MAX_FILES_IN_A_MESSAGE: usize = 50;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SkillText {
    /// The whole file, without a byte order mark and with LF line ends.
    pub text: String,
    /// SHA-256 of the file's bytes, in hex.
    pub digest: String,
    pub description: String,
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("{} does not exist.", .0.display())]
    Missing(PathBuf),
    #[error("{} cannot be read: {}.", .0.display(), .1)]
    Unreadable(PathBuf, io::ErrorKind),
    #[error("{} is not a regular file.", .0.display())]
    NotAFile(PathBuf),
    #[error("{} is over 2 MB.", .0.display())]
    TooLarge(PathBuf),
    #[error("{} is not text (line {line}).", path.display())]
    NotText { path: PathBuf, line: usize },
    #[error("{} is not a usable skill. {reason}", path.display())]
    Invalid { path: PathBuf, reason: String },
    #[error("`{0}` is outside the skill's folder.")]
    Outside(String),
    #[error("The skill has no file `{file}`. Its folder holds: {holds}.")]
    NotBundled { file: String, holds: String },
}

pub fn read_skill(skill_path: &Path) -> Result<SkillText, ReadError> {
    let bytes = read_bytes(skill_path)?;
    let text = text_of(&bytes, skill_path)?;
    let id = skill_path.parent().and_then(Path::file_name).unwrap_or_default();
    let mut parsed = parse_skill(&bytes, &id.to_string_lossy());
    let frontmatter = parsed.frontmatter.ok_or_else(|| ReadError::Invalid {
        path: skill_path.to_owned(),
        reason: parsed.findings.pop().map(|reason| reason.message).unwrap_or_default(),
    })?;
    Ok(SkillText { text, digest: sha256_hex(&bytes), description: frontmatter.description })
}

/// Reads a text file inside `skill_folder`. `file` is relative to it, or an absolute path into it.
pub fn read_bundled(skill_folder: &Path, file: &str) -> Result<String, ReadError> {
    let real = locate_bundled(skill_folder, file)?;
    text_of(&read_bytes(&real)?, &real)
}

/// Like [`read_bundled`], for a file of any kind.
pub fn read_bundled_bytes(skill_folder: &Path, file: &str) -> Result<Vec<u8>, ReadError> {
    read_bytes(&locate_bundled(skill_folder, file)?)
}

/// The paths of a skill's files, its own SKILL.md among them: relative, sorted, and 1,000 at most.
pub fn bundled_files(skill_folder: &Path) -> Vec<String> {
    let Ok(folder) = skill_folder.canonicalize() else { return Vec::new() };
    let is_file_inside =
        |path: &Path| path.canonicalize().is_ok_and(|real| real.starts_with(&folder) && real.is_file());
    let mut files: Vec<String> = WalkDir::new(&folder)
        .min_depth(1)
        // Files come before folders, so that the limit drops the deepest.
        .sort_by_key(|entry| (entry.file_type().is_dir(), entry.file_name().to_owned()))
        .into_iter()
        .filter_entry(|entry| !layout::is_ignored(entry.file_name()) && !layout::is_hidden(entry.file_name()))
        .flatten()
        .filter(|entry| entry.file_type().is_file() || entry.path_is_symlink() && is_file_inside(entry.path()))
        .filter_map(|entry| Some(entry.path().strip_prefix(&folder).ok()?.to_str()?.replace(MAIN_SEPARATOR, "/")))
        .take(MAX_BUNDLED_FILES)
        .collect();
    files.sort();
    files
}

fn locate_bundled(skill_folder: &Path, file: &str) -> Result<PathBuf, ReadError> {
    let outside = || ReadError::Outside(file.to_owned());
    let folder = skill_folder.canonicalize().map_err(|error| io_error(skill_folder, &error))?;
    let asked = Path::new(file);
    let relative = asked.strip_prefix(skill_folder).or(asked.strip_prefix(&folder)).unwrap_or(asked);
    if !stays_inside(relative) {
        return Err(outside());
    }
    // A miss is judged by the part of the path that exists, so it tells nothing of what is outside.
    let path = folder.join(relative);
    let (existing, real) = path
        .ancestors()
        .find_map(|part| Some((part, part.canonicalize().ok()?)))
        .filter(|(_, real)| real.starts_with(&folder))
        .ok_or_else(outside)?;
    if existing != path || real.is_dir() {
        return Err(ReadError::NotBundled { file: file.to_owned(), holds: list_files(&folder) });
    }
    Ok(real)
}

pub(crate) fn stays_inside(relative: &Path) -> bool {
    let depth = relative.components().try_fold(0_usize, |depth, part| match part {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    });
    depth.is_some()
}

fn list_files(folder: &Path) -> String {
    let mut files = bundled_files(folder);
    if files.len() > MAX_FILES_IN_A_MESSAGE {
        files.sort_by_key(|file| file.matches('/').count());
        files.truncate(MAX_FILES_IN_A_MESSAGE);
        files.push("and more".to_owned());
    }
    files.join(", ")
}

pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>, ReadError> {
    let failed = |error| io_error(path, &error);
    if !fs::metadata(path).map_err(failed)?.is_file() {
        return Err(ReadError::NotAFile(path.to_owned()));
    }
    let mut bytes = Vec::new();
    let file = File::open(path).map_err(failed)?;
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(failed)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(ReadError::TooLarge(path.to_owned()));
    }
    Ok(bytes)
}

/// `None` if there is no such file.
pub(crate) fn read_text_if_any(path: &Path) -> Result<Option<String>, String> {
    match read_bytes(path).and_then(|bytes| text_of(&bytes, path)) {
        Err(ReadError::Missing(_) | ReadError::Unreadable(_, io::ErrorKind::NotADirectory)) => Ok(None),
        read => read.map(Some).map_err(|error| error.to_string()),
    }
}

pub(crate) fn text_of(bytes: &[u8], path: &Path) -> Result<String, ReadError> {
    let decoded = decode(bytes);
    let is_binary = decoded.is_binary();
    let decoded = FileText::new(decoded);
    match decoded.unreadable_line(decoded.text.len()).or(is_binary.then_some(1)) {
        Some(line) => Err(ReadError::NotText { path: path.to_owned(), line }),
        None => Ok(decoded.text.into_owned()),
    }
}

fn io_error(path: &Path, error: &io::Error) -> ReadError {
    match error.kind() {
        io::ErrorKind::NotFound => ReadError::Missing(path.to_owned()),
        kind => ReadError::Unreadable(path.to_owned(), kind),
    }
}
