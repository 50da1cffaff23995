//! Which applets there are: the built-in ones, and people's own from a folder.

mod document;
mod folder;
mod meta;
mod model;

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use skilldock_protocol::{ApiError, AppletList, AppletMeta, ErrorCode, IgnoredManifest};

use self::folder::OwnApplet;
pub use self::model::{details, prompt_section};

const MAX_OWN_APPLETS: usize = 100;
const BUILTIN: [(&str, &str); 7] = [
    ("git-status", include_str!("../../builtin/git-status/meta.json")),
    ("git-diff", include_str!("../../builtin/git-diff/meta.json")),
    ("file-browser", include_str!("../../builtin/file-browser/meta.json")),
    ("text-editor", include_str!("../../builtin/text-editor/meta.json")),
    ("image-viewer", include_str!("../../builtin/image-viewer/meta.json")),
    ("file-preview", include_str!("../../builtin/file-preview/meta.json")),
    ("jobs", include_str!("../../builtin/jobs/meta.json")),
];

/// The built-in applets, then those in `folder` by name.
pub fn list(folder: &Path) -> AppletList {
    let mut list = AppletList::default();
    for (slug, json) in BUILTIN {
        add(&mut list, slug, meta::parse(json, slug).map(|meta| AppletMeta { builtin: true, ..meta }));
    }
    let names = folder_names(folder).unwrap_or_else(|error| {
        if error.kind() != ErrorKind::NotFound {
            add(&mut list, &folder.to_string_lossy(), Err(format!("It cannot be read: {error}.")));
        }
        Vec::new()
    });
    for name in names {
        let found = match list.applets.len() < BUILTIN.len() + MAX_OWN_APPLETS {
            true => open_own(folder, &name).map(|applet| applet.meta),
            false => Err(format!("There are {MAX_OWN_APPLETS} applets already.")),
        };
        add(&mut list, &folder.join(name).to_string_lossy(), found);
    }
    list
}

/// One of people's own applets as a single HTML document, with `window.appletAPI` in it.
pub fn document(folder: &Path, slug: &str) -> Result<String, ApiError> {
    let unusable =
        |reason| ApiError::new(ErrorCode::NotFound, format!("The applet `{slug}` cannot be opened. {reason}"));
    open_own(folder, slug).and_then(|applet| document::inline(&applet)).map_err(unusable)
}

fn add(list: &mut AppletList, source: &str, found: Result<AppletMeta, String>) {
    match found {
        Ok(meta) => list.applets.push(meta),
        Err(reason) => list.ignored.push(IgnoredManifest { source: source.to_owned(), reason }),
    }
}

/// Hidden entries and loose files are not meant as applets.
fn folder_names(folder: &Path) -> std::io::Result<Vec<String>> {
    let entries = fs::read_dir(folder)?.flatten().filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_file()));
    let names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
    let mut names: Vec<String> = names.filter(|name| !name.starts_with('.')).collect();
    names.sort();
    Ok(names)
}

fn open_own(folder: &Path, slug: &str) -> Result<OwnApplet, String> {
    meta::check_slug(slug)?;
    if BUILTIN.iter().any(|(builtin, _)| *builtin == slug) {
        return Err(format!("`{slug}` is the slug of a built-in applet. Choose another."));
    }
    OwnApplet::open(folder, slug)
}
