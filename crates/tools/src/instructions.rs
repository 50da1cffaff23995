//! A project's AGENTS.md or CLAUDE.md, for the prompt.

use std::fs::OpenOptions;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use skilldock_base::project::project_root;
use skilldock_base::text::{decode, decode_start};

use crate::Permissions;

const NAMES: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];
const MAX_KILOBYTES: usize = 64;
const MAX_BYTES: usize = MAX_KILOBYTES * 1024;

#[derive(Debug, Default, PartialEq)]
pub struct Instructions {
    pub text: Option<String>,
    /// What the person should know about a file that was cut or left out.
    pub notice: Option<String>,
}

/// Those of the working folder, or else the nearest above it within its repository.
pub fn project_instructions(permissions: &Permissions) -> Instructions {
    let (working_dir, bound) = (&permissions.working_dir, &project_root(&permissions.working_dir));
    let folders = working_dir.ancestors().take_while(|folder| folder.starts_with(bound)).enumerate();
    let mut files = folders.flat_map(|(height, folder)| {
        NAMES.into_iter().filter_map(move |name| find_in_any_case(folder, name)).map(move |file| (height, file))
    });

    let mut notices = Vec::new();
    let text = files.find_map(|(height, file)| {
        let shown = format!("{}{}", "../".repeat(height), file.file_name()?.display());
        match read_within(permissions, &file, bound) {
            Ok((text, _)) if text.is_empty() => None,
            Ok((text, is_cut)) => {
                if is_cut {
                    notices.push(format!("{shown} is over {MAX_KILOBYTES} KB, so the model got only its start."));
                }
                Some(format!("# Project instructions from {shown}\n\n{text}"))
            }
            Err(error) => {
                notices.push(format!("{shown} was left out: {error}."));
                None
            }
        }
    });
    Instructions { text, notice: (!notices.is_empty()).then(|| notices.join(" ")) }
}

fn find_in_any_case(folder: &Path, name: &str) -> Option<PathBuf> {
    let exact = folder.join(name);
    if exact.symlink_metadata().is_ok() {
        return Some(exact);
    }
    let entries = folder.read_dir().ok()?.flatten();
    entries.filter(|entry| entry.file_name().eq_ignore_ascii_case(name)).map(|entry| entry.path()).min()
}

/// The text, and whether there was more.
fn read_within(permissions: &Permissions, file: &Path, bound: &Path) -> io::Result<(String, bool)> {
    let target = file.canonicalize()?;
    if !target.starts_with(bound) {
        return Err(io::Error::other("it is a link that leads out of the project"));
    }
    if permissions.is_private(&target) || permissions.is_secret_file(&target) {
        return Err(io::Error::other("it is a link to a file that may hold secrets"));
    }
    if !target.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut options = OpenOptions::new();
    // In case a pipe or a link has taken the file's place since.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(
        &mut options,
        (rustix::fs::OFlags::NONBLOCK | rustix::fs::OFlags::NOFOLLOW).bits().cast_signed(),
    );
    let mut bytes = Vec::new();
    options.read(true).open(target)?.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    let is_cut = bytes.len() > MAX_BYTES;
    bytes.truncate(MAX_BYTES);
    let text = if is_cut { decode_start(&bytes) } else { decode(&bytes) }.text.replace("\r\n", "\n");
    // The cut may fall inside a letter.
    Ok((text.trim_end_matches(char::REPLACEMENT_CHARACTER).trim().to_owned(), is_cut))
}
