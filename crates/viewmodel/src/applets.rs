//! Links to applets: reading them as models write them, and writing them so that nothing is in doubt.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use skilldock_protocol::AppletMeta;

const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~');
const IMAGE_EXTENSIONS: [&str; 9] = ["png", "jpg", "jpeg", "gif", "webp", "svg", "avif", "bmp", "ico"];
const VIEWERS: [&str; 3] = ["text-editor", "image-viewer", "file-preview"];
const DOCUMENT_EXTENSIONS: [&str; 10] = ["doc", "docx", "ods", "odt", "pdf", "ppt", "pptx", "xls", "xlsx", "zip"];
const FOLDER_APPLETS: [&str; 3] = ["git-status", "git-diff", "file-browser"];

/// A link to an applet: its slug and params.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct AppletLink {
    pub slug: String,
    pub params: BTreeMap<String, String>,
}

/// The address of an applet with these params.
pub fn href(slug: &str, params: &[(&str, &str)]) -> String {
    format!("/?{}", query(slug, params.iter().copied()))
}

/// The address of the viewer that suits the file's name.
pub fn viewer_href(path: &str) -> String {
    match path {
        _ if has_extension(path, &DOCUMENT_EXTENSIONS) => preview_href(path),
        _ if has_extension(path, &IMAGE_EXTENSIONS) => href("image-viewer", &[("file", path)]),
        _ => href("text-editor", &[("file", path)]),
    }
}

/// The address of a file's preview.
pub fn preview_href(path: &str) -> String {
    href("file-preview", &[("file", path)])
}

/// Whether a file is more likely a result to look at than a part of a program.
pub fn is_document(path: &str) -> bool {
    [&DOCUMENT_EXTENSIONS[..], &IMAGE_EXTENSIONS, &["csv", "html", "md", "tsv"]]
        .iter()
        .any(|it| has_extension(path, it))
}

fn has_extension(path: &str, known: &[&str]) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| known.iter().any(|it| it.eq_ignore_ascii_case(extension)))
}

fn query<'a>(slug: &'a str, params: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let pair =
        |(name, value)| format!("{}={}", utf8_percent_encode(name, ENCODED), utf8_percent_encode(value, ENCODED));
    std::iter::once(("applet", slug)).chain(params).map(pair).collect::<Vec<_>>().join("&")
}

/// A `+` is a space where a form encoder wrote the value, and in a path written by hand it is itself, as in `c++`.
fn decode(name: &str, raw: &str) -> String {
    let has = |code: &str| raw.to_ascii_uppercase().contains(code);
    let plus_is_space = !has(" ") && !has("%20") && (has("%2F") || has("%2B") || !matches!(name, "path" | "file"));
    let raw = if plus_is_space { raw.replace('+', " ") } else { raw.to_owned() };
    percent_decode_str(&raw).decode_utf8().map_or_else(|_| raw.clone(), String::from)
}

impl AppletLink {
    /// Reads `/?applet=…`.
    pub fn parse(address: &str) -> Option<Self> {
        Self::from_query(address.strip_prefix("/?")?)
    }

    /// Reads a link's query. Applets have no fragments, so a `#` belongs to its value. So does a `&` that no `name=`
    /// follows.
    pub fn from_query(query: &str) -> Option<Self> {
        let is_name = |name: &str| {
            !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.%".contains(&byte))
        };
        let mut pairs = Vec::<(String, String)>::new();
        for part in query.replace("&amp;", "&").trim_end_matches('&').split('&') {
            match (part.split_once('=').filter(|(name, _)| is_name(name)), pairs.last_mut()) {
                (Some((name, value)), _) => pairs.push((decode("", name), value.to_owned())),
                (None, Some((_, value))) => value.extend(["&", part]),
                (None, None) => {}
            }
        }
        let mut params = BTreeMap::new();
        for (name, raw) in pairs {
            let value = decode(&name, &raw);
            params.insert(name, value);
        }
        let slug = params.remove("applet")?.trim().to_ascii_lowercase();
        Some(Self { slug, params })
    }

    pub fn query(&self) -> String {
        query(&self.slug, self.params.iter().map(|(name, value)| (name.as_str(), value.as_str())))
    }

    pub fn href(&self) -> String {
        format!("/?{}", self.query())
    }

    /// The link of the header's menu.
    pub fn in_folder(applet: &AppletMeta, working_folder: &str) -> Self {
        let mut link = Self { slug: applet.slug.clone(), params: BTreeMap::new() };
        if applet.params.contains_key("path") && !link.is_viewer() {
            link.params.insert("path".to_owned(), working_folder.to_owned());
        }
        link
    }

    /// A param's value. An empty one counts as none.
    pub fn param(&self, name: &str) -> Option<&str> {
        self.params.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn is_viewer(&self) -> bool {
        VIEWERS.contains(&self.slug.as_str())
    }

    /// A viewer's file: `file` or `path`, or the two joined.
    pub fn target(&self) -> Option<String> {
        match (self.param("path"), self.param("file")) {
            (Some(path), Some(file)) if !file.starts_with(['/', '~']) => {
                Some(format!("{}/{file}", path.trim_end_matches('/')))
            }
            (path, file) => file.or(path).map(str::to_owned),
        }
    }

    /// The same link with its path in full, so that it leads to the same place from any chat.
    pub fn anchored(&self, folder: &str) -> Self {
        let mut link = self.clone();
        if let Some(path) = self.disk_path() {
            let path = if path.starts_with(['/', '~']) { path } else { format!("{folder}/{path}") };
            link.params.remove("path");
            let name = if self.is_viewer() { "file" } else { "path" };
            link.params.insert(name.to_owned(), path.trim_end_matches("/.").to_owned());
        }
        link
    }

    /// What the applet is to open on disk. People's own applets reach no file.
    pub fn disk_path(&self) -> Option<String> {
        match FOLDER_APPLETS.contains(&self.slug.as_str()) {
            true => self.param("path").map(str::to_owned),
            false => self.target().filter(|_| self.is_viewer()),
        }
    }

    /// The last part of the file's or folder's path.
    pub fn subject(&self) -> Option<String> {
        let path = self.disk_path().and(self.target())?;
        Some(path.rsplit('/').find(|part| !part.is_empty()).unwrap_or("/").to_owned())
    }

    /// Whether a running applet can follow the change to `other` without starting again.
    pub fn is_same_view(&self, other: &Self) -> bool {
        let has_files = self.is_viewer() || FOLDER_APPLETS.contains(&self.slug.as_str());
        self.slug == other.slug
            && (!has_files || ["path", "file"].iter().all(|name| self.param(name) == other.param(name)))
    }

    /// The names of the required params that have no value.
    pub fn missing(&self, applet: &AppletMeta) -> Vec<String> {
        if self.is_viewer() {
            return self.target().is_none().then(|| "file".to_owned()).into_iter().collect();
        }
        let required = applet.params.iter().filter(|(_, param)| param.required).map(|(name, _)| name);
        required.filter(|name| self.param(name).is_none()).cloned().collect()
    }
}

/// Orders the applets by how like `slug` theirs is.
pub fn nearest_first(applets: &mut [AppletMeta], slug: &str) {
    let slug: String = slug.chars().take(64).collect();
    let likeness = |applet: &AppletMeta| strsim::sorensen_dice(&applet.slug, &slug);
    applets.sort_by(|left, right| likeness(right).total_cmp(&likeness(left)));
}
