//! Any file, as far as the dock can show it, and for download.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Component, Path, PathBuf};
use std::time::UNIX_EPOCH;

use skilldock_base::permissions::{CheckedPath, Permissions};
use skilldock_base::text::{decode, decode_start};
use skilldock_protocol::{ApiError, ErrorCode, FilePreview, PreviewContent};

use crate::browse::{failure, locate};
use crate::image::image_info;

const MAX_TEXT_BYTES: u64 = 512 * 1024;
const MAX_ROWS: usize = 500;
const MAX_COLUMNS: usize = 50;
const KINDS: [(&str, &str); 12] = [
    ("csv", "Table"),
    ("doc", "Word document"),
    ("docx", "Word document"),
    ("htm", "Web page"),
    ("html", "Web page"),
    ("md", "Markdown"),
    ("pdf", "PDF document"),
    ("pptx", "PowerPoint presentation"),
    ("tsv", "Table"),
    ("xls", "Excel workbook"),
    ("xlsx", "Excel workbook"),
    ("zip", "ZIP archive"),
];

/// An open file to send.
pub struct Download {
    pub file: File,
    pub name: String,
    pub bytes: u64,
    /// By its name.
    pub media_type: String,
    /// By its content.
    pub is_pdf: bool,
}

/// Opens a file to send.
pub fn download(permissions: &Permissions, path: &str) -> Result<Download, ApiError> {
    open(&locate(permissions, Path::new(path))?)
}

/// Where an HTML file really is.
pub fn page_path(permissions: &Permissions, path: &str) -> Result<PathBuf, ApiError> {
    Ok(locate(permissions, Path::new(path))?.real)
}

/// A file that a page in `folder` may embed: one of the web's kinds, beneath that folder, and not hidden.
pub fn page_asset(permissions: &Permissions, folder: &Path, inside: &str) -> Result<Download, ApiError> {
    let refusal = || ApiError::new(ErrorCode::Forbidden, "A previewed page cannot load this file.");
    let is_visible =
        |part: Component| matches!(part, Component::Normal(name) if !name.as_encoded_bytes().starts_with(b"."));
    let checked = locate(permissions, &folder.join(inside))?;
    let is_within = checked.real.strip_prefix(folder).is_ok_and(|rest| rest.components().all(is_visible));
    let asset = open(Some(&checked).filter(|it| is_within && !it.is_secret).ok_or_else(refusal)?)?;
    let kinds = ["audio/", "font/", "image/", "video/", "text/css", "text/html", "text/javascript", "application/font"];
    kinds.iter().any(|kind| asset.media_type.starts_with(kind)).then_some(asset).ok_or_else(refusal)
}

fn open(checked: &CheckedPath) -> Result<Download, ApiError> {
    let opened = || {
        let (mut file, mut start) = (checked.open_file()?.into_std(), Vec::new());
        (&file).take(5).read_to_end(&mut start)?;
        file.rewind()?;
        Ok(Download {
            name: checked.real.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            bytes: file.metadata()?.len(),
            media_type: mime_guess::from_path(&checked.real).first_or_octet_stream().to_string(),
            is_pdf: start == b"%PDF-",
            file,
        })
    };
    opened().map_err(|error| failure(checked, &error))
}

/// Gives what the page shows of a file. Leaves the content out if the version is `known`.
pub fn preview(permissions: &Permissions, path: &str, known: Option<&str>) -> Result<FilePreview, ApiError> {
    let checked = locate(permissions, Path::new(path))?;
    let Download { file, bytes, is_pdf, .. } = open(&checked)?;
    let extension = checked.real.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let kind = match KINDS.iter().find(|(known, _)| *known == extension) {
        Some((_, kind)) => (*kind).to_owned(),
        None if extension.is_empty() => "File".to_owned(),
        None => format!("{} file", extension.to_uppercase()),
    };
    let modified = file.metadata().and_then(|it| it.modified()).ok().and_then(|it| it.duration_since(UNIX_EPOCH).ok());
    let version = format!("{}-{bytes}", modified.unwrap_or_default().as_nanos());
    if known == Some(&version) {
        return Ok(FilePreview { kind, bytes, version, content: None });
    }
    let mut start = Vec::new();
    file.take(MAX_TEXT_BYTES).read_to_end(&mut start).map_err(|error| failure(&checked, &error))?;
    let is_cut = bytes > MAX_TEXT_BYTES;
    let text = if is_cut { decode_start(&start) } else { decode(&start) }.into_text();
    let content = match (extension.as_str(), text) {
        _ if is_pdf => PreviewContent::Pdf,
        ("html" | "htm", Some(_)) => PreviewContent::Html,
        _ if image_info(permissions, path).is_ok() => PreviewContent::Image,
        ("csv" | "tsv", Some(text)) => table(&text, is_cut),
        ("md" | "markdown", Some(text)) if !is_cut => PreviewContent::Markdown(text),
        (_, Some(text)) if !is_cut => PreviewContent::Text(text),
        _ => PreviewContent::Other,
    };
    Ok(FilePreview { kind, bytes, version, content: Some(content) })
}

/// The delimiter is the one that splits the most rows alike. A comma loses a tie, as it may be a decimal one.
fn table(text: &str, is_cut: bool) -> PreviewContent {
    // Excel's own line, which names the delimiter.
    let text = text.strip_prefix("sep=").and_then(|rest| rest.split_once('\n')).map_or(text, |(_, rows)| rows);
    let rows = |delimiter| {
        let reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        reader.into_records().flatten()
    };
    let evenness = |delimiter: &u8| {
        let widths: Vec<usize> = rows(*delimiter).take(20).map(|row| row.len()).filter(|width| *width > 1).collect();
        widths.iter().map(|width| (widths.iter().filter(|other| *other == width).count(), *width)).max()
    };
    let delimiter = [b',', b';', b'\t'].into_iter().max_by_key(evenness).unwrap_or(b',');
    let mut all: Vec<csv::StringRecord> = rows(delimiter).take(MAX_ROWS + 1).collect();
    if is_cut {
        all.pop();
    }
    let is_cut = is_cut || all.len() > MAX_ROWS || all.iter().any(|row| row.len() > MAX_COLUMNS);
    let cells = |row: &csv::StringRecord| row.iter().take(MAX_COLUMNS).map(str::to_owned).collect();
    PreviewContent::Table { rows: all.iter().take(MAX_ROWS).map(cells).collect(), is_cut }
}
