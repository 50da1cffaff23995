//! The files of one of people's own applets.

use std::io::{self, Read};
use std::path::Path;

use cap_std::fs::Dir;
use skilldock_base::text::decode;
use skilldock_protocol::AppletMeta;

use super::meta;

#[derive(Clone, Copy)]
pub(super) struct Part {
    name: &'static str,
    max_kib: u64,
}

const META: Part = Part { name: "meta.json", max_kib: 16 };
pub(super) const CONTENT: Part = Part { name: "content.html", max_kib: 2048 };
pub(super) const SCRIPT: Part = Part { name: "script.js", max_kib: 2048 };
pub(super) const STYLE: Part = Part { name: "style.css", max_kib: 2048 };

pub(super) struct OwnApplet {
    pub meta: AppletMeta,
    pub files: Files,
}

impl OwnApplet {
    pub fn open(applets: &Path, slug: &str) -> Result<Self, String> {
        let files = Files::open(applets, slug).map_err(|error| explain("Its folder", &error))?;
        let meta = meta::parse(&files.read(META)?.ok_or("It has no meta.json.")?, slug)?;
        files.find(CONTENT)?.ok_or("It has no content.html.")?;
        files.find(SCRIPT)?;
        files.find(STYLE)?;
        Ok(Self { meta, files })
    }
}

/// A `Dir` follows no link that leads out of it.
pub(super) struct Files {
    folder: Dir,
    names: Vec<String>,
}

impl Files {
    fn open(applets: &Path, slug: &str) -> io::Result<Self> {
        let folder = Dir::open_ambient_dir(applets, cap_std::ambient_authority())?.open_dir(slug)?;
        let names = folder.entries()?.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect();
        Ok(Self { folder, names })
    }

    pub fn read(&self, part: Part) -> Result<Option<String>, String> {
        let Some(name) = self.find(part)? else { return Ok(None) };
        let mut bytes = Vec::new();
        let read = self.folder.open(name).and_then(|file| file.take(part.max_kib * 1024).read_to_end(&mut bytes));
        read.map_err(|error| explain(name, &error))?;
        decode(&bytes).into_text().map(Some).ok_or_else(|| format!("{name} is not text; save it as UTF-8."))
    }

    /// The file's name in the case that it has on disk, if it is fit to be read.
    fn find(&self, part: Part) -> Result<Option<&str>, String> {
        let names: Vec<&String> = self.names.iter().filter(|name| name.eq_ignore_ascii_case(part.name)).collect();
        let name = match names[..] {
            [] => return Ok(None),
            [name] => name,
            _ => return Err(format!("It has {} more than once, in different cases. Keep one.", part.name)),
        };
        let metadata = self.folder.metadata(name).map_err(|error| explain(name, &error))?;
        if !metadata.is_file() {
            return Err(format!("{name} is not a file."));
        }
        if metadata.len() > part.max_kib * 1024 {
            return Err(format!("{name} is over {} KiB.", part.max_kib));
        }
        Ok(Some(name))
    }
}

fn explain(what: &str, error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => format!("{what} does not exist."),
        // The system's own refusals have a code.
        io::ErrorKind::PermissionDenied if error.raw_os_error().is_none() => {
            format!("{what} is a link that leads elsewhere, which is not followed. Put a copy in its place.")
        }
        _ => format!("{what} cannot be read: {error}."),
    }
}
